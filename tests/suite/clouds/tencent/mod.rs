//! The four Tencent kinds. Their provider cannot be installed, so rendered files are checked against its shapes.

#[rustfmt::skip]
mod edits;
mod machines;
mod rendering;
mod secrets;
#[rustfmt::skip]
mod specs;

use poolsmith::CATALOG;
use poolsmith::model::{Cloud, Kind};

const WORKERS: &str = "tencentcloud_kubernetes_scale_worker";
const MASTER: &str = "tencentcloud_kubernetes_cluster_master_attachment";
const POOL: &str = "tencentcloud_kubernetes_node_pool";
const LOOKUP: &str = "tencentcloud_kubernetes_cluster_instances";

fn kinds() -> impl Iterator<Item = &'static Kind> {
    CATALOG.kinds.iter().copied().filter(|kind| kind.provider.cloud == Cloud::Tencent)
}

/// Each kind and path of an argument whose name ends in `suffix`.
fn arguments(suffix: &str) -> Vec<(&'static str, &'static str)> {
    let all = kinds().flat_map(|kind| kind.spec().descendants().into_iter().map(|one| (kind.name, &*one.path)));
    let found: Vec<_> = all.filter(|(_, path)| path.ends_with(suffix)).collect();
    assert!(!found.is_empty(), "no kind has {suffix}");
    found
}
