//! `deletion_policy`, which the provider adds to both kinds and keeps to itself.

use crate::catalog::prelude::*;

pub const RULES: &[&Rule] = &[&POLICY, &PREVENTED, &ABANDONED];

const SOURCE: &str = "hashicorp/terraform-provider-google: DeletionPolicyPreDelete in google/tpgresource";

const POLICY: Rule = Rule {
    id: "gke-deletion-policy",
    level: Level::Warning,
    reason: "The provider takes any text as the policy, and deletes the pool unless it is exactly PREVENT or ABANDON.",
    remedy: "Use DELETE, PREVENT or ABANDON, in capitals.",
    source: SOURCE,
    example: Example::Spec(r#"{"deletion_policy": "prevent"}"#),
    check: Check::Limits,
};

const PREVENTED: Rule = Rule {
    id: "gke-deletion-prevented",
    level: Level::Error,
    reason: "The provider reads the policy from state, and fails the apply rather than delete a pool that has PREVENT.",
    remedy: "Set deletion_policy to DELETE and apply that alone first.",
    source: SOURCE,
    example: Example::Edit(r#"{"spec": {"deletion_policy": "PREVENT"}}"#, r#"{"spec": {"name": "other"}}"#),
    check: Check::Edit(prevented),
};

fn prevented(edit: &Context, report: &mut Reporter) {
    if edit.destroys() && edit.before.get("deletion_policy").is("PREVENT") {
        let verb = if surely_destroys(edit) { "destroys" } else { "may destroy" };
        let message = format!("This {verb} the pool, and its deletion_policy is PREVENT. Apply DELETE alone first.");
        report.at(edit.spec.get("deletion_policy"), message).warn_if(!surely_destroys(edit));
    }
}

const ABANDONED: Rule = Rule {
    id: "gke-replacement-abandons",
    level: Level::Warning,
    reason: "Under ABANDON a replaced pool goes on running outside Terraform, and keeps its name.",
    remedy: "Set deletion_policy to DELETE and apply that alone first, or rename the pool and delete the old one yourself.",
    source: SOURCE,
    example: Example::Edit(r#"{"spec": {"deletion_policy": "ABANDON"}}"#, r#"{"spec": {"name": "other"}}"#),
    check: Check::Edit(abandoned),
};

fn abandoned(edit: &Context, report: &mut Reporter) {
    if edit.effect == Effect::Replace && edit.before.get("deletion_policy").is("ABANDON") {
        let message = "deletion_policy is ABANDON, so the old pool stays running and a new one cannot take its name. \
                       Apply DELETE alone first.";
        report.at(edit.spec.get("deletion_policy"), message);
    }
}
