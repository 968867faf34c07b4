use poolsmith::model::Effect::{None, Replace, Update};

use super::{MASTER, POOL, WORKERS};
use crate::clouds::table::Example;

const NODE_POOL: Example = Example::of(POOL).within("auto_scaling_config").with_words(&[
    ("$SCRIPT", "node_config.user_data: ZWNobyBoaQ=="),
    ("$PROTECTED", "deletion_protection: true, delete_keep_instance: false"),
    ("$UNPROTECTED", "deletion_protection: false, delete_keep_instance: false"),
    ("$UNORDERED", ".orderly_security_group_ids: null, .security_group_ids: [sg-7kd2m9xw]"),
]);

#[test]
fn edits_to_a_node_pool() {
    NODE_POOL.assert_edits(&[
        ("", "$SCRIPT", Replace, "tke-machines-kept?"),
        ("$SCRIPT", "", Update, ""),
        ("$SCRIPT", "node_config.user_data: bHMK", Update, "tke-later-nodes-only?"),
        ("$SCRIPT", "$SCRIPT, node_config.gpu_args.mig_enable: true", Replace, "tke-machines-kept?"),
        ("node_config.is_schedule: false", "", Replace, "tke-machines-kept?"),
        ("", "node_os_type: DOCKER_CUSTOMIZE", Update, "tke-later-nodes-only?"),
        ("node_os: img-8d3kq5wz", "node_os: img-8d3kq5wz, node_os_type: DOCKER_CUSTOMIZE", None, ""),
        ("annotations: [{name: a, value: b}]", "tags: null", None, ""),
        ("", "wait_node_ready: false, auto_update_instance_tags: false", None, ""),
        ("desired_capacity: 2", "desired_capacity: 3", Update, ""),
        ("desired_capacity: 2", "desired_capacity: 3, min_size: 2", Update, "tke-size-with-bounds"),
        ("desired_capacity: 2", "min_size: 2", Update, ""),
        ("", "desired_capacity: 3, min_size: 2", Update, "tke-size-with-bounds?"),
        ("$PROTECTED", "$UNPROTECTED", Update, ""),
        ("$PROTECTED", "$UNPROTECTED, unschedulable: 1", Replace, "tke-deletion-protection"),
        ("$PROTECTED", "$PROTECTED, vpc_id: $UNKNOWN", Replace, "tke-deletion-protection?"),
        ("", ".data_disk: [{disk_size: 100}]", Update, "tke-later-nodes-only?"),
        ("", ".data_disk: [{snapshot_id: snap-1g6t9yb3}]", Replace, "tke-machines-kept?"),
        ("$UNORDERED", "$UNORDERED, .enhanced_security_service: false", Update, ""),
        ("$UNORDERED", "$UNORDERED, .instance_type: S8.LARGE8", Replace, "tke-unordered-security-groups-edit tke-machines-kept?"),
    ]);
}

#[test]
fn edits_to_workers_and_masters() {
    Example::of(WORKERS).within("worker_config").with_words(&[("$PREPAID", ".instance_charge_type: PREPAID")]).assert_edits(&[
        ("", "$PREPAID", Update, ""),
        ("$PREPAID", "", Update, ""),
        ("$PREPAID", ".instance_charge_type: SPOTPAID", Update, "tke-billing-switch"),
        ("$PREPAID", "$PREPAID, .instance_charge_type_prepaid_period: 12", Update, "tke-billing-switch?"),
        ("", ".instance_charge_type: SPOTPAID, .count: 1", Replace, "tke-workers-deleted?"),
        ("", ".system_disk_size: 50, .public_ip_assigned: false", None, ""),
    ]);
    Example::of(MASTER).assert_edits(&[("", "extra_args.etcd: [a=b]", Replace, "tke-master-detached?")]);
}
