mod capacity;
mod filters;

use crate::catalog::clouds::tencent;
use crate::model::{Hooks, Kind};

pub static KIND: Kind = crate::kind!(
    "tencentcloud_kubernetes_cluster_instances",
    &tencent::PROVIDER,
    Hooks { rules: &[filters::RULES], capacity: capacity::CAPACITY, ..Hooks::NONE }
);
