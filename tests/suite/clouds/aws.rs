//! The rules of EKS, clause by clause, with the good values next to each limit.

use poolsmith::CATALOG;
use poolsmith::catalog::clouds::aws::machines;
use poolsmith::engine::impact;
use poolsmith::engine::impact::Action;
use poolsmith::model::Architecture::{Arm, X86};
use poolsmith::model::{Finding, Machine};
use serde_json::{Value, json};

use crate::support::pools::{self, EKS};

/// The rules' ids, with `?` after a warning.
fn verdict(findings: &[Finding]) -> String {
    let shown = |finding: &Finding| format!("{}{}", finding.rule, if finding.is_error() { "" } else { "?" });
    findings.iter().map(shown).collect::<Vec<_>>().join(" ")
}

fn pool(spec: &Value) -> Value {
    pools::example(EKS, &json!({"spec": spec}))
}

#[track_caller]
fn check(spec: Value, expected: &str) {
    assert_eq!(verdict(&pools::findings(&pool(&spec))), expected, "{spec}");
    pools::assert_fixes_work(&pool(&spec));
}

fn with_template(mut spec: Value) -> Value {
    let mut base = json!({"disk_size": null, "launch_template": {"name": "nodes", "version": "1"}});
    base.as_object_mut().unwrap().append(spec.as_object_mut().unwrap());
    base
}

fn unknown() -> Value {
    json!({"$expr": "var.unknown"})
}

#[test]
fn the_image_must_suit_the_types() {
    for (image, types, expected) in [
        (json!(null), json!(["a1.large"]), "eks-ami-architecture"),
        (json!("WINDOWS_CORE_2022_x86_64"), json!(["m7g.large"]), "eks-ami-architecture"),
        (json!("AL2023_ARM_64_STANDARD"), json!([]), "eks-ami-architecture"),
        (json!("AL2023_ARM_64_STANDARD"), json!(["m12g.large", "mac2.metal", unknown()]), ""),
        (json!("AL2023_ARM_64_STANDARD"), json!(["m12a.large"]), "eks-ami-architecture"),
        (json!("AL2023_ARM_64_NVIDIA"), json!(["p6e-gb200.36xlarge"]), ""),
        (json!("AL2023_ARM_64_NVIDIA"), json!(["p6-b200.48xlarge"]), "eks-ami-architecture"),
        (unknown(), json!(["m7g.large"]), ""),
        (unknown(), json!(["m7g.large", "m7i.large"]), "eks-ami-architecture"),
        (json!("AL2023_x86_64_STANDARD"), json!(["g4ad.xlarge"]), ""),
        (json!("AL2023_x86_64_STANDARD"), json!(["gr6.4xlarge"]), "eks-accelerator-image?"),
        (json!("AL2023_x86_64_NVIDIA"), json!(["inf2.xlarge"]), "eks-accelerator-image?"),
        (json!("AL2023_x86_64_NEURON"), json!(null), "eks-accelerator-image?"),
        (json!("BOTTLEROCKET_x86_64"), json!(["trn1.2xlarge"]), ""),
        (json!("AL2_x86_64_GPU"), json!(["inf1.xlarge", "p3.2xlarge"]), "eks-al2-end-of-life?"),
    ] {
        check(json!({"ami_type": image, "instance_types": types}), expected);
    }
}

#[test]
fn the_fix_keeps_the_system_and_brings_the_drivers() {
    for (image, machine, better) in [
        ("AL2023_x86_64_STANDARD", "g5g.xlarge", "AL2023_ARM_64_NVIDIA"),
        ("BOTTLEROCKET_ARM_64_FIPS", "m7i.large", "BOTTLEROCKET_x86_64_FIPS"),
        ("AL2023_x86_64_STANDARD", "trn1.2xlarge", "AL2023_x86_64_NEURON"),
    ] {
        let pool = pool(&json!({"ami_type": image, "instance_types": [machine]}));
        assert_eq!(pools::fixed(&pool, &pools::findings(&pool)[0])["spec"]["ami_type"], better);
    }
}

#[test]
fn instance_types_and_disks_have_limits() {
    for (count, expected) in
        [(20, ""), (21, "eks-instance-type-count?"), (40, "eks-instance-type-count?"), (41, "eks-instance-type-count")]
    {
        check(json!({"instance_types": Vec::from_iter((0..count).map(|size| format!("m7i.{size}xlarge")))}), expected);
    }
    for name in ["", "m7i", "m7i.", "7i.large", "m7i.large ", "m7i.large,m6i.large", "é.large"] {
        check(json!({"instance_types": [name]}), "eks-instance-type");
    }
    check(json!({"capacity_type": "SPOT", "instance_types": ["m7i.large", "m7i.large"]}), "eks-spot-diversity?");
    check(json!({"capacity_type": "SPOT", "instance_types": ["u-6tb1.112xlarge", "m7i-flex.large"]}), "");
    check(json!({"capacity_type": "SPOT", "instance_types": unknown()}), "");
    for (size, expected) in [(-1, "eks-disk-size"), (0, ""), (1, "eks-disk-size"), (20, "")] {
        check(json!({"disk_size": size}), expected);
    }
    check(json!({"disk_size": 10, "ami_type": "BOTTLEROCKET_x86_64"}), "");
}

