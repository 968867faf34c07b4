//! Every case under `tests/cases` gets its verdict.

use poolsmith::CATALOG;
use poolsmith::engine::impact;
use poolsmith::model::Severity;
use serde_json::json;

use crate::support::cases::{self, ValidationCase};
use crate::support::pools;

/// At the place, beneath it, or on the block that holds it.
fn is_near(pointer: &str, place: &str) -> bool {
    let parent = place.rsplit_once('/').unwrap().0;
    pointer == place || pointer.starts_with(&format!("{place}/")) || (pointer == parent && parent != "/spec")
}

fn shortfall(case: &ValidationCase) -> Option<String> {
    let findings = pools::findings(&case.pool());
    let (wanted, may_refuse): (&[Severity], _) = match case.expect.as_str() {
        "accept" => (&[], false),
        "warn" => (&[Severity::Warning], false),
        "reject" => (&[Severity::Error], true),
        "flag" => (&[Severity::Error, Severity::Warning], true),
        other => panic!("{}: unknown verdict {other}", case.id),
    };
    if let Some(error) = findings.iter().find(|finding| finding.is_error() && !may_refuse) {
        return Some(format!("{}: wrongly refused by {} at {}: {}", case.id, error.rule, error.pointer, error.message));
    }
    let rule = match (&case.rule, wanted.is_empty()) {
        (None, true) => return None,
        (None, false) => return Some(format!("{}: names no rule", case.id)),
        (Some(_), true) => return Some(format!("{}: is accepted, yet names a rule", case.id)),
        (Some(rule), false) => rule,
    };
    let is_found = findings.iter().any(|finding| {
        finding.rule == *rule
            && wanted.contains(&finding.severity)
            && case.at.iter().any(|place| is_near(finding.pointer.as_str(), place))
    });
    (!is_found).then(|| format!("{}: missed {} by {rule} at {:?}: {}", case.id, case.expect, case.at, case.why))
}

#[test]
fn validation_cases_get_their_verdict() {
    let all = CATALOG.kinds.iter().flat_map(|kind| cases::validation(kind.name));
    let shortfalls: Vec<String> = all.filter_map(|case| shortfall(&case)).collect();
    assert!(shortfalls.is_empty(), "{}", shortfalls.join("\n"));
}

#[test]
fn every_fix_in_the_cases_removes_its_finding() {
    for case in CATALOG.kinds.iter().flat_map(|kind| cases::validation(kind.name)) {
        pools::assert_fixes_work(&case.pool());
    }
}

#[test]
fn impact_cases_get_their_action() {
    let mut shortfalls = Vec::new();
    for case in CATALOG.kinds.iter().filter(|kind| !kind.is_data_source()).flat_map(|kind| cases::impact(kind.name)) {
        let [from, to] = [&case.from, &case.to].map(|spec| pools::read(&json!({"kind": case.kind, "spec": spec})));
        let impact = impact::compare_pools(from, to, &CATALOG);
        let cycles_wrongly =
            case.expect == "update" && case.nodes_cycled.is_some_and(|cycled| cycled != impact.nodes_cycled);
        if json!(impact.action) != case.expect || cycles_wrongly {
            shortfalls.push(format!("{}: expected {} ({}), got {}", case.id, case.expect, case.why, json!(impact)));
        }
    }
    assert!(shortfalls.is_empty(), "{}", shortfalls.join("\n"));
}
