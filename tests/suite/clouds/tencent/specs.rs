use base64::Engine;
use base64::engine::general_purpose::STANDARD;

use super::{LOOKUP, MASTER, POOL, WORKERS, arguments};
use crate::clouds::table::{Example, many};

fn prepaid(months: u32) -> String {
    format!(".instance_charge_type: PREPAID, .instance_charge_type_prepaid_period: {months}")
}

#[test]
fn the_machines_of_workers() {
    let script = |bytes| format!(".user_data: {}", STANDARD.encode("#".repeat(bytes)));
    Example::of(WORKERS).within("worker_config").assert_specs(&[
        (".count: 500", ""),
        (".count: 0", "tke-worker-count"),
        (".key_ids: $UNKNOWN", ""),
        (".password: null, .key_ids: []", "tke-login-missing"),
        (".password: null, .key_ids: [skey-4hq8zt2m, skey-9c1vb6ye]", "item-count"),
        (".instance_charge_type: CDHPAID", ""),
        (".instance_charge_type: UNDERWRITE, .instance_charge_type_prepaid_period: 12", ""),
        (".instance_charge_type: $UNKNOWN, .instance_charge_type_prepaid_period: 13", ""),
        (".instance_charge_type: prepaid, .instance_charge_type_prepaid_period: 12", "tke-charge-type"),
        (&prepaid(60), ""),
        (&prepaid(13), "tke-prepaid-terms"),
        (&prepaid(0), "tke-prepaid-terms"),
        (".instance_charge_type_prepaid_period: 13", "tke-billing-ignored?"),
        (".instance_charge_type_prepaid_renew_flag: AUTO", "tke-billing-ignored?"),
        (".hostname: 'web-{IP}-{R:1,F:3}'", ""),
        (".hostname: '12'", ""),
        (".hostname: 'web_{R:3}'", "tke-hostname-worker?"),
        (".hostname: 'web-{N}'", "tke-hostname-worker"),
        (".hostname: '.web'", "tke-hostname-worker"),
        (".hostname: web--1", "tke-hostname-worker"),
        (".hostname: 节点", "tke-hostname-worker"),
        (".hostname: n*61", "tke-hostname-worker"),
        (".system_disk_type: LOCAL_SSD", "tke-deprecated-disk?"),
        (".data_disk: [{disk_type: LOCAL_PRO}]", "tke-disk-type"),
        (".data_disk: [{snapshot_id: snap-1}]", "tke-id"),
        (".system_disk_size: 2048", ""),
        (".system_disk_size: 2049", "tke-disk-size?"),
        (".internet_charge_type: TRAFFIC", "tke-charge-type"),
        (".public_ip_assigned: true, .internet_max_bandwidth_out: 1", ""),
        (".public_ip_assigned: true, .internet_max_bandwidth_out: $UNKNOWN", ""),
        (".instance_name: 节*128", ""),
        (".instance_name: n*129", "tke-name"),
        (".cam_role_name: 'a+=,.@_-1'", ""),
        (".cdc_id: cdc-5r8n2vd1", "tke-id"),
        (".subnet_id: subnet-0a1b2c3d4e5f60001", "tke-id"),
        (".img_id: '', .hostname: '', .user_data: '', .bandwidth_package_id: ''", ""),
        (".instance_type: ZZ9x.3XLARGE7", ""),
        (&script(12_288), ""),
        (&script(16_384), "tke-user-data-size?"),
        (&script(16_385), "tke-user-data-size"),
    ]);
}

