//! What an edit does to a running pool, beyond what the plan shows.

use super::{PROVIDER_DOCS, SOURCE};
use crate::catalog::prelude::*;

pub const RULES: &[&Rule] =
    &[&SIZE_WITH_BOUNDS, &LATER_NODES, &GPU_NOT_SENT, &UNORDERED_GROUPS, &PROTECTED, &MACHINES_KEPT];

/// A custom image has no edition, so the provider suppresses that difference.
pub fn effect(edit: &ArgumentEdit) -> Option<Effect> {
    let has_own_image = || edit.after.get("node_os").text().is_some_and(|os| os.contains("img-"));
    (edit.path == "node_os_type" && has_own_image()).then_some(Effect::None)
}

const SIZE_WITH_BOUNDS: Rule = Rule {
    id: "tke-size-with-bounds",
    level: Level::Error,
    reason: "The provider plans an update, and then refuses to change desired_capacity together with min_size or max_size.",
    remedy: "Make it two edits, and apply each: widen the bounds before the size, or narrow them after it.",
    source: SOURCE,
    example: Example::Edit(
        r#"{"spec": {"desired_capacity": 2}}"#,
        r#"{"spec": {"desired_capacity": 8, "max_size": 10}}"#,
    ),
    check: Check::Edit(size_with_bounds),
};

fn size_with_bounds(edit: &Context, report: &mut Reporter) {
    let bounds: Vec<_> =
        ["min_size", "max_size"].into_iter().filter_map(|name| Some((name, edit.change(name)?))).collect();
    let Some(size) = edit.change("desired_capacity").filter(|_| edit.is_update() && !bounds.is_empty()) else { return };
    let names = all_of(bounds.iter().map(|(name, _)| name));
    let message =
        format!("Apply fails if desired_capacity changes together with {names}. Apply one edit, and then the other.");
    report
        .at(edit.spec.get("desired_capacity"), message)
        .warn_if(size.unsure || bounds.iter().all(|(_, bound)| bound.unsure));
}

const LATER_NODES: Rule = Rule {
    id: "tke-later-nodes-only",
    level: Level::Warning,
    reason: "An update never rebuilds a node, so a new image, disk or script reaches only the nodes that are launched later.",
    remedy: "After apply, drain and remove the old nodes to have them replaced.",
    source: PROVIDER_DOCS,
    example: Example::Edit("{}", r#"{"spec": {"node_os": "ubuntu22.04x86_64"}}"#),
    check: Check::Edit(later_nodes),
};

fn later_nodes(edit: &Context, report: &mut Reporter) {
    const READ_AT_LAUNCH: [&str; 7] = [
        "node_os",
        "node_os_type",
        "auto_scaling_config.system_disk_type",
        "auto_scaling_config.system_disk_size",
        "auto_scaling_config.data_disk",
        "node_config.user_data",
        "node_config.pre_start_user_script",
    ];
    let changed: Vec<&str> = READ_AT_LAUNCH.into_iter().filter(|path| edit.change(path).is_some()).collect();
    if let Some(first) = changed.first().filter(|_| edit.is_update()) {
        let message =
            format!("Only nodes launched later get the new {}. Replace the running ones yourself.", all_of(&changed));
        report.at(edit.spec.get(first), message);
    }
}

const GPU_NOT_SENT: Rule = Rule {
    id: "tke-gpu-edit-not-sent",
    level: Level::Warning,
    reason: "An edit inside gpu_args plans as an update, but the provider never sends it.",
    remedy: "Create a pool with the new GPU software under another name, and then delete this one.",
    source: SOURCE,
    example: Example::Edit(
        r#"{"spec": {"node_config": {"gpu_args": {"mig_enable": false}}}}"#,
        r#"{"spec": {"node_config": {"gpu_args": {"mig_enable": true}}}}"#,
    ),
    check: Check::Edit(gpu_not_sent),
};

fn gpu_not_sent(edit: &Context, report: &mut Reporter) {
    const PATH: &str = "node_config.gpu_args";
    if updates(edit, PATH) {
        report.at(
            edit.spec.get(PATH),
            "The provider never sends this edit, so no node gets it. Make a new pool instead.",
        );
    }
}

const UNORDERED_GROUPS: Rule = Rule {
    id: "tke-unordered-security-groups-edit",
    level: Level::Error,
    reason: "A running pool can keep security_group_ids, but the provider refuses to change it, or to create a replacement with it.",
    remedy: "Move to orderly_security_group_ids, in the order that the console shows.",
    source: SOURCE,
    example: Example::Edit(
        r#"{"spec": {"auto_scaling_config": {"orderly_security_group_ids": null, "security_group_ids": ["sg-7kd2m9xw"]}}}"#,
        r#"{"spec": {"auto_scaling_config": {"orderly_security_group_ids": null, "security_group_ids": ["sg-p3v8c1zr"]}}}"#,
    ),
    check: Check::Edit(unordered_groups),
};

fn unordered_groups(edit: &Context, report: &mut Reporter) {
    const PATH: &str = "auto_scaling_config.security_group_ids";
    let groups = edit.spec.get(PATH);
    let (outcome, is_sure) = match edit.change(PATH) {
        _ if !groups.is_filled() => return,
        _ if edit.effect == Effect::Replace => {
            ("destroys the pool and then refuses to create it with", surely_destroys(edit))
        }
        Some(change) if edit.is_update() => ("refuses to change", !change.unsure),
        _ => return,
    };
    report
        .at(&groups, format!("The provider {outcome} security_group_ids. Use orderly_security_group_ids."))
        .warn_if(!is_sure);
}

const PROTECTED: Rule = Rule {
    id: "tke-deletion-protection",
    level: Level::Error,
    reason: "The provider refuses to delete or replace a pool whose deletion_protection is on, even if the same edit turns it off.",
    remedy: "Set deletion_protection to false and apply that first.",
    source: SOURCE,
    example: Example::Edit(
        r#"{"spec": {"deletion_protection": true}}"#,
        r#"{"spec": {"deletion_protection": true, "unschedulable": 1}}"#,
    ),
    check: Check::Edit(protected),
};

fn protected(edit: &Context, report: &mut Reporter) {
    if edit.destroys() && edit.before.get("deletion_protection").is(true) {
        let message = "The running pool has deletion_protection, so apply fails to delete it. Set that to false and apply it first.";
        report.at(edit.spec.get("deletion_protection"), message).warn_if(!surely_destroys(edit));
    }
}

const MACHINES_KEPT: Rule = Rule {
    id: "tke-machines-kept",
    level: Level::Warning,
    reason: "By default a deleted or replaced pool leaves its machines running and billed, where Terraform no longer sees them.",
    remedy: "Set delete_keep_instance to false and apply that first, or delete the machines afterwards.",
    source: PROVIDER_DOCS,
    example: Example::Edit("{}", r#"{"spec": {"unschedulable": 1}}"#),
    check: Check::Edit(machines_kept),
};

fn machines_kept(edit: &Context, report: &mut Reporter) {
    if edit.destroys() && edit.before.get("delete_keep_instance").or_default().is(true) {
        let message =
            "The old machines stay running and billed. To have them deleted, first apply delete_keep_instance = false.";
        report.at(edit.spec.get("delete_keep_instance"), message);
    }
}
