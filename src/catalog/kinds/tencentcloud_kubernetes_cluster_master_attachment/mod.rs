mod capacity;
mod traps;

use crate::catalog::clouds::tencent;
use crate::model::{Hooks, Kind};

pub static KIND: Kind = crate::kind!(
    "tencentcloud_kubernetes_cluster_master_attachment",
    &tencent::PROVIDER,
    Hooks { rules: &[traps::RULES], capacity: capacity::CAPACITY, ..Hooks::NONE }
);
