//! Reads a node pool's capacity, and writes a pool from it.

use crate::catalog::clouds::tencent::capacity as shared;
use crate::model::{Capacity, Entries, Fact, NameForm, PoolFacts, Size, SpecValue, Writer};

pub const CAPACITY: Capacity = shared::hooks(read, write);

fn read(spec: &SpecValue) -> PoolFacts {
    let (launch, desired) = (spec.get("auto_scaling_config"), spec.get("desired_capacity"));
    let [min, max] = ["min_size", "max_size"].map(|name| Fact::count(&spec.get(name)));
    let size = Size::between(min, max, (!desired.is_zero()).then(|| Fact::count(&desired)));
    let mut facts = shared::read(spec, &launch);
    facts.machines.extend(Fact::texts(&launch.get("backup_instance_types")));
    PoolFacts {
        name: Fact::text(&spec.get("name")),
        size: Size { autoscaled: Fact::flag(&spec.get("enable_auto_scale")), ..size },
        max_pods: Fact::amount(&spec.get("node_config.desired_pod_num")),
        tags: Entries::of_map(&spec.get("tags")),
        ..facts
    }
}

fn write(from: &PoolFacts, to: &mut Writer) {
    shared::write(from, to, "auto_scaling_config", "node_config.desired_pod_num");
    to.ask("vpc_id", "tke_vpc_id");
    to.ask("subnet_ids", "tke_subnet_ids");
    to.ask("auto_scaling_config.orderly_security_group_ids", "tke_security_group_ids");
    to.name("name", &from.name, NameForm { longest: 25, hyphens: true });
    to.bounds(["min_size", "max_size"], &from.size);
    if !from.size.autoscaled.holds() {
        to.set("enable_auto_scale", false);
    }
    if from.size.start.is_some() || !from.size.autoscaled.holds() {
        to.start("desired_capacity", &from.size);
    }
    let mut types = to.machines(from, 10, "tke_instance_type").names;
    to.set("auto_scaling_config.instance_type", types.remove(0));
    if !types.is_empty() {
        to.set("auto_scaling_config.backup_instance_types", types);
    }
    if from.spot.holds() {
        to.set("auto_scaling_config.spot_instance_type", "one-time");
        to.ask("auto_scaling_config.spot_max_price", "tke_spot_max_price");
    }
    to.map("tags", &from.tags);
}