#[test]
fn versions_and_releases_must_match_the_image() {
    for (image, version, release, expected) in [
        ("AL2023_x86_64_STANDARD", "", "", ""),
        ("AL2023_x86_64_STANDARD", "v1.35", "", "eks-version-format"),
        ("AL2023_x86_64_STANDARD", "latest", "", "eks-version-format"),
        ("AL2023_x86_64_STANDARD", "1.99", "1.99.0-20400101", ""),
        ("AL2023_x86_64_STANDARD", "", "1.35.2", "eks-release-version"),
        ("AL2023_x86_64_STANDARD", "", "1.34.0-18d04e52", "eks-release-version"),
        ("AL2_x86_64", "1.100", "", "eks-al2-version"),
        ("AL2_x86_64", "1.9", "", "eks-version-support? eks-al2-end-of-life?"),
        ("BOTTLEROCKET_x86_64", "1.35", "1.50.0-18d04e52", ""),
        ("WINDOWS_FULL_2022_x86_64", "1.35", "1.35-2026.03.04", ""),
        ("WINDOWS_FULL_2022_x86_64", "1.35", "1.34-2026.03.04", "eks-release-version"),
        ("WINDOWS_FULL_2022_x86_64", "1.35", "1.35.2-20260304", "eks-release-version"),
    ] {
        check(json!({"ami_type": image, "version": version, "release_version": release}), expected);
    }
    check(with_template(json!({"ami_type": "CUSTOM", "version": "1.35"})), "eks-custom-image-version");
    check(with_template(json!({"ami_type": "CUSTOM", "version": unknown()})), "");
}

#[test]
fn a_launch_template_takes_over_some_arguments() {
    for (spec, expected) in [
        (json!({"launch_template": {"version": "1"}}), "eks-launch-template-reference"),
        (json!({"launch_template": {"id": unknown(), "version": unknown()}}), ""),
        (json!({"launch_template": {"name": "nodes", "version": "$latest"}}), "eks-launch-template-reference"),
        (json!({"launch_template": {"name": "nodes", "version": ""}}), "text-length"),
        (json!({"disk_size": 0, "remote_access": {}, "capacity_type": "CAPACITY_BLOCK"}), ""),
        (json!({"disk_size": 10}), "eks-launch-template-conflict"),
        (json!({"disk_size": unknown()}), ""),
    ] {
        check(with_template(spec), expected);
    }
    check(json!({"ami_type": "CUSTOM"}), "eks-launch-template-required");
}

#[test]
fn names_and_ids_have_their_forms() {
    let access =
        |key: &str, group| json!({"remote_access": {"ec2_ssh_key": key, "source_security_group_ids": [group]}});
    for (spec, expected) in [
        (json!({"node_group_name": ""}), ""),
        (json!({"node_group_name": "ends_"}), ""),
        (json!({"node_group_name": null, "node_group_name_prefix": "a.b-"}), "eks-name"),
        (json!({"node_role_arn": "arn:aws-us-gov:iam::111122223333:role/teams/a+b/nodes@eks"}), ""),
        (json!({"node_role_arn": "arn:aws:iam::11112222333:role/nodes"}), "eks-role-arn"),
        (json!({"node_role_arn": "arn:aws:iam::111122223333:role/"}), "eks-role-arn"),
        (json!({"node_role_arn": ""}), "text-length"),
        (json!({"subnet_ids": ["subnet-0a1b2c3d", "subnet-0a1b2c3d"]}), ""),
        (json!({"subnet_ids": ["subnet-0a1b2c3d4"]}), "eks-resource-id"),
        (access(&"k".repeat(255), "sg-0a1b2c3d"), ""),
        (access(&"k".repeat(256), "sg-0a1b2c3d"), "eks-ssh-key"),
        (access("clé", "sg-0a1b2c3d"), "eks-ssh-key"),
        (access("ops", "bastion"), "eks-resource-id"),
        (json!({"remote_access": {"ec2_ssh_key": "ops", "source_security_group_ids": []}}), "eks-open-remote-access?"),
    ] {
        check(spec, expected);
    }
}

