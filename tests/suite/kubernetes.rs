use poolsmith::catalog::kubernetes::{kubelet_refuses_label, quantity};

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
