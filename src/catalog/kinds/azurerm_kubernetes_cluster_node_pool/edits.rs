//! Edits that plan cleanly, and then fail or do more than the plan shows.

use super::names::{free_name, temporary_name_fault};
use super::scaling::autoscales;
use super::spot::DRIFT_SOURCE;
use super::{PROVIDER_SOURCE, is};
use crate::catalog::prelude::*;
use crate::model::Change;

pub const RULES: &[&Rule] = &[&NEEDS_TEMPORARY_NAME, &UNDRAINED, &ZERO_MAXIMUM, &SPOT_REPLACED];

/// The change that makes the provider rebuild the pool; a certain one, if there is any.
fn rebuild_cause<'a>(edit: &Context<'a>) -> Option<&'a Change> {
    let causes = edit.changes.iter().filter(|change| change.effect == Effect::Rebuild);
    causes.min_by_key(|change| change.unsure).filter(|_| edit.effect != Effect::Replace)
}

fn rebuilds(cause: &Change) -> String {
    format!("The change at {} {} the pool", cause.pointer, if cause.unsure { "may rebuild" } else { "rebuilds" })
}

const NEEDS_TEMPORARY_NAME: Rule = Rule {
    id: "aks-rebuild-needs-stand-in",
    level: Level::Error,
    reason: "The provider rebuilds a pool through a temporary pool. Without a usable name for it the plan is clean, but \
             apply fails or, given the pool's own name, leaves no pool.",
    remedy: "Set temporary_name_for_rotation to a name that no pool of the cluster has. A pool of that name is deleted.",
    source: PROVIDER_SOURCE,
    example: Example::Edit("{}", r#"{"spec": {"vm_size": "Standard_D8ds_v5", "temporary_name_for_rotation": null}}"#),
    check: Check::Edit(needs_temporary_name),
};

fn needs_temporary_name(edit: &Context, report: &mut Reporter) {
    let temporary = edit.spec.get("temporary_name_for_rotation");
    let missing =
        "Apply fails without a temporary_name_for_rotation. Set it to a name that no pool of the cluster has.";
    let fault = if temporary.is_zero() { Some(missing.into()) } else { temporary_name_fault(&edit.spec) };
    if let Some((cause, fault)) = rebuild_cause(edit).zip(fault) {
        let fix = temporary.set(free_name(&edit.spec));
        report.at(&temporary, format!("{}. {fault}", rebuilds(cause))).fix(fix).warn_if(cause.unsure);
    }
}

const UNDRAINED: Rule = Rule {
    id: "aks-rebuild-undrained",
    level: Level::Warning,
    reason: "The plan shows an update, but the provider makes a temporary pool, deletes the pool, makes it again and deletes \
             the temporary pool. It neither cordons nor drains.",
    remedy: "For a gentle move, add a pool under a new name, drain this one, and then delete it.",
    source: PROVIDER_SOURCE,
    example: Example::Edit("{}", r#"{"spec": {"vm_size": "Standard_D8ds_v5"}}"#),
    check: Check::Edit(undrained),
};

fn undrained(edit: &Context, report: &mut Reporter) {
    let temporary = edit.spec.get("temporary_name_for_rotation");
    if let Some(cause) =
        rebuild_cause(edit).filter(|_| !temporary.is_zero() && temporary_name_fault(&edit.spec).is_none())
    {
        let message = format!(
            "{}, though Terraform plans an update. Its pods are stopped twice with no drain, and any pool that has the \
             temporary name is deleted.",
            rebuilds(cause)
        );
        report.at(&temporary, message);
    }
}

const ZERO_MAXIMUM: Rule = Rule {
    id: "aks-update-needs-maximum",
    level: Level::Error,
    reason: "The provider creates an autoscaled pool with a max_count of 0, but refuses to update one.",
    remedy: "Raise max_count, or turn autoscaling off and set node_count to 0.",
    source: PROVIDER_SOURCE,
    example: Example::Edit("{}", r#"{"spec": {"min_count": 0, "max_count": 0}}"#),
    check: Check::Edit(zero_maximum),
};

fn zero_maximum(edit: &Context, report: &mut Reporter) {
    let max = edit.spec.get("max_count");
    if edit.is_update() && autoscales(&edit.spec) && max.is_zero() && !ignores_changes(edit.pool, "max_count") {
        report
            .at(&max, "An update fails while autoscaling is on and max_count is 0. Raise it, or turn autoscaling off.");
    }
}

const SPOT_REPLACED: Rule = Rule {
    id: "aks-spot-replaced",
    level: Level::Warning,
    reason: "AKS fills in a Spot pool's eviction policy. While the spec has none, every plan replaces the pool.",
    remedy: "Set eviction_policy to Delete, which changes nothing in the running pool.",
    source: DRIFT_SOURCE,
    example: Example::Edit(r#"{"spec": {"priority": "Spot"}}"#, r#"{"spec": {"priority": "Spot", "max_count": 9}}"#),
    check: Check::Edit(spot_replaced),
};

fn spot_replaced(edit: &Context, report: &mut Reporter) {
    let policy = edit.spec.get("eviction_policy");
    if edit.is_update()
        && is(&edit.spec, "priority", "Spot")
        && policy.is_absent()
        && !ignores_changes(edit.pool, policy.name())
    {
        let message =
            "This edit alone is an update, but without eviction_policy the plan replaces the pool. Set it to Delete.";
        report.at(&policy, message).fix(policy.set("Delete"));
    }
}
