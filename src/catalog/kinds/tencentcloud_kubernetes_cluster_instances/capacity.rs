//! The data source only lists nodes, so its capacity is zero.

use crate::model::{Capacity, Fact, PoolFacts, Size, SpecValue};

pub const CAPACITY: Capacity = Capacity { read, ..Capacity::NONE };

fn read(spec: &SpecValue) -> PoolFacts {
    let (cluster, size) = (Fact::text(&spec.get("cluster_id")), Size::fixed(Fact::given(spec, 0)));
    PoolFacts { cluster, size, machines: Vec::new(), ..PoolFacts::unknown(spec) }
}
