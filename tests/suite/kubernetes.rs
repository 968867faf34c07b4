use poolsmith::model::KubernetesVersion;
use poolsmith::model::kubernetes::{kubelet_refuses_label, quantity};

#[test]
fn quantities_follow_the_kubernetes_grammar() {
    let amounts = ["1k", "1Ki", "1K", "1E", "1E3", "500m", "Mi", "1.5Gi"].map(quantity);
    assert_eq!(amounts, [Some(1e3), Some(1024.0), None, Some(1e18), Some(1e3), Some(0.5), None, Some(1_610_612_736.0)]);
}

#[test]
fn only_whole_domains_are_reserved() {
    assert!(kubelet_refuses_label("node-role.kubernetes.io/worker"));
    for key in ["node.kubernetes.io/lifecycle", "notkubernetes.io/a", "kubernetes.io", "topology.kubernetes.io/zone"] {
        assert!(!kubelet_refuses_label(key), "{key}");
    }
}

#[test]
fn one_type_reads_every_clouds_versions() {
    let parts = |text| {
        KubernetesVersion::parse(text).map(|version| (version.major, version.minor, version.patch, version.suffix))
    };
    assert_eq!(parts("1.35"), Some((1, 35, None, "")));
    assert_eq!(parts("1.34.6-gke.200"), Some((1, 34, Some(6), "-gke.200")));
    assert_eq!(parts("1.35-2026.03.04"), Some((1, 35, None, "-2026.03.04")));
    assert_eq!(parts("1.35.x"), Some((1, 35, None, ".x")));
    assert_eq!(["v1.35", "1", "1.", "1.+3", "1.35 ", "1.99999999999"].map(parts), [None; 6]);
}
