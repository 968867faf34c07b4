//! The four Tencent kinds. Their provider cannot be installed, so rendered files are checked against its shapes.

mod edits;
mod rendering;
mod rules;
mod secrets;

use poolsmith::catalog::clouds::tencent::machines::{catalog, lookup};
use poolsmith::model::Architecture::{Arm, X86};
use poolsmith::model::Finding;
use serde_json::{Value, json};

use crate::support::pools;

const WORKERS: &str = "tencentcloud_kubernetes_scale_worker";
const MASTER: &str = "tencentcloud_kubernetes_cluster_master_attachment";
const POOL: &str = "tencentcloud_kubernetes_node_pool";
const LOOKUP: &str = "tencentcloud_kubernetes_cluster_instances";

/// The kind's example, with `patch` merged in at a dotted path of its spec.
fn patched(kind: &str, path: &str, patch: &Value) -> Value {
    let names = path.rsplit('.').filter(|name| !name.is_empty()).chain(["spec"]);
    pools::example(kind, &names.fold(patch.clone(), |inner, name| json!({name: inner})))
}

/// The rules that fired, each warning with a `?` after it.
fn verdict(findings: &[Finding]) -> String {
    let mark = |finding: &Finding| format!("{}{}", finding.rule, if finding.is_error() { "" } else { "?" });
    findings.iter().map(mark).collect::<Vec<_>>().join(" ")
}

#[test]
fn a_machine_is_known_as_far_as_its_name_tells() {
    for (name, expected) in [
        ("S5.SMALL2", (Some(X86), Some(1), Some(2.0), Some(0))),
        ("SA9.2XLARGE32", (Some(X86), Some(8), Some(32.0), Some(0))),
        ("M6.31MEDIUM470", (Some(X86), Some(62), Some(470.0), Some(0))),
        ("SR1.MEDIUM4", (Some(Arm), Some(2), Some(4.0), Some(0))),
        ("GT4.20XLARGE474", (Some(X86), Some(82), Some(474.0), Some(4))),
        ("GN8.LARGE56", (Some(X86), None, Some(56.0), None)),
        ("ZZ1.LARGE8", (None, None, Some(8.0), None)),
        ("S5.99999999999XLARGE8", (None, None, None, None)),
        ("m7i.large", (None, None, None, None)),
    ] {
        let machine = lookup(name);
        assert_eq!((machine.architecture, machine.vcpus, machine.memory_gib, machine.gpus), expected, "{name}");
    }
}

#[test]
fn the_catalogue_has_every_fact_and_no_repeats() {
    let mut names = std::collections::HashSet::new();
    for (name, machine) in catalog() {
        assert!(machine.architecture.and(machine.vcpus).and(machine.memory_gib).and(machine.gpus).is_some(), "{name}");
        assert!(names.insert(name));
    }
    for name in ["SA5.MEDIUM4", "SA5.16XLARGE256", "SR1.MEDIUM4", "MA5.LARGE32", "GN7.2XLARGE32"] {
        assert!(names.contains(name), "{name}");
    }
}
