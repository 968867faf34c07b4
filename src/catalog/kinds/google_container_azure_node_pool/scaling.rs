//! How many nodes and pods there may be.

use super::PROVIDER_DOCS;
use crate::catalog::prelude::*;

pub const RULES: &[&Rule] = &[&BOUNDS, &MINIMUM, &CEILING, &MAX_PODS, &LOWERED_MAXIMUM];

const QUOTAS: &str = "https://docs.cloud.google.com/kubernetes-engine/multi-cloud/docs/azure/quotas";

const BOUNDS: Rule = Rule {
    id: "gke-azure-scaling-bounds",
    level: Level::Error,
    reason: "The API refuses a minimum above the maximum, and the provider does not compare them.",
    remedy: "Keep min_node_count ≤ max_node_count.",
    source: PROVIDER_DOCS,
    example: Example::Spec(r#"{"autoscaling": {"min_node_count": 6}}"#),
    check: Check::Value(|Context { value: autoscaling, .. }, report| {
        let [min, max] = autoscaling.each(["min_node_count", "max_node_count"]);
        check_order(&min, &max, &max, report);
    }),
};

const MINIMUM: Rule = Rule {
    id: "gke-azure-scaling-min",
    level: Level::Error,
    reason: "The API wants at least one node. Google's guide allows 0 in an update, but the provider never sends a 0.",
    remedy: "Use 1 or more.",
    source: PROVIDER_DOCS,
    example: Example::Spec(r#"{"autoscaling": {"min_node_count": 0}}"#),
    check: Check::Limits,
};

pub const MOST_NODES: usize = 500;

const CEILING: Rule = Rule {
    id: "gke-azure-scaling-ceiling",
    level: Level::Error,
    reason: "The quota for a pool is 50 nodes, and Google raises it no further than 500.",
    remedy: "Ask for a higher quota above 50 nodes, and split the pool above 500.",
    source: QUOTAS,
    example: Example::Spec(r#"{"autoscaling": {"max_node_count": 501}}"#),
    check: Check::Value(ceiling),
};

fn ceiling(Context { value: max, .. }: &Context, report: &mut Reporter) {
    if let Some(count) = max.int().filter(|count| *count > MOST_NODES as i64) {
        report.at(max, format!("A pool can have at most {MOST_NODES} nodes, not {count}. Split it."));
    } else if let Some(count @ 51..) = max.int() {
        report.at(max, format!("{count} nodes is above the default quota of 50. Have it raised first.")).only_warn();
    }
}

const MAX_PODS: Rule = Rule {
    id: "gke-azure-max-pods",
    level: Level::Error,
    reason: "A node runs at most 110 pods, and no quota request lifts that.",
    remedy: "Use 110 or less.",
    source: QUOTAS,
    example: Example::Spec(r#"{"max_pods_constraint": {"max_pods_per_node": 111}}"#),
    check: Check::Limits,
};

const LOWERED_MAXIMUM: Rule = Rule {
    id: "gke-azure-lowered-maximum",
    level: Level::Warning,
    reason: "A pool that is larger than its new maximum loses the nodes above it.",
    remedy: "Check that the workloads fit on the nodes that stay.",
    source: "https://docs.cloud.google.com/kubernetes-engine/multi-cloud/docs/azure/how-to/update-node-pool",
    example: Example::Edit("{}", r#"{"spec": {"autoscaling": {"max_node_count": 2}}}"#),
    check: Check::Edit(|edit, report| {
        const MAX: &str = "autoscaling.max_node_count";
        if let Some((old, new)) = updated_number(edit, MAX).filter(|(old, new)| new < old) {
            let message = format!("The maximum falls from {old} to {new}, so any nodes above {new} are drained.");
            report.at(edit.spec.get(MAX), message);
        }
    }),
};
