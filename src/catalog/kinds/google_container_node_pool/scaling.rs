//! How many nodes and pods there are.

use super::{API_MODEL, PROVIDER_CODE};
use crate::catalog::prelude::*;

pub const RULES: &[&Rule] = &[&BOUNDS, &ZONE_VS_TOTAL, &COUNT_CONFLICT, &NEGATIVE_COUNT, &MAX_PODS];

const PER_ZONE: [&str; 2] = ["min_node_count", "max_node_count"];
const TOTAL: [&str; 2] = ["total_min_node_count", "total_max_node_count"];

const BOUNDS: Rule = Rule {
    id: "gke-scaling-bounds",
    level: Level::Error,
    reason: "GKE refuses autoscaling with no maximum, or with a minimum above it. The provider checks each number alone.",
    remedy: "Set max_node_count or total_max_node_count to at least 1, and to no less than its minimum.",
    source: API_MODEL,
    example: Example::Spec(r#"{"autoscaling": {"min_node_count": 6}}"#),
    check: Check::Value(bounds),
};

fn bounds(Context { value: autoscaling, .. }: &Context, report: &mut Reporter) {
    let [per_zone, total] = [PER_ZONE, TOTAL].map(|names| autoscaling.each(names));
    if per_zone[1].is_zero() && total[1].is_zero() {
        let max = if total[0].is_filled() { &total[1] } else { &per_zone[1] };
        // The provider sends no autoscaling for an empty block when it creates the pool.
        let is_empty = autoscaling.children().all(|argument| argument.is_zero());
        report
            .at(max, format!("Autoscaling needs a maximum. Set {} to 1 or more.", max.name()))
            .warn_if(is_empty && max.is_absent());
    }
    check_range(per_zone, report);
    check_range(total, report);
}

const ZONE_VS_TOTAL: Rule = Rule {
    id: "gke-scaling-zone-vs-total",
    level: Level::Error,
    reason: "GKE takes limits for each zone or limits in total, never both. A limit of 0 counts as unset.",
    remedy: "Use min_node_count and max_node_count, or the two that start with total_.",
    source: API_MODEL,
    example: Example::Spec(r#"{"autoscaling": {"total_max_node_count": 9}}"#),
    check: Check::Value(zone_vs_total),
};

fn zone_vs_total(Context { value: autoscaling, .. }: &Context, report: &mut Reporter) {
    let first_given = |names: [&str; 2]| autoscaling.each(names).into_iter().find(SpecValue::is_filled);
    if let Some((per_zone, total)) = first_given(PER_ZONE).zip(first_given(TOTAL)) {
        let message =
            format!("{} cannot go with {}. Give limits for each zone or in total.", total.name(), per_zone.name());
        report.at(&total, message);
    }
}

const COUNT_CONFLICT: Rule = Rule {
    id: "gke-count-conflict",
    level: Level::ErrorOnCreate,
    reason: "The provider refuses two starting sizes during apply. An initial size of 0 passes, but is read back as \
             node_count, so the next plan replaces the pool.",
    remedy: "Remove initial_node_count or node_count.",
    source: PROVIDER_CODE,
    example: Example::Spec(r#"{"autoscaling": null, "node_count": 2, "initial_node_count": 2}"#),
    check: Check::Pool(count_conflict),
};

fn count_conflict(Context { spec, .. }: &Context, report: &mut Reporter) {
    let initial = spec.get("initial_node_count");
    let (Some(first @ 0..), Some(count @ 1..)) = (initial.int(), spec.get("node_count").int()) else { return };
    if first == 0 {
        let message =
            format!("initial_node_count is read back as {count}, so the next plan replaces the pool. Remove it.");
        report.at(&initial, message).only_warn().fix(initial.remove());
    } else {
        let message = format!("initial_node_count ({first}) cannot go with node_count ({count}). Remove one.");
        report.at(&initial, message).fix((first == count).then(|| initial.remove()));
    }
}

const NEGATIVE_COUNT: Rule = Rule {
    id: "gke-negative-count",
    level: Level::Error,
    reason: "The provider passes some counts on unchecked, and GKE refuses a negative one.",
    remedy: "Use 0 or more.",
    source: PROVIDER_CODE,
    example: Example::Spec(r#"{"initial_node_count": -1}"#),
    check: Check::Limits,
};

const MAX_PODS: Rule = Rule {
    id: "gke-max-pods",
    level: Level::Error,
    reason: "GKE gives a node an address range for 8 pods at least and 512 at most.",
    remedy: "Use a number from 8 to 512.",
    source: "https://docs.cloud.google.com/kubernetes-engine/docs/how-to/flexible-pod-cidr",
    example: Example::Spec(r#"{"max_pods_per_node": 513}"#),
    check: Check::Limits,
};