#[test]
fn the_setup_of_workers() {
    Example::of(WORKERS).assert_specs(&[
        ("data_disk: [{disk_type: LOCAL_NVME}]", ""),
        ("taints: [{}]", "tke-taint"),
        ("taints: [{key: a, effect: NO_SCHEDULE}]", "tke-taint"),
        ("taints: [{key: '', effect: NoSchedule}]", "key-syntax"),
        ("taints: [{key: a, value: 'b c', effect: NoExecute}]", "value-syntax"),
        ("taints: [{key: $UNKNOWN, effect: $UNKNOWN}]", ""),
        ("extra_args: [node-labels=]", ""),
        ("extra_args: ['=64']", "tke-component-flag"),
        ("gpu_args: {driver: {}, cuda: {name: a, version: $UNKNOWN, other: b}}", ""),
        ("gpu_args.cudnn: {name: a, version: ' '}", "tke-gpu-keys"),
        ("gpu_args.custom_driver: {url: 'https://example.com/nv.run'}", "tke-gpu-keys"),
        (r#"user_script: "ZWNo\nbyBo\r\naQ==\n""#, ""),
        ("pre_start_user_script: ZWNobyBoaQ==", "tke-no-effect?"),
        ("unschedulable: -1", ""),
        ("count: 2", "meta-argument"),
    ]);
}

#[test]
fn a_master() {
    Example::of(MASTER).assert_specs(&[
        ("instance_id: i-0a1b2c3d", "tke-id"),
        ("key_ids: [skey-4hq8zt2m, skey-9c1vb6ye]", "item-count"),
        ("key_ids: [], password: $UNKNOWN", ""),
        ("host_name: 'master-{R:1}'", ""),
        ("host_name: master.", "tke-hostname-master"),
        ("desired_pod_numbers: []", ""),
        ("master_config.gpu_args: {}", "tke-empty-block?"),
        ("master_config.data_disk.disk_type: LOCAL_NVME", "tke-disk-type"),
        ("master_config.extra_args.kubelet: [max-pods]", "tke-component-flag"),
        ("master_config.labels: [{name: 'a b', value: ''}]", "key-syntax"),
        ("extra_args.etcd: [snapshot-count]", "tke-control-plane-flags? tke-unusual-value?"),
    ]);
}

#[test]
fn a_lookup() {
    Example::of(LOOKUP).assert_specs(&[
        ("instance_ids: [np-5t8wq2hn-x7k2p]", ""),
        ("instance_ids: [np-5t8wq2hn]", "tke-id"),
        ("filters: [{name: zone, values: [ap-guangzhou-6]}]", "tke-filter"),
        ("filters: [{name: nodepool-id, values: ['cls-q7m2x9ka#np-5t8wq2hn']}]", "tke-filter"),
        ("filters: [{name: nodepool-instance-type, values: [ALL]}]", ""),
        ("filters: [{name: nodepool-instance-type, values: [manually_added]}]", "tke-filter"),
    ]);
}

#[test]
fn a_node_pool() {
    Example::of(POOL).assert_specs(&[
        ("min_size: 2000, max_size: 2000", ""),
        ("min_size: 2001", "number-range"),
        ("enable_auto_scale: false, min_size: 2, desired_capacity: 2", ""),
        ("enable_auto_scale: false, min_size: 2, desired_capacity: 1", "tke-scaling-bounds"),
        ("enable_auto_scale: false, min_size: 2, desired_capacity: 0", "tke-scaling-bounds?"),
        ("scale_tolerance: 0", "tke-wait-node-ready"),
        ("enable_auto_scale: $UNKNOWN, wait_node_ready: true, scale_tolerance: 100", ""),
        ("enable_auto_scale: false, wait_node_ready: true, scale_tolerance: 101", "number-range"),
        ("subnet_ids: null", "tke-subnets"),
        ("subnet_ids: []", "tke-subnets"),
        ("name: 池*25", ""),
        ("name: 'web pool'", "tke-pool-name?"),
        ("default_cooldown: 3601", "tke-scaling-group"),
        ("scaling_mode: CLASSIC", "tke-scaling-group"),
        ("termination_policies: [OLDEST_INSTANCE, NEWEST_INSTANCE]", "item-count"),
        ("multi_zone_subnet_policy: BALANCED", "allowed-value"),
        ("timeouts.delete: '1h'", "unknown-argument"),
        ("node_config.user_data: 'echo hi'", "tke-base64"),
        ("node_config.extra_args: ['--max-pods=64']", "tke-component-flag"),
    ]);
}

#[test]
fn the_machines_of_a_node_pool() {
    let disks = |count| format!(".data_disk: [{}]", many("{disk_size: 100}", 0..count));
    let spot = |price| format!(".instance_charge_type: SPOTPAID, .spot_instance_type: one-time, .spot_max_price: '{price}'");
    Example::of(POOL).within("auto_scaling_config").assert_specs(&[
        (&format!(".backup_instance_types: [SA5.LARGE8, {}]", many("S#.LARGE8", 1..10)), ""),
        (&disks(11), ""),
        (&disks(12), "tke-launch-limit"),
        (".key_ids: []", "tke-login-missing"),
        (".key_ids: [], .password: $UNKNOWN", "tke-login-conflict"),
        (&spot(".5"), ""),
        (&spot("$0.50"), "text-format"),
        (".instance_charge_type: SPOTPAID, .spot_max_price: '1'", "tke-billing-terms"),
        (&prepaid(36), ""),
        (&prepaid(48), "tke-billing-terms?"),
        (&prepaid(13), "allowed-value"),
        (".instance_charge_type: UNDERWRITE", "tke-charge-type"),
        (".host_name: N*42", ""),
        (".host_name: n*43", "tke-hostname-pool"),
        (".host_name: web_1", "tke-hostname-pool"),
        (".host_name: 'web-{R:1}'", "tke-hostname-pool?"),
        (".host_name_style: RANDOM", "tke-scaling-group"),
        (".security_group_ids: [sg-p3v8c1zr]", "argument-combination deprecated-argument?"),
        (".orderly_security_group_ids: null, .security_group_ids: []", "deprecated-argument?"),
    ]);
}

#[test]
fn a_fix_gives_what_was_meant_or_is_left_out() {
    Example::of(WORKERS).assert_fixes(&[
        ("user_script: echo hi", "user_script: ZWNobyBoaQ=="),
        ("user_script: ZWNobyBoaQ", "user_script: ZWNobyBoaQ=="),
        ("user_script: ZWNobyA-Pj8_", "user_script: ZWNobyA+Pj8/"),
        ("user_script: ZWNobyBoa", ""),
        ("extra_args: ['--max-pods 64']", "extra_args: [max-pods=64]"),
        ("extra_args: ['--rotate-certificates']", ""),
    ]);
}

#[test]
fn an_output_file_is_a_plain_name_whatever_is_waived() {
    const UNSAFE: &[&str] = &[
        "main.tf", "x.tf.json", "x.auto.tfvars.json", "terraform.tfstate", ".json", "../nodes.json", "/tmp/nodes.json",
        "~/nodes.txt", "a\\b.txt", "C:nodes.txt", "-rf.txt", "nodes.json\n", "nodes", "nodes.sh", "Package.json",
        "requirements.txt",
    ];
    for (kind, argument) in arguments("result_output_file") {
        let patch = |file: &str| format!("{argument}: {file}, /waive: [tke-output-file, wrong-type]");
        let (plain, other, unknown) = (patch("nodes.json"), patch("Failed_nodes-2.txt"), patch("$UNKNOWN"));
        let refused: Vec<_> = UNSAFE.iter().map(|file| patch(&format!("{file:?}"))).collect();
        let mut rows = vec![(&*plain, ""), (&*other, ""), (&*unknown, "wrong-type")];
        rows.extend(refused.iter().map(|patch| (&**patch, "tke-output-file")));
        Example::of(kind).ignoring("waiver").assert_specs(&rows);
    }
}
