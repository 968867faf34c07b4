//! Pools to test with, and short ways to check them.

use poolsmith::catalog::kinds;
use poolsmith::engine::check;
use poolsmith::engine::check::Naming;
use poolsmith::model::{Finding, Pool};
use serde_json::Value;

pub const EKS: &str = "aws_eks_node_group";

/// The kind's example with a JSON Merge Patch applied.
pub fn example(kind: &str, patch: &Value) -> Value {
    let mut pool = kinds::find(kind).unwrap_or_else(|| panic!("no kind {kind}")).example();
    json_patch::merge(&mut pool, patch);
    pool
}

pub fn findings(pool: &Value) -> Vec<Finding> {
    check::check_alone(pool.clone().into()).report.into_findings()
}

/// The normal form, whatever the findings.
pub fn read(pool: &Value) -> Pool {
    check::check_pool(pool.clone().into(), Naming::Optional).value.unwrap()
}

pub fn fixed(document: &Value, finding: &Finding) -> Value {
    let patch: json_patch::Patch = serde_json::from_value(serde_json::to_value(&finding.fix).unwrap()).unwrap();
    let mut document = document.clone();
    json_patch::patch(&mut document, &patch).unwrap_or_else(|error| panic!("{error}: {finding:#?}"));
    document
}

/// Each fix must apply to the pool as it was sent, and remove its finding.
pub fn assert_fixes_work(pool: &Value) {
    for finding in findings(pool).iter().filter(|finding| !finding.fix.is_empty()) {
        assert!(!findings(&fixed(pool, finding)).contains(finding), "the fix leaves {finding:#?}");
    }
}
