//! The four Tencent kinds. Their provider cannot be installed, so rendered files are checked against its shapes.

#[rustfmt::skip]
mod edits;
mod machines;
mod rendering;
mod secrets;
#[rustfmt::skip]
mod specs;

const WORKERS: &str = "tencentcloud_kubernetes_scale_worker";
const MASTER: &str = "tencentcloud_kubernetes_cluster_master_attachment";
const POOL: &str = "tencentcloud_kubernetes_node_pool";
const LOOKUP: &str = "tencentcloud_kubernetes_cluster_instances";
