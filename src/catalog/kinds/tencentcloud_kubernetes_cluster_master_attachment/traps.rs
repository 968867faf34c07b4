//! Specs that pass plan and then misbehave. Most are provider bugs that may be fixed, so they only warn.

use crate::catalog::prelude::*;

pub const RULES: &[&Rule] =
    &[&MASTER_CONFIG, &EMPTY_BLOCK, &POD_NUMBERS, &CONTROL_PLANE_FLAGS, &GENERATED_PASSWORD, &WORKER, &REINSTALL];

const SOURCE: &str =
    "terraform-provider-tencentcloud: resource_tc_kubernetes_cluster_master_attachment.go and its extension";

const MASTER_CONFIG: Rule = Rule {
    id: "tke-master-config",
    level: Level::Warning,
    reason: "Without master_config, the provider's request holds only the cluster's ID, and the machine is never attached.",
    remedy: "Add master_config with at least one argument.",
    source: SOURCE,
    example: Example::Spec(r#"{"master_config": null}"#),
    check: Check::Limits,
};

const EMPTY_BLOCK: Rule = Rule {
    id: "tke-empty-block",
    level: Level::Warning,
    reason: "The provider reads an empty block as no value at all, and an empty master_config crashes it during apply.",
    remedy: "Give the block an argument.",
    source: SOURCE,
    example: Example::Spec(r#"{"master_config": {"docker_graph_path": null}}"#),
    check: Check::Value(empty_block),
};

fn empty_block(Context { value: block, .. }: &Context, report: &mut Reporter) {
    if block.is_zero() {
        report
            .at(block, format!("An empty {} can crash the provider during apply. Give it an argument.", block.name()));
    }
}

const POD_NUMBERS: Rule = Rule {
    id: "tke-pod-numbers",
    level: Level::Warning,
    reason: "Any entry in desired_pod_numbers crashes the provider during apply.",
    remedy: "Use master_config.desired_pod_number.",
    source: SOURCE,
    example: Example::Spec(r#"{"desired_pod_numbers": [32]}"#),
    check: Check::Limits,
};

const CONTROL_PLANE_FLAGS: Rule = Rule {
    id: "tke-control-plane-flags",
    level: Level::Warning,
    reason: "The provider never sends the top-level extra_args, yet an edit to it reinstalls the master.",
    remedy: "Set these flags on the cluster. Kubelet flags go in master_config.extra_args.",
    source: SOURCE,
    example: Example::Spec(r#"{"extra_args": {"etcd": ["snapshot-count=5000"]}}"#),
    check: Check::Value(|Context { value: flags, .. }, report| {
        report.at(flags, "The provider never sends extra_args, yet editing it reinstalls the master. Set these flags on the cluster.");
    }),
};

const GENERATED_PASSWORD: Rule = Rule {
    id: "tke-generated-password",
    level: Level::Warning,
    reason: "With no password and no key, the cloud makes up a password that Terraform never learns.",
    remedy: "Give key_ids one key, or password a reference to a variable.",
    source: "Tencent Cloud TKE API: LoginSettings",
    example: Example::Spec(r#"{"key_ids": null}"#),
    check: Check::Limits,
};

const WORKER: Rule = Rule {
    id: "tke-attached-worker",
    level: Level::Warning,
    reason: "WORKER is documented here, but the call that detaches the machine lists only the master roles, so destroy may fail.",
    remedy: "Attach a worker with tencentcloud_kubernetes_cluster_attachment, or use a node pool.",
    source: "Tencent Cloud TKE API: ScaleInMaster",
    example: Example::Spec(r#"{"node_role": "WORKER"}"#),
    check: Check::Limits,
};

const REINSTALL: Rule = Rule {
    id: "tke-master-detached",
    level: Level::Warning,
    reason: "Nothing on an attachment changes in place: the master is detached, and reinstalled if it comes back. \
             Detaching is a beta that needs a support ticket.",
    remedy: "Ask Tencent to enable it, and change one master at a time so that etcd keeps its quorum.",
    source: "Tencent Cloud TKE API: ScaleInClusterMaster",
    example: Example::Edit("{}", r#"{"spec": {"host_name": "master-04"}}"#),
    check: Check::Edit(detached),
};

fn detached(edit: &Context, report: &mut Reporter) {
    if edit.destroys() {
        let fate = if edit.effect == Effect::Replace {
            "attaching it again wipes its system disk"
        } else {
            "the machine keeps running"
        };
        let message =
            format!("The master leaves the cluster, and {fate}. Check that etcd keeps its quorum without it.");
        report.at(edit.spec.get("instance_id"), message);
    }
}
