//! One view of all clouds: summaries, guardrails and conversion.

mod convert;
mod guardrails;
mod losses;
mod real;
mod summary;
mod totals;

use poolsmith::CATALOG;
use poolsmith::engine::convert::Conversion;
use poolsmith::model::Report;
use serde_json::{Value, json};

use crate::support::cases;
use crate::support::pools::{self, EKS};
use crate::support::server::{Reply, Server};

const AKS: &str = "azurerm_kubernetes_cluster_node_pool";
const GKE: &str = "google_container_node_pool";
const GKE_ON_AZURE: &str = "google_container_azure_node_pool";
const TKE: &str = "tencentcloud_kubernetes_node_pool";
const WORKERS: &str = "tencentcloud_kubernetes_scale_worker";
fn convertible() -> impl Iterator<Item = &'static str> {
    CATALOG.kinds.iter().filter(|kind| kind.hooks.capacity.write.is_some()).map(|kind| kind.name)
}

fn expr(source: &str) -> Value {
    json!({"$expr": source})
}

fn with_spec(kind: &str, patch: Value) -> Value {
    pools::example(kind, &json!({"spec": patch}))
}

fn converted(pool: &Value, to: &str) -> Result<Conversion, Report> {
    poolsmith::engine::convert::convert(&pools::read(pool), CATALOG.kind(to).unwrap(), &CATALOG)
}

/// Every `accept` case, and pools that use what the cases do not, each with an id and each kind that it is not.
fn conversions() -> Vec<(String, Value, &'static str)> {
    let accepted = convertible().flat_map(cases::validation).filter(|case| case.expect == "accept");
    let elaborate = [
        json!({"terraform": {"count": 2, "lifecycle": {"prevent_destroy": true, "ignore_changes": ["tags"]}},
               "spec": {"node_group_name": null}}),
        json!({"terraform": {"for_each": ["a", "b"]}, "spec": {"node_group_name": null, "labels": {"copy": expr("each.key")}}}),
        json!({"spec": {"capacity_type": "SPOT", "labels": {"workload": null, "$expr": "var.labels"}, "scaling_config": {"max_size": expr("var.most")},
                        "taint": [{"key": "team", "value": expr("var.team"), "effect": "NO_EXECUTE"}]}}),
    ];
    let elaborate =
        elaborate.iter().enumerate().map(|(index, patch)| (format!("elaborate-{index}"), pools::example(EKS, patch)));
    let examples = convertible().map(|kind| (format!("example-{kind}"), pools::example(kind, &json!({}))));
    let sources = accepted.map(|case| (case.id.clone(), case.pool())).chain(elaborate).chain(examples);
    let to_others = |(id, pool): (String, Value)| {
        let others = convertible().filter(|to| pool["kind"] != *to);
        others.map(|to| (format!("{id} to {to}"), pool.clone(), to)).collect::<Vec<_>>()
    };
    sources.flat_map(to_others).collect()
}

/// Replaces the guardrails of a stack, which need not exist.
fn guard(server: &Server, stack: &str, guardrails: Value) -> Value {
    let reply = server.put(&format!("/v1/stacks/{stack}"), &json!({"guardrails": guardrails, "protected": false}));
    reply.expect(if reply.status == 201 { 201 } else { 200 })
}

fn sized(max: u64) -> Value {
    json!({"spec": {"scaling_config": {"min_size": 1, "desired_size": 1, "max_size": max}}})
}

/// `RULE at POINTER` for each guardrail that a reply's body says is broken, without the rules' common prefix.
fn breaches(body: &Value) -> Vec<String> {
    let breach = |finding: &Value| {
        let rule = finding["rule"].as_str()?.strip_prefix("guardrail-")?;
        Some(format!("{rule} at {}", finding["pointer"].as_str()?))
    };
    body["findings"].as_array().unwrap().iter().filter_map(breach).collect()
}

#[track_caller]
fn refused(reply: Reply) -> Vec<String> {
    breaches(&reply.expect(422))
}
