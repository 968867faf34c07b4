//! What a kind builds a converted pool with, and the rules that a conversion reports under.

mod entries;
mod machines;
mod numbers;
mod writer;

pub use self::writer::{NameForm, Writer};
use crate::model::{Check, Example, Level, Rule};

pub const RULES: &[&Rule] = &[&DROPPED, &APPROXIMATED, &NEEDS_INPUT, &IMPOSSIBLE];

pub const DROPPED: Rule = Rule {
    id: "convert-dropped",
    level: Level::Warning,
    reason: "A conversion carries only what the clouds have in common, and only what the target's rules allow.",
    remedy: "If the new pool needs it, set the target's nearest argument yourself.",
    source: "Poolsmith",
    example: Example::Conversion(r#"{"spec": {"version": "1.34"}}"#, "google_container_node_pool"),
    check: Check::Inline,
};

pub const APPROXIMATED: Rule = Rule {
    id: "convert-approximated",
    level: Level::Warning,
    reason: "The target has nothing that is exactly the same, so the new pool has the nearest that it allows.",
    remedy: "Check that the new value suits the workload.",
    source: "Poolsmith",
    example: Example::Conversion(r#"{"spec": {"disk_size": 20}}"#, "azurerm_kubernetes_cluster_node_pool"),
    check: Check::Inline,
};

pub const NEEDS_INPUT: Rule = Rule {
    id: "convert-needs-input",
    level: Level::Warning,
    reason: "The cluster, network and credentials on the other cloud do not follow from the source pool.",
    remedy: "Give Terraform a value for each variable, or write the values into the new pool.",
    source: "Poolsmith",
    example: Example::Conversion("{}", "tencentcloud_kubernetes_node_pool"),
    check: Check::Inline,
};

pub const IMPOSSIBLE: Rule = Rule {
    id: "convert-impossible",
    level: Level::Unwaivable,
    reason: "The target has no pool that could run the same workload.",
    remedy: "Choose another target, or change what the finding points at.",
    source: "Poolsmith",
    example: Example::Conversion(
        r#"{"spec": {"instance_types": ["m7g.large"], "ami_type": "AL2023_ARM_64_STANDARD"}}"#,
        "google_container_azure_node_pool",
    ),
    check: Check::Inline,
};
