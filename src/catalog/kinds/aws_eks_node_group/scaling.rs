//! How many nodes there are, and how many may be away at once.

use crate::catalog::prelude::*;
use crate::model::Pool;

pub const RULES: &[&Rule] = &[&BOUNDS, &MAX_UNAVAILABLE, &RAISED_MINIMUM, &LOWERED_MAXIMUM, &SCALE_IN, &AUTOSCALED];

const MIN: &str = "scaling_config.min_size";
const MAX: &str = "scaling_config.max_size";
const DESIRED: &str = "scaling_config.desired_size";

const BOUNDS: Rule = Rule {
    id: "eks-scaling-bounds",
    level: Level::Error,
    reason: "EKS refuses a group whose desired size is outside its bounds. The provider checks each size alone.",
    remedy: "Keep min_size ≤ desired_size ≤ max_size.",
    source: "sassoftware/viya4-iac-aws issue 298",
    example: Example::Spec(r#"{"scaling_config": {"desired_size": 9, "max_size": 6}}"#),
    check: Check::Value(|Context { value: scaling, .. }, report| {
        let [min, desired, max] = scaling.each(["min_size", "desired_size", "max_size"]);
        if !check_order(&min, &max, &min, report) && !check_order(&min, &desired, &desired, report) {
            check_order(&desired, &max, &desired, report);
        }
    }),
};

const MAX_UNAVAILABLE: Rule = Rule {
    id: "eks-max-unavailable",
    level: Level::Error,
    reason: "EKS refuses to let more nodes be unavailable than the group can have.",
    remedy: "Lower max_unavailable to max_size or less.",
    source: "hashicorp/terraform-provider-aws issue 26535",
    example: Example::Spec(r#"{"update_config": {"max_unavailable": 50}}"#),
    check: Check::Pool(max_unavailable),
};

fn max_unavailable(Context { spec, .. }: &Context, report: &mut Reporter) {
    let unavailable = spec.get("update_config.max_unavailable");
    if let (Some(count), Some(max @ 1..)) = (unavailable.int(), spec.get(MAX).int())
        && count > max
    {
        let message = format!("max_unavailable ({count}) is above max_size ({max}). Use {max} or less.");
        report.at(&unavailable, message).fix(unavailable.set(max));
    }
}

const RAISED_MINIMUM: Rule = Rule {
    id: "eks-raised-minimum",
    level: Level::Warning,
    reason: "While desired_size is ignored, Terraform sends the live size with the new minimum, and EKS refuses a size below it.",
    remedy: "Scale the group up to the new minimum before you apply.",
    source: "terraform-aws-modules/terraform-aws-eks issues 3306 and 3521",
    example: Example::Edit(
        "{}",
        r#"{"autoscaler_owns_size": true, "spec": {"scaling_config": {"min_size": 3, "desired_size": 3}}}"#,
    ),
    check: Check::Edit(raised_minimum),
};

fn raised_minimum(edit: &Context, report: &mut Reporter) {
    if let Some((_, new)) = updated_number(edit, MIN).filter(|(old, new)| new > old && edit.pool.ignores_live_size()) {
        let message = format!(
            "The autoscaler owns the size, so apply fails if the group now has fewer than {new} nodes. Scale it up first."
        );
        report.at(edit.spec.get(MIN), message);
    }
}

const LOWERED_MAXIMUM: Rule = Rule {
    id: "eks-lowered-maximum",
    level: Level::Warning,
    reason: "While desired_size is ignored, Terraform sends the live size with the new maximum, and EKS refuses a size above it.",
    remedy: "Scale the group down to the new maximum before you apply.",
    source: "hashicorp/terraform-provider-aws: internal/service/eks/node_group.go",
    example: Example::Edit("{}", r#"{"autoscaler_owns_size": true, "spec": {"scaling_config": {"max_size": 3}}}"#),
    check: Check::Edit(lowered_maximum),
};

fn lowered_maximum(edit: &Context, report: &mut Reporter) {
    if let Some((_, new)) = updated_number(edit, MAX).filter(|(old, new)| new < old && edit.pool.ignores_live_size()) {
        let message = format!(
            "The autoscaler owns the size, so apply fails if the group now has more than {new} nodes. Scale it down first."
        );
        report.at(edit.spec.get(MAX), message);
    }
}

const SCALE_IN: Rule = Rule {
    id: "eks-scale-in",
    level: Level::Warning,
    reason: "When desired_size is lowered, EKS ends nodes without regard to pod disruption budgets.",
    remedy: "Make sure that the workloads can lose any of the nodes, or let an autoscaler shrink the group.",
    source: "Amazon EKS User Guide: managed node groups",
    example: Example::Edit(
        r#"{"autoscaler_owns_size": false}"#,
        r#"{"autoscaler_owns_size": false, "spec": {"scaling_config": {"desired_size": 1}}}"#,
    ),
    check: Check::Edit(scale_in),
};

fn scale_in(edit: &Context, report: &mut Reporter) {
    if let Some((old, new)) = updated_number(edit, DESIRED).filter(|(old, new)| new < old) {
        let message = format!("Going from {old} nodes to {new} ends nodes without regard to pod disruption budgets.");
        report.at(edit.spec.get(DESIRED), message);
    }
}

const AUTOSCALED: Rule = Rule {
    id: "eks-autoscaled-size",
    level: Level::Warning,
    reason: "The cluster autoscaler changes desired_size, and each apply sets it back, which ends the nodes that were added.",
    remedy: "Set autoscaler_owns_size (in Terraform, ignore_changes).",
    source: "terraform-provider-aws: aws_eks_node_group, ignoring changes to desired size",
    example: Example::Pool(
        r#"{"autoscaler_owns_size": false, "spec": {"tags": {"k8s.io/cluster-autoscaler/enabled": "true"}}}"#,
    ),
    check: Check::Pool(autoscaled),
};

fn autoscaled(Context { spec, pool, siblings, .. }: &Context, report: &mut Reporter) {
    let is_sign = |(key, value): &(&str, SpecValue)| key.contains("cluster-autoscaler") && !value.is("false");
    let has_sign = ["tags", "labels"].iter().any(|name| spec.get(name).entries().iter().any(is_sign));
    let is_fixed = spec.get(MIN).int().is_some_and(|min| spec.get(MAX).int() == Some(min));
    if has_sign && !is_fixed && !pool.ignores_live_size() {
        let remedy = if siblings.is_terraform { "Add it to ignore_changes" } else { "Set autoscaler_owns_size" };
        let message =
            format!("The group is marked for the cluster autoscaler, yet each apply resets desired_size. {remedy}.");
        report.at(spec.get(DESIRED), message).fix((!siblings.is_terraform).then(Pool::hand_size_to_autoscaler));
    }
}
