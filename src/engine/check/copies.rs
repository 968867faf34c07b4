//! Runs the rules on what a pool comes to, and tells what is certain from what is assumed.

use std::collections::BTreeSet;

use indexmap::IndexMap;
use serde_json::Value;

use super::schema;
use crate::base::eval::Cause;
use crate::base::{Pointer, expr, limits, some_of};
use crate::engine::values::{Gap, PoolCopy, Resolved, key_suffix};
use crate::model::{Check, Context, Example, Finding, Level, Pool, Report, Reporter, Rule, Siblings};

pub const RULES: &[&Rule] = &[&FAILS, &TOO_MUCH];

/// How many places are tried, one by one, to learn which of them a finding rests on.
const MOST_TRIED: usize = 64;
const MOST_NAMED: usize = 3;

/// The rules on values, for a pool or for one copy of it. `report` holds what reading it found.
pub fn check_values(pool: &Pool, kept: &[Value], siblings: &Siblings, report: &mut Report) {
    let context = Context { kept, is_partial: !report.is_valid(), ..Context::new(pool, &[], siblings) };
    schema::check_spec(&context, report);
    for rule in pool.kind.rules().chain(siblings.catalog.general_rules.iter().copied()) {
        if let Check::Pool(check) = rule.check {
            check(&context, &mut Reporter::new(rule, report));
        }
    }
}

/// The stack of every pool's certain copies, and that of the likely ones.
pub struct Worlds<'a> {
    pub certain: &'a Siblings<'a>,
    pub likely: &'a Siblings<'a>,
}

impl Worlds<'_> {
    pub fn check(&self, pool: &Pool, resolved: &Resolved, report: &mut Report) {
        // Each finding, with the keys of the copies that have it.
        let mut found = IndexMap::<_, (Finding, Vec<String>)>::new();
        let mut add = |mut finding: Finding, copy: &PoolCopy| {
            resolved.relocate(&mut finding, copy, pool);
            let identity = (finding.rule.clone(), finding.pointer.clone(), finding.message.clone());
            if found.len() <= limits::FINDINGS || finding.is_error() {
                found.entry(identity).or_insert((finding, Vec::new())).1.push(key_suffix(copy.key.as_ref()));
            }
        };
        let mut certain = IndexMap::new();
        for copy in &resolved.certain.all {
            let findings = findings_of(copy, self.certain);
            // A warning about an unknown value may not hold for the default.
            let stands = |finding: &&Finding| resolved.likely.is_none() || finding.is_error();
            findings.iter().filter(stands).for_each(|finding| add(finding.clone(), copy));
            certain.insert(key_suffix(copy.key.as_ref()), (copy, findings));
        }
        for copy in resolved.likely.iter().flat_map(|likely| &likely.all) {
            let Some((twin, sure)) = certain.get(&key_suffix(copy.key.as_ref())).or(certain.values().next()) else {
                break;
            };
            let (mut assumptions, findings) = (None, findings_of(copy, self.likely));
            for mut finding in findings.into_iter().filter(|finding| finding.level != Level::Guardrail) {
                match sure.iter().find(|sure| is_same(sure, &finding)) {
                    Some(sure) if sure.is_error() => continue,
                    Some(_) if !finding.is_error() => {}
                    _ => {
                        let assumptions = assumptions.get_or_insert_with(|| self.assumptions(copy, twin));
                        say_what_is_assumed(&mut finding, assumptions);
                    }
                }
                add(finding, copy);
            }
        }
        let written: BTreeSet<_> =
            report.findings().iter().map(|one| (one.rule.clone(), one.pointer.clone())).collect();
        let count = resolved.best().all.len();
        let is_new = |(finding, _): &(Finding, _)| !written.contains(&(finding.rule.clone(), finding.pointer.clone()));
        report
            .extend(found.into_values().filter(is_new).map(|(finding, keys)| name_copies(finding, pool, keys, count)));
    }

    /// For each place that rests on defaults: their variables, and the findings that remain without it.
    fn assumptions<'c>(&self, copy: &PoolCopy, twin: &'c PoolCopy) -> Vec<(Vec<&'c str>, Vec<Finding>)> {
        let default = |cause: &'c Cause| if let Cause::Default(name) = cause { Some(&**name) } else { None };
        let places =
            twin.trace.gaps.iter().map(|gap| (Vec::from_iter(gap.causes.iter().filter_map(default)), &gap.pointer));
        let places: Vec<_> = places.filter(|(names, _)| !names.is_empty()).take(MOST_TRIED).collect();
        let is_clear = places.iter().all(|(names, _)| *names == places[0].0);
        let without = |place| if is_clear { Vec::new() } else { findings_without(copy, [place], self.likely) };
        places.iter().map(|(names, place)| (names.clone(), without(*place))).collect()
    }
}

pub fn is_same(one: &Finding, other: &Finding) -> bool {
    one.rule == other.rule && (one.pointer == other.pointer || one.message == other.message)
}