#[test]
fn labels_taints_and_tags_have_limits() {
    for (key, value, expected) in [
        ("eks.amazonaws.com/capacityType", "SPOT", "eks-reserved-label"),
        ("kubernetes.io/role", "worker", "eks-reserved-label"),
        ("topology.kubernetes.io/zone", "a", ""),
        ("pool.kubelet.kubernetes.io/a", "a", ""),
        ("node-restriction.kubernetes.io/a", "a", "eks-kubelet-label"),
        (&format!("example.com/{}", "k".repeat(63)), "a", ""),
        ("batch", "", "eks-empty-label"),
    ] {
        check(json!({"labels": {key: value}}), expected);
    }
    for (key, value, expected) in [
        (format!("a.io/{}", "k".repeat(58)), "v".repeat(63), ""),
        (format!("a.io/{}", "k".repeat(59)), String::new(), "text-format"),
        ("k".repeat(64), String::new(), "key-syntax"),
        ("k".into(), "v".repeat(64), "value-syntax"),
    ] {
        check(json!({"taint": [{"key": key, "value": value, "effect": "NO_EXECUTE"}]}), expected);
    }
    check(json!({"tags": {"é".repeat(128): "é".repeat(256)}}), "");
    // The example has one tag.
    for (count, expected) in [(49, ""), (50, "eks-tag-count")] {
        check(json!({"tags": Value::from_iter((0..count).map(|index| (format!("k{index}"), "")))}), expected);
    }
}

#[test]
fn edits_warn_only_of_what_terraform_will_do() {
    let taint = |value| json!({"taint": [{"key": "a", "value": value, "effect": "NO_EXECUTE"}]});
    let by_id = with_template(json!({"launch_template": {"id": "lt-0a1b", "version": "1"}}));
    for (from, to, expected) in [
        (with_template(json!({})), json!({"disk_size": null}), "eks-launch-template-removed?"),
        (with_template(json!({})), json!({"node_group_name": "new"}), ""),
        (with_template(json!({})), by_id, "eks-launch-template-respelt?"),
        (json!({}), with_template(json!({})), ""),
        (json!({}), json!({"scaling_config": {"desired_size": 1}}), ""),
        (json!({}), json!({"scaling_config": {"min_size": 2}}), "eks-raised-minimum?"),
        (json!({}), json!({"scaling_config": {"min_size": 2}, "disk_size": 80}), ""),
        (json!({}), json!({"scaling_config": {"min_size": 0, "max_size": 9}}), ""),
        (json!({"version": "1.34"}), json!({"version": "1.35"}), ""),
        (taint("x"), taint("y"), "eks-evicting-taint?"),
        (taint("x"), json!({}), ""),
    ] {
        let impact = impact::compare_pools(pools::read(&pool(&from)), pools::read(&pool(&to)), &CATALOG);
        assert_eq!(verdict(&impact.findings), expected, "{from} -> {to}");
    }
}

#[test]
fn a_default_written_out_is_no_change_only_where_it_held() {
    let windows = json!({"ami_type": "WINDOWS_CORE_2022_x86_64"});
    for (around, name, value, expected) in [
        (json!({}), "disk_size", json!(20), Action::None),
        (windows.clone(), "disk_size", json!(20), Action::Replace),
        (windows, "disk_size", json!(50), Action::None),
        (json!({}), "instance_types", json!(["t3.medium"]), Action::None),
        (json!({}), "update_config", json!({"max_unavailable": 1}), Action::None),
        (json!({}), "update_config", json!({"max_unavailable": 2}), Action::Update),
        (json!({}), "update_config", json!({"max_unavailable": 1, "update_strategy": "MINIMAL"}), Action::Update),
        (with_template(json!({})), "instance_types", json!(["t3.medium"]), Action::Replace),
        (with_template(json!({})), "ami_type", json!("AL2023_x86_64_STANDARD"), Action::Replace),
    ] {
        let [from, to] = [Value::Null, value].map(|value| {
            let mut spec = around.clone();
            spec[name] = value;
            pools::read(&pool(&spec))
        });
        assert_eq!(impact::compare_pools(from, to, &CATALOG).action, expected, "{name} in {around}");
    }
}

#[test]
fn machines_are_known_from_the_table_or_by_name() {
    let known = |architecture, vcpus, memory, gpus| Machine {
        architecture: Some(architecture),
        vcpus: Some(vcpus),
        memory_gib: Some(memory),
        gpus: Some(gpus),
    };
    assert_eq!(machines::lookup("m7g.large"), known(Arm, 2, 8.0, 0));
    assert_eq!(machines::lookup("g5.12xlarge"), known(X86, 48, 192.0, 4));
    assert_eq!(machines::lookup("g6f.large"), known(X86, 2, 8.0, 1));
    assert_eq!(machines::lookup("c12gn.large"), Machine { architecture: Some(Arm), ..Machine::default() });
    assert_eq!(machines::lookup("Standard_D4s_v5"), Machine::default());

    let catalog: Vec<_> = machines::catalog().collect();
    assert_eq!(catalog[0].0, "m7i.large");
    assert!(catalog.iter().all(|(name, machine)| machine.vcpus.is_some() && machines::lookup(name) == *machine));
}

#[test]
fn a_name_agrees_with_the_table() {
    assert!(machines::FAMILIES.len() > 150);
    for (family, sizes) in machines::FAMILIES.iter() {
        for (size, machine) in sizes {
            let text = format!("{family}.{size}");
            let name = machines::Name::parse(&text).unwrap();
            assert!(name.architecture().is_none_or(|named| Some(named) == machine.architecture), "{text}");
            assert_eq!(name.has_gpus(), machine.gpus != Some(0), "{text}");
        }
    }
}
