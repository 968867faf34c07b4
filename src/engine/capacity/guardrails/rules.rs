//! A rule for each guardrail. None can be waived.

use crate::model::{Check, Example, Level, Rule};

pub const RULES: &[&Rule] = &[
    &MAX_POOL_NODES,
    &MAX_NODES,
    &MAX_VCPUS,
    &MACHINE_TYPES,
    &REQUIRED_TAGS,
    &REQUIRED_LABELS,
    &SPOT,
    &PUBLIC_IP,
    &ADOPT,
    &REFERENCES,
    &UNKNOWN_ARGUMENT,
];

const fn guardrail(id: &'static str, reason: &'static str, remedy: &'static str, stack: &'static str) -> Rule {
    Rule {
        id,
        level: Level::Unwaivable,
        reason,
        remedy,
        source: "Poolsmith",
        example: Example::Stack(stack),
        check: Check::Inline,
    }
}

pub const MAX_POOL_NODES: Rule = guardrail(
    "guardrail-max-pool-nodes",
    "The stack's admins have bounded the nodes of one pool, with all its zones and copies.",
    "Lower the pool's maximum, and write it as a plain number.",
    r#"{"settings": {"guardrails": {"max_pool_nodes": 4}},
        "pools": [{}]}"#,
);

pub const MAX_NODES: Rule = guardrail(
    "guardrail-max-nodes",
    "The stack's admins have bounded the nodes of all its pools together.",
    "Shrink this pool or another, and write each maximum as a plain number.",
    r#"{"settings": {"guardrails": {"max_nodes": 50}},
        "pools": [{"terraform": {"count": {"$expr": "var.n"}}}]}"#,
);

pub const MAX_VCPUS: Rule = guardrail(
    "guardrail-max-vcpus",
    "The stack's admins have bounded the vCPUs of all its pools together.",
    "Use fewer or smaller machines, of a type whose vCPUs are known.",
    r#"{"settings": {"guardrails": {"max_vcpus": 50}},
        "pools": [{"spec": {"instance_types": ["m99.large"]}}]}"#,
);

pub const MACHINE_TYPES: Rule = guardrail(
    "guardrail-machine-types",
    "The stack's admins have listed the machine types that it may use. A default type counts too.",
    "Name a type that the list allows.",
    r#"{"settings": {"guardrails": {"machine_types": ["c7i.*"]}},
        "pools": [{}]}"#,
);

pub const REQUIRED_TAGS: Rule = guardrail(
    "guardrail-required-tags",
    "The stack's admins want certain tags on every pool, such as its owner or cost centre.",
    "Give the tag a plain value in the pool itself.",
    r#"{"settings": {"guardrails": {"required_tags": ["cost-center"]}},
        "pools": [{}]}"#,
);

pub const REQUIRED_LABELS: Rule = guardrail(
    "guardrail-required-labels",
    "The stack's admins want certain Kubernetes labels on every node.",
    "Give the label a plain value.",
    r#"{"settings": {"guardrails": {"required_labels": ["owner"]}},
        "pools": [{}]}"#,
);

pub const SPOT: Rule = guardrail(
    "guardrail-spot",
    "The stack's admins do not allow machines that the cloud can take back.",
    "Use regular machines.",
    r#"{"settings": {"guardrails": {"allow_spot": false}},
        "pools": [{"spec": {"capacity_type": "SPOT"}}]}"#,
);

pub const PUBLIC_IP: Rule = guardrail(
    "guardrail-public-ip",
    "The stack's admins do not allow nodes with a public address.",
    "Turn public addresses off in the pool itself.",
    r#"{"settings": {"guardrails": {"allow_public_ip": false}},
        "pools": [{"kind": "google_container_node_pool"}]}"#,
);

pub const ADOPT: Rule = guardrail(
    "guardrail-adopt",
    "Whoever can adopt a running pool can then change or destroy it, so the stack's admins do not allow that.",
    "Remove import_id and moved_from, or ask an admin.",
    r#"{"settings": {"guardrails": {"allow_adopt": false}},
        "pools": [{"terraform": {"import_id": "prod:general"}}]}"#,
);

pub const REFERENCES: Rule = guardrail(
    "guardrail-references",
    "An expression can copy anything in Terraform's state into a tag, so the stack's admins have listed what a pool may refer to.",
    "Refer only to what the list allows.",
    r#"{"settings": {"guardrails": {"references": ["var.*"]}},
        "pools": [{"terraform": {"depends_on": ["module.vault"]}}]}"#,
);

pub const UNKNOWN_ARGUMENT: Rule = guardrail(
    "guardrail-unknown-argument",
    "An argument that is not described may change a guarded value, and nothing can tell.",
    "Remove the argument, or keep the pool in a stack that bounds no values.",
    r#"{"settings": {"guardrails": {"allow_spot": false}},
        "pools": [{"spec": {"warm_pool": 9}, "waive": ["unknown-argument"]}]}"#,
);