pub fn findings_of(copy: &PoolCopy, siblings: &Siblings) -> Vec<Finding> {
    let mut report = copy.report.clone();
    check_values(&copy.pool, &kept_by(copy, siblings), siblings, &mut report);
    // One faulty value spreads to all that reads it.
    let mut seen = BTreeSet::new();
    let gaps = copy.trace.gaps.iter().filter(|gap| !gap.pointer.is_within("/spec")).chain(&copy.trace.gaps);
    for Gap { pointer, causes } in gaps {
        let cause = causes.iter().find(|cause| matches!(cause, Cause::Failure(_) | Cause::Limit));
        let cause = cause.filter(|cause| seen.insert(*cause));
        if let Some(Cause::Failure(why)) = cause {
            // What has no copy is never worked out.
            let is_sure = copy.pool.copies() > Some(0) || pointer.is_within("/terraform");
            report.add(&FAILS, pointer, format!("Terraform cannot work this out: {why}.")).warn_if(!is_sure);
        } else if cause.is_some() {
            report.add(&TOO_MUCH, pointer, "This is too much to work out, so its value counts as unknown.");
        }
    }
    report.into_findings()
}

/// Where an expression leaves a computed argument out, a running pool keeps a value that nothing tells.
pub fn kept_by(copy: &PoolCopy, siblings: &Siblings) -> Vec<Value> {
    if siblings.stack.settings.guardrails.is_empty() {
        return Vec::new();
    }
    let emptied = (!copy.trace.emptied.is_empty() && !siblings.is_terraform)
        .then(|| without(&copy.pool.spec, &copy.trace.emptied));
    copy.kept.iter().cloned().chain(emptied).collect()
}

/// The findings that a copy has even if these of its values are unknown.
pub fn findings_without<'p>(
    copy: &PoolCopy,
    places: impl IntoIterator<Item = &'p Pointer>,
    siblings: &Siblings,
) -> Vec<Finding> {
    let (pool, mut report) =
        (Pool { spec: without(&copy.pool.spec, places), ..(*copy.pool).clone() }, Report::default());
    check_values(&pool, &[], siblings, &mut report);
    report.into_findings()
}

/// Null reads as unknown.
fn without<'p>(spec: &Value, places: impl IntoIterator<Item = &'p Pointer>) -> Value {
    let mut spec = spec.clone();
    for place in places.into_iter().filter_map(|place| place.beneath("/spec")) {
        let (name, holder) = (place.tokens().next_back().unwrap_or_default(), place.parent());
        match spec.pointer_mut(holder.as_str()) {
            Some(Value::Object(entries)) => drop(entries.insert(name.into(), Value::Null)),
            // A dynamic block may have yielded any number of these.
            Some(list @ Value::Array(_)) => *list = expr::wrap("unknown"),
            _ => {}
        }
    }
    spec
}

fn say_what_is_assumed(finding: &mut Finding, assumptions: &[(Vec<&str>, Vec<Finding>)]) {
    let matters = |(_, left): &&(_, Vec<Finding>)| !left.iter().any(|other| is_same(other, finding));
    let mut names: BTreeSet<_> = assumptions.iter().filter(matters).flat_map(|(names, _)| names).collect();
    if names.is_empty() {
        names.extend(assumptions.iter().flat_map(|(names, _)| names));
    }
    finding.message += &match Vec::from_iter(names.iter().map(|name| format!("var.{name}"))).as_slice() {
        [] => " This assumes that the variables keep their defaults.".into(),
        [only] => format!(" This assumes that {only} keeps its default."),
        names => format!(" This assumes that {} keep their defaults.", some_of(names, 2 * MOST_NAMED)),
    };
    finding.only_warn();
}

/// For a finding that only some of a pool's `count` copies have. Its fix would change them all.
fn name_copies(mut finding: Finding, pool: &Pool, mut keys: Vec<String>, count: usize) -> Finding {
    keys.dedup();
    if keys.len() < count && !keys[0].is_empty() {
        let noun = if keys.len() == 1 { "copy" } else { "copies" };
        finding.message += &format!(" This is in the {noun} {}.", some_of(&keys, MOST_NAMED));
        finding.fix.clear();
        finding.address = (keys.len() == 1).then(|| format!("{}{}", pool.address(), keys[0]));
    }
    finding
}

pub const FAILS: Rule = Rule {
    id: "expression-fails",
    level: Level::Error,
    reason: "Terraform stops at an expression that it cannot work out, such as one that reads a key which is not there.",
    remedy: "Correct the expression, or the value that it reads.",
    source: "Measured with OpenTofu 1.11",
    example: Example::Stack(
        r#"{"settings": {"locals": {"disk": {"size": 50}}}, "pools": [{"spec": {"disk_size": {"$expr": "local.disk.gb"}}}]}"#,
    ),
    check: Check::Inline,
};

pub const TOO_MUCH: Rule = Rule {
    id: "evaluation-limit",
    level: Level::Warning,
    reason: "Poolsmith bounds the work that expressions can ask for. What is past the bound counts as unknown, and is not checked.",
    remedy: "Use fewer copies or smaller collections, or review the plan instead.",
    source: "Poolsmith",
    example: Example::Spec(r#"{"disk_size": {"$expr": "length(setproduct(range(999), range(999), range(999)))"}}"#),
    check: Check::Inline,
};
