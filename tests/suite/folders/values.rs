use super::{ARM, found, found_in, group, unchecked};
use crate::support::folders::lint;

const NONE: [&str; 0] = [];

#[test]
fn a_finding_is_on_the_line_that_gives_the_value() {
    let main = "variable \"pools\" {\n  type = map(object({ types = optional(list(string), [\"m7i.large\"]) }))\n}\n"
        .to_owned()
        + &group("web", "for_each = var.pools\ninstance_types = each.value.types");
    let values = "pools = {\n  a = {}\n  b = {\n    types = [\"m7g.large\"]\n  }\n}\n";
    let expected = [r#"error eks-ami-architecture terraform.tfvars:4 aws_eks_node_group.web["b"]"#];
    assert_eq!(found(&[("main.tf", &main), ("terraform.tfvars", values)]), expected);
    let as_saved = format!("\u{feff}{}", values.replace('\n', "\r\n"));
    assert_eq!(found(&[("main.tf", &main), ("terraform.tfvars", &as_saved)]), expected);
}

#[test]
fn a_default_gives_a_warning_that_names_it() {
    let main =
        "variable \"type\" {\n  default = \"m7g.large\"\n}\n".to_owned() + &group("web", "instance_types = [var.type]");
    assert_eq!(found_in(&main), ["warning eks-ami-architecture main.tf:2 aws_eks_node_group.web"]);
    assert!(lint(&[("main.tf", &main)]).findings[0].finding.message.contains("var.type"));
    // A fault that holds whatever the variable is stays an error.
    assert!(
        found_in(&main.replace("[var.type]", "[var.type]\ncapacity_type = \"CHEAP\""))
            .iter()
            .any(|one| one.starts_with("error"))
    );
}

#[test]
fn a_resource_with_no_copy_has_no_finding() {
    for none in ["count = 0", "for_each = {}", "count = length([])", "lifecycle {\n enabled = 1 > 2\n}"] {
        assert_eq!(found_in(&group("web", &format!("{ARM}\n{none}"))), NONE, "{none}");
    }
    assert_eq!(found_in(&group("web", &format!("{ARM}\nlifecycle {{\n enabled = true\n}}"))).len(), 1);
}

#[test]
fn each_block_that_a_dynamic_yields_is_checked() {
    let taints = "dynamic \"taint\" {\n for_each = {\n a = \"NO_SCHEDULE\"\n b = \"NoSchedule\"\n }\n iterator = it\n \
                  content {\n key = it.key\n effect = it.value\n }\n}";
    let findings = lint(&[("main.tf", &group("web", taints))]).findings;
    let places: Vec<_> =
        findings.iter().map(|one| (one.finding.is_error(), one.finding.pointer.as_str(), one.line)).collect();
    assert_eq!(places, [(true, "/spec/taint/1/effect", Some(5))]);
}

#[test]
fn a_sibling_s_argument_is_known_and_what_the_cloud_fills_in_is_not() {
    let other = "resource \"aws_launch_template\" \"it\" {\n  instance_type = \"m7g.large\"\n}\n";
    let reading = |attribute: &str| {
        other.to_owned() + &group("web", &format!("instance_types = [aws_launch_template.it.{attribute}]"))
    };
    assert_eq!(found_in(&reading("id")), NONE);
    assert!(unchecked(&[("main.tf", &reading("id"))])[0].contains("instance_types"));
    let siblings = group("a", &format!("{ARM}\n")).replace("x86_64", "ARM_64")
        + &group("b", "instance_types = aws_eks_node_group.a.instance_types");
    assert!(found_in(&siblings)[0].ends_with("aws_eks_node_group.b"));
}

#[test]
fn valid_terraform_gets_no_error() {
    let preambles = [
        "variable \"a\" {\n type = list\n default = []\n}\nvariable \"b\" {\n type = map\n default = {}\n}\n",
        "locals {\n a = convert([\"x\"], set(string))\n b = provider::aws::arn_parse(\"x\")\n}\n",
        &(0..300).map(|number| format!("resource \"aws_sqs_queue\" \"q{number}\" {{}}\n")).collect::<String>(),
    ];
    for preamble in preambles {
        let linted = lint(&[("main.tf", &(preamble.to_owned() + &group("web", "")))]);
        assert_eq!((linted.findings.len(), linted.findings_truncated, linted.pool_count), (0, false, 1), "{preamble}");
    }
    for arguments in [
        r#"labels = { a = file("x"), b = nonsensitive(var.x) }"#,
        "provisioner \"local-exec\" {\n command = \"true\"\n}",
    ] {
        assert!(found_in(&group("web", arguments)).iter().all(|one| one.starts_with("warning")), "{arguments}");
    }
}

#[test]
fn an_override_file_wins() {
    let mended = "resource \"aws_eks_node_group\" \"web\" {\n  instance_types = [\"m7i.large\"]\n}\n";
    assert_eq!(found(&[("main.tf", &group("web", ARM)), ("a_override.tf", mended)]), NONE);
    assert_eq!(
        found(&[("main.tf", &group("web", "")), ("override.tf", &mended.replace("m7i", "m7g"))]),
        ["error eks-ami-architecture override.tf:2 aws_eks_node_group.web"]
    );
}

#[test]
fn a_sensitive_value_is_never_shown() {
    for flag in ["sensitive", "ephemeral"] {
        let main =
            format!("variable \"key\" {{\n  {flag} = true\n}}\n{}", group("web", "capacity_type = upper(var.key)"));
        let linted = lint(&[("main.tf", &main), ("terraform.tfvars", "key = \"hunter2\"\n")]);
        let shown = serde_json::json!([linted.findings, linted.unchecked]).to_string().to_lowercase();
        assert!(shown.contains("capacity_type") && !shown.contains("hunter2"), "{shown}");
    }
}

#[test]
fn the_pools_inside_a_cluster_are_checked() {
    let gke = "resource \"google_container_cluster\" \"main\" {\n name = \"main\"\n node_pool {\n name = \"good\"\n }\n \
               node_pool {\n name = \"Not_Good\"\n }\n}\n";
    let findings = found_in(gke);
    assert!(
        findings.len() == 1 && findings[0].ends_with("main.tf:7 google_container_cluster.main.node_pool[1]"),
        "{findings:?}"
    );
}

#[test]
fn a_waiver_holds_only_for_what_follows_it() {
    let waiver = "# poolsmith:waive eks-ami-architecture our own image\n";
    let severities = |main: String| {
        found_in(&main).iter().map(|one| one[..one.find(" main").unwrap()].to_owned()).collect::<Vec<_>>()
    };
    let (waived, refused) = ("warning eks-ami-architecture", "error eks-ami-architecture");
    assert_eq!(severities(format!("{waiver}{}{}", group("a", ARM), group("b", ARM))), [waived, refused]);
    assert_eq!(severities(group("a", &format!("{waiver}{ARM}"))), [waived]);
    assert_eq!(severities(group("a", &format!("{waiver}disk_size = 20\n{ARM}"))), [refused]);
    assert_eq!(severities(format!("# poolsmith:waive eks-ami\n{}", group("a", ARM))), ["warning waiver", refused]);
}

#[test]
fn what_is_left_out_is_listed() {
    let switched_off = "variable \"on\" {\n default = false\n}\n".to_owned() + &group("web", "count = var.on ? 1 : 0");
    assert!(unchecked(&[("main.tf", &switched_off)])[0].contains("no copy while the variables keep their defaults"));
    assert_eq!(unchecked(&[("main.tf", &switched_off), ("terraform.tfvars", "on = false")]), NONE);

    let cluster =
        |rest: &str| format!("resource \"google_container_cluster\" \"main\" {{\n node_config {{}}\n {rest}\n}}\n");
    assert!(unchecked(&[("main.tf", &cluster(""))])[0].starts_with("google_container_cluster.main: "));
    assert_eq!(unchecked(&[("main.tf", &cluster("remove_default_node_pool = true"))]), NONE);
}

#[test]
fn a_value_of_the_wrong_type_is_reported_where_it_is_given() {
    let main = "variable \"pools\" {\n type = map(number)\n}\n".to_owned() + &group("web", "for_each = var.pools");
    assert_eq!(
        found(&[("main.tf", &main), ("terraform.tfvars", "\npools = { a = \"two\" }")]),
        ["error expression-fails terraform.tfvars:2 "]
    );
    let listed = lint(&[("main.tf", &group("web", "for_each = [\"a\"]"))]);
    assert_eq!(listed.findings[0].finding.pointer.as_str(), "/terraform/for_each");
}
