//! Reads the workers' capacity, and writes workers from it.

use crate::catalog::clouds::tencent::capacity as shared;
use crate::model::{Capacity, Entries, Fact, PoolFacts, Size, SpecValue, Writer};

pub const CAPACITY: Capacity = shared::hooks(read, write);

fn read(spec: &SpecValue) -> PoolFacts {
    let launch = spec.get("worker_config");
    PoolFacts {
        size: Size::fixed(Fact::amount(&launch.get("count"))),
        max_pods: Fact::amount(&spec.get("desired_pod_num")),
        tags: Entries::of_blocks(&launch.get("tags"), "key"),
        ..shared::read(spec, &launch)
    }
}

fn write(from: &PoolFacts, to: &mut Writer) {
    shared::write(from, to, "worker_config", "desired_pod_num");
    to.ask("worker_config.subnet_id", "tke_subnet_id");
    to.ask("worker_config.availability_zone", "tke_availability_zone");
    to.ask("worker_config.security_group_ids", "tke_security_group_ids");
    to.fixed_count("worker_config.count", &from.size);
    let machine = to.machines(from, 1, "tke_instance_type").names.remove(0);
    to.set("worker_config.instance_type", machine);
    to.pairs("worker_config.tags", &from.tags);
}
