//! Launch templates: what needs one, what cannot go with one, and what an edit to one does.

use crate::catalog::prelude::*;

pub const RULES: &[&Rule] = &[&REFERENCE, &FLOATING_VERSION, &CONFLICT, &REQUIRED, &REMOVED, &RESPELT];

const REFERENCE: Rule = Rule {
    id: "eks-launch-template-reference",
    level: Level::Error,
    reason: "EKS finds a launch template by its ID or its name, and a version by its number, $Latest or $Default.",
    remedy: "Give id or name, and the version's number.",
    source: "Amazon EKS API Reference: LaunchTemplateSpecification",
    example: Example::Spec(r#"{"disk_size": null, "launch_template": {"name": "nodes", "version": "latest"}}"#),
    check: Check::Value(reference),
};

fn reference(Context { value: template, .. }: &Context, report: &mut Reporter) {
    let is_valid = |text: &str| regex!(r"^([0-9]*|\$Latest|\$Default)$").is_match(text);
    let repair = |text: &str| {
        let word = text.trim_start_matches('$');
        ["$Latest", "$Default"].into_iter().find(|known| known[1..].eq_ignore_ascii_case(word)).map(Into::into)
    };
    check_form(&template.get("version"), report, "a number, $Latest or $Default", is_valid, repair);
}

const FLOATING_VERSION: Rule = Rule {
    id: "eks-launch-template-floating-version",
    level: Level::Warning,
    reason: "EKS reports $Latest and $Default back as a number, so every plan shows a change.",
    remedy: "Give the number, or an expression such as aws_launch_template.nodes.latest_version.",
    source: "terraform-aws-modules/terraform-aws-eks issues 1446 and 3141",
    example: Example::Spec(r#"{"disk_size": null, "launch_template": {"name": "nodes", "version": "$Latest"}}"#),
    check: Check::Limits,
};

const CONFLICT: Rule = Rule {
    id: "eks-launch-template-conflict",
    level: Level::Error,
    reason: "With a launch template, EKS takes the disk and the SSH key from it and refuses them on the group.",
    remedy: "Move disk_size and remote_access into the template.",
    source: "Amazon EKS API Reference: CreateNodegroup; terraform-aws-modules/terraform-aws-eks issue 2219",
    example: Example::Spec(r#"{"disk_size": 50, "launch_template": {"name": "nodes", "version": "1"}}"#),
    check: Check::Pool(conflict),
};

fn conflict(Context { spec, .. }: &Context, report: &mut Reporter) {
    if !spec.get("launch_template").is_set() {
        return;
    }
    let [disk, access] = spec.each(["disk_size", "remote_access"]);
    if disk.is_filled() {
        let message = "disk_size cannot go with launch_template. Set it in the template's block_device_mappings.";
        report.at(&disk, message).fix(disk.remove());
    }
    if access.children().any(|setting| setting.is_filled()) {
        let message = "remote_access cannot go with launch_template. Set the key and security groups in the template.";
        report.at(&access, message).fix(access.remove());
    }
}

const REQUIRED: Rule = Rule {
    id: "eks-launch-template-required",
    level: Level::Error,
    reason: "Only a launch template can name a custom image or the reservation of a Capacity Block.",
    remedy: "Add a launch_template that does.",
    source: "Amazon EKS User Guide: launch templates, and Capacity Blocks for managed node groups",
    example: Example::Spec(r#"{"ami_type": "CUSTOM"}"#),
    check: Check::Pool(required),
};

fn required(Context { spec, .. }: &Context, report: &mut Reporter) {
    let template = spec.get("launch_template");
    for (name, value, purpose) in [("ami_type", "CUSTOM", "image"), ("capacity_type", "CAPACITY_BLOCK", "reservation")]
    {
        if template.is_absent() && spec.get(name).is(value) {
            report.at(&template, format!("{name} {value} needs a launch_template that names the {purpose}."));
        }
    }
}

const REMOVED: Rule = Rule {
    id: "eks-launch-template-removed",
    level: Level::Warning,
    reason: "No EKS call detaches a launch template. Terraform plans an update, then asks for a bare upgrade, \
             which moves the group to the cluster's version and the newest image.",
    remedy: "Replace the group: change its name in the same edit, or create a new pool.",
    source: "hashicorp/terraform-provider-aws: internal/service/eks/node_group.go",
    example: Example::Edit(
        r#"{"spec": {"disk_size": null, "launch_template": {"name": "nodes", "version": "1"}}}"#,
        r#"{"spec": {"disk_size": null}}"#,
    ),
    check: Check::Edit(removed),
};

fn removed(edit: &Context, report: &mut Reporter) {
    let template = edit.spec.get("launch_template");
    if template.is_absent() && updates(edit, "launch_template") {
        let message = "EKS cannot detach a launch template: apply keeps it, and may upgrade every node instead. Replace the group.";
        report.at(&template, message);
    }
}

const RESPELT: Rule = Rule {
    id: "eks-launch-template-respelt",
    level: Level::Warning,
    reason: "Going from a template's ID to a name, or back, changes nothing if both mean one template, and else replaces the group.",
    remedy: "Read the plan before you apply it.",
    source: "hashicorp/terraform-provider-aws: internal/service/eks/node_group.go",
    example: Example::Edit(
        r#"{"spec": {"disk_size": null, "launch_template": {"id": "lt-0e5b7c1a93d2f4680", "version": "1"}}}"#,
        r#"{"spec": {"disk_size": null, "launch_template": {"name": "nodes", "version": "1"}}}"#,
    ),
    check: Check::Edit(respelt),
};

fn respelt(edit: &Context, report: &mut Reporter) {
    for name in ["id", "name"] {
        let path = format!("launch_template.{name}");
        if edit.before.get("launch_template").is_set()
            && edit.before.get(&path).is_absent()
            && edit.change(&path).is_some_and(|change| change.unsure)
        {
            let message = format!(
                "If this {name} is of the template that the group has, nothing changes. If not, the group is replaced."
            );
            report.at(edit.spec.get(&path), message);
        }
    }
}
