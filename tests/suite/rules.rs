//! Every rule fires on its own example, and every fix removes its finding.

use std::sync::Arc;

use poolsmith::base::Source;
use poolsmith::catalog::kinds;
use poolsmith::engine::{check, convert, impact, write};
use poolsmith::model::{Example, Finding, Rule, Stack, rule};
use serde_json::{Value, json};

use crate::support::pools;

fn parse(rule: &Rule, text: &str) -> Value {
    serde_json::from_str(text).unwrap_or_else(|error| panic!("{}: {error}", rule.id))
}

fn pool(rule: &Rule, patch: &Value) -> Value {
    let first_user = || kinds::ALL.iter().find(|kind| kind.uses(rule)).map_or(pools::EKS, |kind| kind.name);
    pools::example(patch["kind"].as_str().unwrap_or_else(first_user), patch)
}

fn on_pool(rule: &Rule, patch: &Value) -> Vec<Finding> {
    let pool = pool(rule, patch);
    pools::assert_fixes_work(&pool);
    pools::findings(&pool)
}

fn on_edit(rule: &Rule, from: &Value, to: &Value) -> Vec<Finding> {
    let [from, to] = [from, to].map(|patch| pool(rule, patch));
    let findings = |to: &Value| impact::compare_pools(pools::read(&from), pools::read(to)).findings;
    for finding in findings(&to).iter().filter(|finding| !finding.fix.is_empty()) {
        assert!(!findings(&pools::fixed(&to, finding)).contains(finding), "the fix leaves {finding:#?}");
    }
    findings(&to)
}

fn on_stack(rule: &Rule, given: &Value) -> Vec<Finding> {
    let settings = check::check_settings(given.get("settings").cloned().unwrap_or(json!({})).into());
    let members = given["pools"].as_array().into_iter().flatten().map(|patch| pools::read(&pool(rule, patch)));
    let pools = members.map(|pool| (pool.name.clone(), Arc::new(pool))).collect();
    let stack = Stack { settings: settings.value.unwrap_or_default(), pools, ..Stack::default() };
    let across = check::check_stack(&stack);
    let breaches = stack.pools.values().flat_map(|pool| write::breaches(&stack.settings.guardrails, pool, None));
    let reports = across.pools.into_values().chain([across.settings, settings.report]);
    reports.flat_map(|report| report.into_findings()).chain(breaches).collect()
}

fn on_conversion(rule: &Rule, patch: &Value, to: &str) -> Vec<Finding> {
    let converted = convert::convert(&pools::read(&pool(rule, patch)), kinds::find(to).unwrap());
    converted.map_or_else(|reasons| reasons.into_findings(), |conversion| conversion.findings)
}

#[test]
fn every_rule_fires_on_its_example() {
    let mut silent = Vec::new();
    for rule in rule::all() {
        let findings = match rule.example {
            Example::Spec(patch) => on_pool(rule, &json!({"spec": parse(rule, patch)})),
            Example::Pool(patch) => on_pool(rule, &parse(rule, patch)),
            Example::Edit(from, to) => on_edit(rule, &parse(rule, from), &parse(rule, to)),
            Example::Stack(given) => on_stack(rule, &parse(rule, given)),
            Example::Conversion(patch, to) => on_conversion(rule, &parse(rule, patch), to),
            Example::Text(text) => check::check_alone(Source::new("", text).document().unwrap()).report.into_findings(),
            // The import and API tests run these.
            Example::Terraform(_) | Example::Story(_) => continue,
        };
        if !findings.iter().any(|finding| finding.rule == rule.id) {
            silent.push(format!("{}: {findings:?}", rule.id));
        }
    }
    assert!(silent.is_empty(), "these did not fire:\n{}", silent.join("\n"));
}

#[test]
fn every_rule_explains_itself() {
    for rule in rule::all() {
        assert!(
            rule.id.bytes().all(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit() || byte == b'-'),
            "{}",
            rule.id
        );
        assert!(rule.reason.ends_with('.') && rule.remedy.ends_with('.') && !rule.source.is_empty(), "{}", rule.id);
    }
}
