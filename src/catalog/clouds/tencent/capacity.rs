//! Capacity code shared by the kinds that launch machines.

use serde_json::{Value, json};

use crate::catalog::clouds::tencent::machines;
use crate::model::{Capacity, Entries, Fact, Machines, PoolFacts, SpecValue, Taint, Writer};

pub const fn hooks(read: fn(&SpecValue) -> PoolFacts, write: fn(&PoolFacts, &mut Writer)) -> Capacity {
    let machines = Machines::open(machines::lookup, || machines::catalog().collect());
    Capacity { read, write: Some(write), machines, domains: &["cloud.tencent.com"] }
}

/// `launch` is `worker_config` or `auto_scaling_config`.
pub fn read(spec: &SpecValue, launch: &SpecValue) -> PoolFacts {
    let charge = launch.get("instance_charge_type");
    let is_by_the_hour = charge.text().is_none_or(|charge| matches!(charge, "" | "SPOTPAID" | "POSTPAID_BY_HOUR"));
    PoolFacts {
        cluster: Fact::text(&spec.get("cluster_id")),
        machines: vec![Fact::text(&launch.get("instance_type"))],
        disk_gib: Fact::amount(&launch.get("system_disk_size")),
        spot: Fact::is(&charge, "SPOTPAID")
            .noting_if(!is_by_the_hour, "The new pool's machines are paid for by the hour."),
        public_ip: Fact::flag(&launch.get("public_ip_assigned")),
        labels: Entries::of_map(&spec.get("labels")),
        taints: Taint::of_blocks(&spec.get("taints")),
        ..PoolFacts::unknown(spec)
    }
}

/// `launch` names that block, and `pods` the argument for the pod limit.
pub fn write(from: &PoolFacts, to: &mut Writer, launch: &str, pods: &str) {
    to.ask("cluster_id", "tke_cluster_id");
    let key = to.variable("tke_key_id");
    to.set(&format!("{launch}.key_ids"), vec![key]);
    to.disk(&format!("{launch}.system_disk_size"), &from.disk_gib, 0);
    // Current series do not take the provider's default, CLOUD_PREMIUM.
    to.set(&format!("{launch}.system_disk_type"), "CLOUD_BSSD");
    if to.wants(&from.spot) {
        to.set(&format!("{launch}.instance_charge_type"), "SPOTPAID");
    }
    to.lacks(&from.windows);
    if to.pod_limit(pods, &from.max_pods) {
        to.approximate(&from.max_pods, "TKE applies a pod limit only in a cluster with custom pod ranges.");
    }
    to.map("labels", &from.labels);
    to.taints("taints", &from.taints, taint_block);
}

fn taint_block(taint: &Taint) -> Value {
    json!({"key": taint.key, "value": taint.value, "effect": taint.effect.as_in_kubernetes()})
}
