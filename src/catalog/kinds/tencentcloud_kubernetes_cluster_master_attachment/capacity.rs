//! The attached machine's capacity. The machine exists already, so most facts about it are unknown.

use crate::model::{Capacity, Entries, Fact, PoolFacts, Size, SpecValue, Taint};

pub const CAPACITY: Capacity = Capacity { read, ..Capacity::NONE };

fn read(spec: &SpecValue) -> PoolFacts {
    let machine = spec.get("instance_id");
    let mut tags = Entries::unknown(&machine);
    tags.whole = of_the_machine(&machine);
    PoolFacts {
        cluster: Fact::text(&spec.get("cluster_id")),
        size: Size::fixed(Fact::given(&machine, 1)),
        machines: vec![of_the_machine(&machine)],
        spot: of_the_machine(&machine),
        public_ip: of_the_machine(&machine),
        labels: Entries::of_blocks(&spec.get("master_config.labels"), "name"),
        taints: Taint::of_blocks(&spec.get("master_config.taints")),
        tags,
        ..PoolFacts::unknown(spec)
    }
}

fn of_the_machine<T>(machine: &SpecValue) -> Fact<T> {
    Fact::unknown(machine).noting("The machine was made elsewhere.")
}
