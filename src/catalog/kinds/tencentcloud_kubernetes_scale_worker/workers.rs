//! The machines that are bought, and what becomes of them.

use crate::catalog::clouds::tencent::billing::charge_type;

use crate::catalog::prelude::*;

pub const RULES: &[&Rule] =
    &[&COUNT, &DISK_SIZE, &DEPRECATED_DISK, &PLACEMENT_GROUPS, &DUPLICATE_TAG, &NO_EFFECT, &DELETED];

const COUNT: Rule = Rule {
    id: "tke-worker-count",
    level: Level::Error,
    reason: "CVM launches from 1 to 500 machines in one request.",
    remedy: "Split a larger batch. For no machines at all, delete the pool.",
    source: "Tencent Cloud CVM API: RunInstances, InstanceCount",
    example: Example::Spec(r#"{"worker_config": {"count": 0}}"#),
    check: Check::Limits,
};

const DISK_SIZE: Rule = Rule {
    id: "tke-disk-size",
    level: Level::Warning,
    reason: "A node pool's system disk must have 20 to 2048 GB, and the cloud most likely holds these machines to the same.",
    remedy: "Keep within that range, and put more on a data disk.",
    source: "terraform-provider-tencentcloud: the node pool's validator of system_disk_size",
    example: Example::Spec(r#"{"worker_config": {"system_disk_size": 10}}"#),
    check: Check::Limits,
};

const DEPRECATED_DISK: Rule = Rule {
    id: "tke-deprecated-disk",
    level: Level::Warning,
    reason: "CLOUD_BASIC, LOCAL_BASIC and LOCAL_SSD are deprecated as system disks.",
    remedy: "Use CLOUD_PREMIUM, CLOUD_BSSD or CLOUD_SSD.",
    source: "terraform-provider-tencentcloud: the description of system_disk_type",
    example: Example::Spec(r#"{"worker_config": {"system_disk_type": "CLOUD_BASIC"}}"#),
    check: Check::Limits,
};

const PLACEMENT_GROUPS: Rule = Rule {
    id: "tke-placement-groups",
    level: Level::Warning,
    reason: "The provider has taken several placement groups since 1.82.63, but CVM's documents still allow only one.",
    remedy: "Keep one, unless you know that your account takes more.",
    source: "terraform-provider-tencentcloud: CHANGELOG.md; Tencent Cloud CVM API: RunInstances",
    example: Example::Spec(r#"{"worker_config": {"disaster_recover_group_ids": ["ps-3k8d1xq6", "ps-9v2m7hc4"]}}"#),
    check: Check::Limits,
};

const DUPLICATE_TAG: Rule = Rule {
    id: "tke-duplicate-tag",
    level: Level::Error,
    reason: "CVM refuses a request in which two tags have one key.",
    remedy: "Keep one of them.",
    source: "Tencent Cloud CVM API: the error codes of RunInstances",
    example: Example::Spec(
        r#"{"worker_config": {"tags": [{"key": "env", "value": "dev"}, {"key": "env", "value": "prod"}]}}"#,
    ),
    check: Check::Value(|Context { value: workers, .. }, report| {
        for (text, tag) in repeats(&workers.get("tags"), |tag| tag.get("key").text()) {
            report.at(tag.get("key"), format!("Another tag also has the key {}. Keep one.", quoted(text)));
        }
    }),
};

const NO_EFFECT: Rule = Rule {
    id: "tke-no-effect",
    level: Level::Warning,
    reason: "The argument does nothing for new machines, yet an edit to it replaces them.",
    remedy: "Use the argument that the message names.",
    source: "terraform-provider-tencentcloud: resource_tc_kubernetes_scale_worker.go and its extension",
    example: Example::Spec(r#"{"worker_config": {"desired_pod_num": 32}}"#),
    check: Check::Value(|Context { value, .. }, report| {
        report.at(value, format!("{} has no effect here. {}", value.name(), value.argument().help));
    }),
};

const DELETED: Rule = Rule {
    id: "tke-workers-deleted",
    level: Level::Warning,
    reason: "Replacing or destroying these workers deletes every machine. Prepaid ones may not be deletable before their term ends.",
    remedy: "Add new workers under another name, drain these, and then delete them.",
    source: "terraform-provider-tencentcloud: resource_tc_kubernetes_scale_worker.go and its extension",
    example: Example::Edit("{}", r#"{"spec": {"worker_config": {"count": 3}}}"#),
    check: Check::Edit(deleted),
};

fn deleted(edit: &Context, report: &mut Reporter) {
    if edit.destroys() {
        let message = match charge_type(&edit.before.get("worker_config")) {
            Some("PREPAID") => {
                "Every machine leaves the cluster, but prepaid ones may stay until their term ends. Drain them first."
            }
            _ => "Every machine is deleted. Drain them first; to add machines, put them in a pool of their own.",
        };
        report.at(edit.spec.get("worker_config"), message);
    }
}
