//! What is written on the nodes: labels, taints, tags and metadata.

use super::{API_MODEL, NODE_CONFIG_DOCS};
use crate::catalog::prelude::*;
use crate::model::kubernetes::is_reserved_label;

pub const RULES: &[&Rule] = &[&LABELS, &UNIQUE_TAINT, &RESOURCE_LABELS, &NETWORK_TAGS, &RESERVED_METADATA];

const LABELS: Rule = Rule {
    id: "gke-labels",
    level: Level::Error,
    reason: "GKE refuses node labels under kubernetes.io and k8s.io, which Kubernetes keeps for itself. It also caps \
             all labels at 1,024 characters, which only warns, as it does not say how it counts.",
    remedy: "Use a prefix of your own or none, and few labels.",
    source: NODE_CONFIG_DOCS,
    example: Example::Spec(r#"{"node_config": {"labels": {"node-role.kubernetes.io/worker": "true"}}}"#),
    check: Check::Value(labels),
};

fn labels(Context { value: labels, .. }: &Context, report: &mut Reporter) {
    for (key, value) in labels.entries().iter().filter(|(key, _)| is_reserved_label(key)) {
        report
            .at(value, format!("The prefix of the label {} belongs to Kubernetes. Use one of your own.", quoted(key)));
    }
    let total: usize = labels.entries().iter().map(|(key, value)| key.len() + value.text().map_or(0, str::len)).sum();
    if total > 1024 {
        let message = format!("The labels come to {total} characters, and GKE allows about 1,024. Use fewer.");
        report.at(labels, message).only_warn();
    }
}

const UNIQUE_TAINT: Rule = Rule {
    id: "gke-taint-unique",
    level: Level::Error,
    reason: "GKE refuses two taints with the same key and effect, whatever their values.",
    remedy: "Remove one, or give it another key or effect.",
    source: "hashicorp/terraform-provider-google issue 7928",
    example: Example::Spec(
        r#"{"node_config": {"taint": [{"key": "a", "value": "1", "effect": "NO_SCHEDULE"}, {"key": "a", "value": "2", "effect": "NO_SCHEDULE"}]}}"#,
    ),
    check: Check::Pool(unique_taint),
};

fn unique_taint(Context { spec, .. }: &Context, report: &mut Reporter) {
    let taints = spec.get("node_config.taint");
    for ((key, effect), taint) in repeats(&taints, |taint| taint.get("key").text().zip(taint.get("effect").text())) {
        let (key, effect) = (quoted(key), quoted(effect));
        report.at(&taint, format!("An earlier taint also has the key {key} and the effect {effect}. Remove one."));
    }
}

const RESOURCE_LABELS: Rule = Rule {
    id: "gke-resource-labels",
    level: Level::Error,
    reason: "Google Cloud labels are stricter than those of Kubernetes: no capitals, dots or slashes.",
    remedy: "Keep to 64 labels, with up to 63 lower-case letters, digits, underscores and hyphens. A key starts with a letter.",
    source: "https://docs.cloud.google.com/kubernetes-engine/docs/how-to/creating-managing-labels",
    example: Example::Spec(r#"{"node_config": {"resource_labels": {"env": "Prod"}}}"#),
    check: Check::Limits,
};

const NETWORK_TAGS: Rule = Rule {
    id: "gke-network-tags",
    level: Level::Error,
    reason: "Compute Engine takes only network tags that are names under RFC 1035.",
    remedy: "Use up to 63 lower-case letters, digits and hyphens, with a letter first and no hyphen last.",
    source: API_MODEL,
    example: Example::Spec(r#"{"node_config": {"tags": ["allow_ssh"]}}"#),
    check: Check::Limits,
};

const RESERVED_METADATA: Rule = Rule {
    id: "gke-metadata-reserved",
    level: Level::Error,
    reason: "GKE starts its nodes through certain metadata keys, and refuses a pool that sets one.",
    remedy: "Remove the key. To run something on each node, use a DaemonSet.",
    source: API_MODEL,
    example: Example::Spec(
        r#"{"node_config": {"metadata": {"disable-legacy-endpoints": "true", "startup-script": "true"}}}"#,
    ),
    check: Check::Limits,
};
