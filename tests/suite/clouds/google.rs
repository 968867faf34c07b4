//! The rules and effects of the two Google kinds, and what is read from a machine type's name.

mod edits;
mod machines;
mod specs;

use poolsmith::model::Finding;
use serde_json::{Value, json};

use crate::support::pools;

const GKE: &str = "google_container_node_pool";
const ON_AZURE: &str = "google_container_azure_node_pool";

/// The example with `path: value` pairs set in its spec. A path is dotted, and a leading dot stands for the block
/// that describes the nodes. `X*3` is three of `X`, and `?` is an expression.
fn pool(kind: &str, changes: &str) -> Value {
    let repeat = regex::Regex::new(r"(\w)\*([0-9]+)").unwrap();
    let changes = repeat.replace_all(changes, |found: &regex::Captures<'_>| found[1].repeat(found[2].parse().unwrap()));
    let changes: serde_json::Map<String, Value> =
        serde_saphyr::from_str(&format!("{{{}}}", changes.replace('?', "{$expr: var.x}"))).unwrap();
    let mut pool = pools::example(kind, &json!({}));
    for (path, value) in changes {
        let nodes = if kind == GKE { "node_config" } else { "config" };
        let path = if path.starts_with('.') { format!("{nodes}{path}") } else { path };
        json_patch::merge(&mut pool["spec"], &path.rsplit('.').fold(value, |inner, name| json!({name: inner})));
    }
    pool
}

/// Each finding's rule without the kind's prefix, after `warn:` if it only warns.
fn verdict(findings: &[Finding]) -> String {
    let rules = findings.iter().filter(|finding| finding.rule != "gke-azure-ending").map(|finding| {
        let rule = finding.rule.trim_start_matches("gke-").trim_start_matches("azure-");
        if finding.is_error() { rule.to_owned() } else { format!("warn:{rule}") }
    });
    rules.collect::<Vec<_>>().join(" ")
}
