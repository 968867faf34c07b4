//! Reads a node pool's capacity, and writes a pool from it.

use super::scaling::MOST_NODES;
use crate::catalog::clouds::azure::machines;
use crate::catalog::clouds::google::names::short_name;
use crate::model::{Capacity, Entries, Fact, Machine, Machines, NameForm, PoolFacts, Size, SpecValue, State, Writer};

pub const CAPACITY: Capacity = Capacity {
    read,
    write: Some(write),
    machines: Machines { lookup: machines::lookup, catalog, is_complete: true },
    domains: &["cloud.google.com", "gke.io"],
};

const KUBERNETES_DEFAULT_PODS: u64 = 110;

/// The sizes that Google supports, with the burstable ones last.
pub fn catalog() -> Vec<(String, Machine)> {
    let general = [2, 4, 8, 16, 32, 48, 64].map(|size| format!("D{size}s_v3"));
    let compute = [2, 4, 8, 16, 32, 48, 64, 72].map(|size| format!("F{size}s_v2"));
    let older = [2, 3, 4, 5].map(|model| format!("DS{model}_v2"));
    let burstable = [2, 4, 8, 12, 16, 20].map(|size| format!("B{size}ms"));
    let sizes = general.into_iter().chain(compute).chain(older).chain(burstable).chain(["B2s".into()]);
    sizes.map(|size| format!("Standard_{size}")).map(|name| (name.clone(), machines::lookup(&name))).collect()
}

fn read(spec: &SpecValue) -> PoolFacts {
    let [min, max] = ["min_node_count", "max_node_count"].map(|name| Fact::count(&spec.get("autoscaling").get(name)));
    PoolFacts {
        name: Fact::text(&spec.get("name")),
        cluster: Fact::text(&spec.get("cluster")).map(|link| short_name(&link).into()),
        size: Size::between(min, max, None),
        machines: vec![Fact::text(&spec.get("config.vm_size"))],
        disk_gib: Fact::amount(&spec.get("config.root_volume.size_gib")),
        spot: Fact::new(spec, State::Defaulted(false)),
        public_ip: Fact::new(spec, State::Defaulted(false)),
        max_pods: Fact::amount(&spec.get("max_pods_constraint.max_pods_per_node")),
        labels: Entries::of_map(&spec.get("config.labels")),
        tags: Entries::of_map(&spec.get("config.tags")),
        ..PoolFacts::unknown(spec)
    }
}

fn write(from: &PoolFacts, to: &mut Writer) {
    to.ask("cluster", "gke_azure_cluster");
    to.ask("location", "gke_azure_location");
    to.ask("version", "gke_azure_version");
    to.ask("subnet_id", "gke_azure_subnet_id");
    to.ask("config.ssh_config.authorized_key", "gke_azure_ssh_public_key");
    to.name("name", &from.name, NameForm { longest: 63, hyphens: true });
    let bounds = ["autoscaling.min_node_count", "autoscaling.max_node_count"];
    bounds.into_iter().for_each(|bound| to.at_most(bound, MOST_NODES));
    to.bounds(bounds, &from.size);
    let machine = to.machines(from, 1, "gke_azure_vm_size").names.remove(0);
    to.set("config.vm_size", machine);
    to.disk("config.root_volume.size_gib", &from.disk_gib, 32);
    if !to.pod_limit("max_pods_constraint.max_pods_per_node", &from.max_pods) {
        to.set("max_pods_constraint.max_pods_per_node", KUBERNETES_DEFAULT_PODS);
    }
    to.lacks(&from.spot);
    to.lacks(&from.windows);
    to.map("config.labels", &from.labels);
    to.map("config.tags", &from.tags);
}
