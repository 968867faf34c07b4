//! The pool and its Auto Scaling group: sizes, subnets and settings.

use super::{PROVIDER_DOCS, SOURCE};
use crate::catalog::prelude::*;

pub const RULES: &[&Rule] = &[&BOUNDS, &FIGHTS_AUTOSCALER, &WAIT, &SUBNETS, &GROUP, &POOL_NAME];

const BOUNDS: Rule = Rule {
    id: "tke-scaling-bounds",
    level: Level::Error,
    reason: "Plan checks each size alone, and apply then fails if they are out of order.",
    remedy: "Keep min_size ≤ desired_capacity ≤ max_size.",
    source: SOURCE,
    example: Example::Spec(r#"{"min_size": 8}"#),
    check: Check::Pool(bounds),
};

fn bounds(Context { spec, .. }: &Context, report: &mut Reporter) {
    let [min, desired, max] = spec.each(["min_size", "desired_capacity", "max_size"]);
    // A size out of range has a finding of its own.
    let size = |value: &SpecValue| value.int().filter(|size| (0..=2000).contains(size));
    match (size(&min), size(&desired), size(&max)) {
        (Some(low), _, Some(high)) if low > high => {
            report.at(&min, format!("min_size ({low}) is above max_size ({high}). Change one of them."));
        }
        (Some(low @ 1..), Some(0), _) => {
            let message =
                format!("desired_capacity (0) is below min_size ({low}), and a new pool takes 0 for unset. Remove it.");
            report.at(&desired, message).only_warn().fix(desired.remove());
        }
        (Some(low), Some(wanted), _) if wanted < low => {
            report.at(&desired, format!("desired_capacity ({wanted}) is below min_size ({low}). Change one of them."));
        }
        (_, Some(wanted), Some(high)) if wanted > high => {
            report.at(&desired, format!("desired_capacity ({wanted}) is above max_size ({high}). Change one of them."));
        }
        _ => {}
    }
}

const FIGHTS_AUTOSCALER: Rule = Rule {
    id: "tke-fights-autoscaler",
    level: Level::Warning,
    reason: "The autoscaler changes the pool's size, and each apply sets it back to desired_capacity.",
    remedy: "Remove desired_capacity, set autoscaler_owns_size (in Terraform, ignore_changes), or turn enable_auto_scale off.",
    source: PROVIDER_DOCS,
    example: Example::Pool(r#"{"autoscaler_owns_size": false, "spec": {"desired_capacity": 3}}"#),
    check: Check::Pool(|context @ &Context { pool, .. }, report| {
        if pool.spec().get("enable_auto_scale").or_default().is(true) && !pool.ignores_live_size() {
            check_live_size(context, "desired_capacity", report);
        }
    }),
};

const WAIT: Rule = Rule {
    id: "tke-wait-node-ready",
    level: Level::Error,
    reason: "The provider waits for nodes only in a pool of fixed size, and takes a tolerance only while it waits. It checks at apply.",
    remedy: "With wait_node_ready, set enable_auto_scale to false. With scale_tolerance, set wait_node_ready to true.",
    source: SOURCE,
    example: Example::Spec(r#"{"wait_node_ready": true}"#),
    check: Check::Pool(wait),
};

fn wait(Context { spec, .. }: &Context, report: &mut Reporter) {
    let [wait, tolerance] = spec.each(["wait_node_ready", "scale_tolerance"]);
    if wait.is(true) && spec.get("enable_auto_scale").or_default().is(true) {
        report.at(
            &wait,
            "wait_node_ready needs enable_auto_scale to be false, and it is true by default. Turn one of them off.",
        );
    }
    if tolerance.is_set() && wait.is_zero() {
        report.at(&tolerance, "scale_tolerance needs wait_node_ready to be true. Remove it, or wait for the nodes.");
    }
}

const SUBNETS: Rule = Rule {
    id: "tke-subnets",
    level: Level::Error,
    reason: "The provider calls subnet_ids optional, but Auto Scaling refuses a group in a VPC with no subnet, or with one twice.",
    remedy: "List at least one subnet, and each once.",
    source: "Tencent Cloud Auto Scaling API: CreateAutoScalingGroup",
    example: Example::Spec(r#"{"subnet_ids": ["subnet-n5r2wq7e", "subnet-n5r2wq7e"]}"#),
    check: Check::Pool(subnets),
};

fn subnets(Context { spec, .. }: &Context, report: &mut Reporter) {
    let subnets = spec.get("subnet_ids");
    if subnets.is_zero() {
        report.at(&subnets, "subnet_ids needs at least one subnet of the VPC.");
    }
    let repeated = repeats(&subnets, SpecValue::text);
    for (id, subnet) in &repeated {
        // Removing one of several would move the others under their findings.
        let fix = (repeated.len() == 1).then(|| subnet.remove());
        report.at(subnet, format!("The subnet {} is listed twice. Keep one.", quoted(id))).fix(fix);
    }
}

const GROUP: Rule = Rule {
    id: "tke-scaling-group",
    level: Level::Error,
    reason: "Auto Scaling refuses a setting outside its list or range, and the provider does not check it.",
    remedy: "Use a value that the message gives.",
    source: "Tencent Cloud Auto Scaling API: CreateAutoScalingGroup and CreateLaunchConfiguration",
    example: Example::Spec(r#"{"default_cooldown": 7200}"#),
    check: Check::Limits,
};

const POOL_NAME: Rule = Rule {
    id: "tke-pool-name",
    level: Level::Warning,
    reason: "The provider's documents allow 25 characters, while TKE's call to rename a pool allows 63 of a smaller set.",
    remedy: "Use up to 25 letters, Chinese characters, digits, underscores, hyphens and dots.",
    source: "terraform-provider-tencentcloud: website/docs/r/kubernetes_node_pool; Tencent Cloud TKE API: ModifyClusterNodePool",
    example: Example::Spec(r#"{"name": "payments_general_purpose_pool"}"#),
    check: Check::Limits,
};
