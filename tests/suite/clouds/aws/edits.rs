use poolsmith::model::Effect::{Cycle, None, Replace, Update};

use super::EKS;

#[test]
fn edits_warn_only_of_what_terraform_will_do() {
    let taint = |value| format!("taint: [{{key: a, value: '{value}', effect: NO_EXECUTE}}]");
    EKS.assert_edits(&[
        ("$TEMPLATE", "disk_size: null", Cycle, "eks-launch-template-removed?"),
        ("$TEMPLATE", "node_group_name: new", Replace, ""),
        ("$TEMPLATE", "disk_size: null, launch_template: {id: lt-0a1b, version: '1'}", Replace, "eks-launch-template-respelt?"),
        ("", "$TEMPLATE", Replace, ""),
        ("", "scaling_config.desired_size: 1", None, ""),
        ("", "scaling_config.min_size: 2", Update, "eks-raised-minimum?"),
        ("", "scaling_config.min_size: 2, disk_size: 80", Replace, ""),
        ("", "scaling_config: {min_size: 0, max_size: 9}", Update, ""),
        ("version: '1.34'", "version: '1.35'", Cycle, ""),
        (&taint("x"), &taint("y"), Update, "eks-evicting-taint?"),
        (&taint("x"), "", Update, ""),
    ]);
}

#[test]
fn a_default_written_out_is_no_change_only_where_it_held() {
    EKS.assert_edits(&[
        ("disk_size: null", "disk_size: 20", None, ""),
        ("ami_type: WINDOWS_CORE_2022_x86_64, disk_size: null", "ami_type: WINDOWS_CORE_2022_x86_64, disk_size: 20", Replace, ""),
        ("ami_type: WINDOWS_CORE_2022_x86_64, disk_size: null", "ami_type: WINDOWS_CORE_2022_x86_64, disk_size: 50", None, ""),
        ("instance_types: null", "instance_types: [t3.medium]", None, ""),
        ("", "update_config.max_unavailable: 1", None, ""),
        ("", "update_config.max_unavailable: 2", Update, ""),
        ("", "update_config: {max_unavailable: 1, update_strategy: MINIMAL}", Update, ""),
        ("$TEMPLATE, instance_types: null", "$TEMPLATE, instance_types: [t3.medium]", Replace, ""),
        ("$TEMPLATE, ami_type: null", "$TEMPLATE, ami_type: AL2023_x86_64_STANDARD", Replace, ""),
    ]);
}
