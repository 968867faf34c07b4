//! What an edit plans, and what the rules on it say.

use poolsmith::CATALOG;
use poolsmith::engine::impact::Action::{Replace, Update};
use poolsmith::engine::impact::{Action, compare_pools};
use serde_json::{Value, json};

use super::{MASTER, POOL, WORKERS, patched, verdict};
use crate::support::pools;

/// A row is a patch on the example's block, a further patch that is the edit, the action and the verdict.
fn assert_edits(kind: &str, block: &str, rows: &[(Value, Value, Action, &str)]) {
    for (start, edit, action, expected) in rows {
        let from = patched(kind, block, start);
        let mut to = from.clone();
        json_patch::merge(if block.is_empty() { &mut to["spec"] } else { &mut to["spec"][block] }, edit);
        let impact = compare_pools(pools::read(&from), pools::read(&to), &CATALOG);
        assert_eq!((impact.action, &*verdict(&impact.findings)), (*action, *expected), "{start} then {edit}");
        assert!(!impact.nodes_cycled, "{edit}");
    }
}

const KEPT: &str = "tke-machines-kept?";
const LATER: &str = "tke-later-nodes-only?";

#[test]
#[rustfmt::skip]
fn edits_to_a_node_pool() {
    let script = || json!({"node_config": {"user_data": "ZWNobyBoaQ=="}});
    let sized = || json!({"desired_capacity": 2});
    let protected = || json!({"deletion_protection": true, "delete_keep_instance": false});
    assert_edits(POOL, "", &[
        (json!({}), script(), Replace, KEPT),
        (script(), json!({"node_config": null}), Update, ""),
        (script(), json!({"node_config": {"user_data": "bHMK"}}), Update, LATER),
        (script(), json!({"node_config": {"gpu_args": {"mig_enable": true}}}), Replace, KEPT),
        (json!({"node_config": {"is_schedule": false}}), json!({"node_config": null}), Replace, KEPT),
        (json!({}), json!({"node_os_type": "DOCKER_CUSTOMIZE"}), Update, LATER),
        (json!({"node_os": "img-8d3kq5wz"}), json!({"node_os_type": "DOCKER_CUSTOMIZE"}), Action::None, ""),
        (json!({"annotations": [{"name": "a", "value": "b"}]}), json!({"annotations": null, "tags": null}), Action::None, ""),
        (json!({}), json!({"wait_node_ready": false, "auto_update_instance_tags": false}), Action::None, ""),
        (sized(), json!({"desired_capacity": 3}), Update, ""),
        (sized(), json!({"desired_capacity": 3, "min_size": 2}), Update, "tke-size-with-bounds"),
        (sized(), json!({"desired_capacity": null, "min_size": 2}), Update, ""),
        (json!({}), json!({"desired_capacity": 3, "min_size": 2}), Update, "tke-size-with-bounds?"),
        (protected(), json!({"deletion_protection": false}), Update, ""),
        (protected(), json!({"deletion_protection": false, "unschedulable": 1}), Replace, "tke-deletion-protection"),
        (protected(), json!({"vpc_id": {"$expr": "var.vpc"}}), Replace, "tke-deletion-protection?"),
    ]);
    let unordered = || json!({"orderly_security_group_ids": null, "security_group_ids": ["sg-7kd2m9xw"]});
    assert_edits(POOL, "auto_scaling_config", &[
        (json!({}), json!({"data_disk": [{"disk_size": 100}]}), Update, LATER),
        (json!({}), json!({"data_disk": [{"snapshot_id": "snap-1g6t9yb3"}]}), Replace, KEPT),
        (unordered(), json!({"enhanced_security_service": false}), Update, ""),
        (unordered(), json!({"instance_type": "S8.LARGE8"}), Replace, "tke-unordered-security-groups-edit tke-machines-kept?"),
    ]);
}

#[test]
#[rustfmt::skip]
fn edits_to_workers_and_masters() {
    let prepaid = || json!({"instance_charge_type": "PREPAID"});
    assert_edits(WORKERS, "worker_config", &[
        (json!({}), prepaid(), Update, ""),
        (prepaid(), json!({"instance_charge_type": null}), Update, ""),
        (prepaid(), json!({"instance_charge_type": "SPOTPAID"}), Update, "tke-billing-switch"),
        (prepaid(), json!({"instance_charge_type_prepaid_period": 12}), Update, "tke-billing-switch?"),
        (json!({}), json!({"instance_charge_type": "SPOTPAID", "count": 1}), Replace, "tke-workers-deleted?"),
        (json!({}), json!({"system_disk_size": 50, "public_ip_assigned": false}), Action::None, ""),
    ]);
    assert_edits(MASTER, "", &[(json!({}), json!({"extra_args": {"etcd": ["a=b"]}}), Replace, "tke-master-detached?")]);
}
