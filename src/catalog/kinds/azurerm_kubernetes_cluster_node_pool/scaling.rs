//! How many nodes there are, and how many pods they hold.

use super::{PROVIDER_SOURCE, int_or_zero, is};
use crate::base::counted;
use crate::catalog::prelude::*;

pub const RULES: &[&Rule] = &[&BOUNDS, &BOUNDS_NEED_AUTOSCALING, &FIGHTS_AUTOSCALER, &MAX_PODS, &TOTAL_PODS];

const PODS_SOURCE: &str = "MicrosoftDocs/azure-aks-docs: concepts-network-ip-address-planning.md";

pub fn autoscales(spec: &SpecValue) -> bool {
    spec.get("auto_scaling_enabled").is(true)
}

/// The number of nodes that the provider asks for when it creates the pool.
pub fn starting_count(spec: &SpecValue) -> Option<i64> {
    match int_or_zero(&spec.get("node_count"))? {
        0 if autoscales(spec) => int_or_zero(&spec.get("min_count")),
        0 if spec.get("auto_scaling_enabled").is_unknown() => None,
        count => Some(count),
    }
}

const BOUNDS: Rule = Rule {
    id: "aks-autoscale-bounds",
    level: Level::Error,
    reason: "The provider refuses a minimum above the maximum, but only during apply. A missing bound counts as 0.",
    remedy: "Set both bounds, with min_count ≤ max_count.",
    source: PROVIDER_SOURCE,
    example: Example::Spec(r#"{"min_count": 6}"#),
    check: Check::Pool(bounds),
};

fn bounds(Context { spec, .. }: &Context, report: &mut Reporter) {
    let max = spec.get("max_count");
    let bounds = int_or_zero(&spec.get("min_count")).zip(int_or_zero(&max));
    let Some((low, high)) = bounds.filter(|_| autoscales(spec)) else { return };
    if low > high && max.is_absent() {
        report.at(&max, format!("Autoscaling needs a max_count. Set it to {low} or more."));
    } else if low > high && high >= 0 {
        report.at(&max, format!("max_count ({high}) is below min_count ({low}). Change one of them."));
    } else if (low, high) == (0, 0) {
        report.at(&max, "With a max_count of 0 the pool cannot grow, and every update fails. Raise it.").only_warn();
    }
}

const BOUNDS_NEED_AUTOSCALING: Rule = Rule {
    id: "aks-bounds-need-autoscaling",
    level: Level::Error,
    reason: "The provider refuses min_count and max_count while autoscaling is off, but only during apply.",
    remedy: "Set auto_scaling_enabled to true, or remove the bounds.",
    source: PROVIDER_SOURCE,
    example: Example::Spec(r#"{"auto_scaling_enabled": null}"#),
    check: Check::Pool(bounds_need_autoscaling),
};

fn bounds_need_autoscaling(Context { spec, .. }: &Context, report: &mut Reporter) {
    let switch = spec.get("auto_scaling_enabled");
    let given: Vec<_> = spec.each(["min_count", "max_count"]).into_iter().filter(SpecValue::is_filled).collect();
    if let Some(first) = given.first().filter(|_| switch.is_zero()) {
        let names = all_of(given.iter().map(SpecValue::name));
        let wants_autoscaling = switch.is_absent() && spec.get("node_count").is_absent();
        let message = format!("Autoscaling is off. Set auto_scaling_enabled to true, or remove {names}.");
        report.at(first, message).fix(wants_autoscaling.then(|| switch.set(true)));
    }
}

const FIGHTS_AUTOSCALER: Rule = Rule {
    id: "aks-fights-autoscaler",
    level: Level::Warning,
    reason: "Once the autoscaler has resized the pool, every plan tries to put node_count back.",
    remedy: "Leave node_count out, or set autoscaler_owns_size (in Terraform, ignore_changes).",
    source: "hashicorp/terraform-provider-azurerm: the documentation of azurerm_kubernetes_cluster_node_pool",
    example: Example::Pool(r#"{"autoscaler_owns_size": false, "spec": {"node_count": 3}}"#),
    check: Check::Pool(|context @ &Context { pool, .. }, report| {
        if autoscales(&pool.spec()) && !pool.ignores_live_size() {
            check_live_size(context, "node_count", report);
        }
    }),
};

const MAX_PODS: Rule = Rule {
    id: "aks-max-pods",
    level: Level::Error,
    reason: "AKS takes from 10 to 250 pods on a node. The provider does not check.",
    remedy: "Keep max_pods in that range, or leave it out.",
    source: PODS_SOURCE,
    example: Example::Spec(r#"{"max_pods": 300}"#),
    check: Check::Limits,
};

const TOTAL_PODS: Rule = Rule {
    id: "aks-total-pods",
    level: Level::Error,
    reason: "AKS refuses a System pool with room for fewer than 30 pods, and its documentation asks that of every pool.",
    remedy: "Raise max_pods or the number of nodes.",
    source: PODS_SOURCE,
    example: Example::Spec(r#"{"mode": "System", "max_pods": 20}"#),
    check: Check::Pool(total_pods),
};

fn total_pods(Context { spec, .. }: &Context, report: &mut Reporter) {
    let max_pods = spec.get("max_pods");
    if let (Some(pods @ 10..30), Some(nodes @ 1..30)) = (max_pods.int(), starting_count(spec))
        && pods * nodes < 30
    {
        let (total, nodes) = (pods * nodes, counted(nodes as usize, "node"));
        let message = format!(
            "The pool starts with {nodes} and room for {total} pods, and AKS asks for 30. Raise max_pods or add nodes."
        );
        report.at(&max_pods, message).warn_if(!is(spec, "mode", "System"));
    }
}
