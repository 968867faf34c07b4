//! Terraform's JSON syntax, in all its shapes.

use poolsmith::base::expr::wrap;
use poolsmith::model::Layout;
use serde_json::{Value, json};

use super::{CDK, errors, lines, read};

#[test]
fn the_output_of_cdk_is_read() {
    let imported = read(CDK);
    assert_eq!((errors(&imported), imported.layout), (vec![], Some(Layout::Fragment)));
    let pool = &imported.pools[0];
    let role = wrap(r#""uses-${aws_iam_role.nodes.name}""#);
    assert_eq!(pool.spec["tags"], json!({"//": "a real key", "role": role, "home": "${HOME}"}));
    let terraform = json!({
        "depends_on": ["aws_iam_role.nodes"],
        "lifecycle": {"ignore_changes": ["tags[\"a\"]"]},
        "import_id": "demo:general",
        "moved_from": ["aws_eks_node_group.old"],
    });
    assert_eq!((json!(pool.terraform), pool.autoscaler_owns_size), (terraform, true));
    let variable = json!({"type": "list(string)", "default": ["${a} $${b}"], "description": "Not a ${template}"});
    assert_eq!(json!(imported.variables), json!({"subnet_ids": variable}));
    assert_eq!(json!(imported.providers), json!({"aws": {"version": "6.25.0", "config": {"region": "eu-west-1"}}}));
    assert_eq!(lines(&imported, "import-left-behind"), [5, 22, 25]);
}

#[test]
fn each_level_may_be_an_array() {
    let expected = read(CDK).pools.remove(0).spec;
    let cdk: Value = serde_json::from_str(CDK).unwrap();
    for levels in 0..32 {
        let wrapped = |level: u32, value: Value| if levels >> level & 1 == 1 { json!([value]) } else { value };
        let mut body = cdk["resource"]["aws_eks_node_group"]["general"].clone();
        body["scaling_config"] = wrapped(0, body["scaling_config"].take());
        body["taint"] = wrapped(0, body["taint"][0].take());
        let by_name = wrapped(2, json!({"general": wrapped(1, body)}));
        let file = wrapped(4, json!({"resource": wrapped(3, json!({"aws_eks_node_group": by_name}))}));
        assert_eq!(read(file.to_string()).pools[0].spec, expected, "{file}");
    }
}

fn with(more: &str) -> poolsmith::terraform::Imported {
    read(CDK.replace(r#""cluster_name": "demo","#, &format!(r#""cluster_name": "demo", {more},"#)))
}

#[test]
fn null_and_empty_blocks_mean_what_they_mean_to_terraform() {
    for (given, expected) in [("null", None), ("[]", None), ("{}", Some(json!({}))), ("[null]", Some(json!({})))] {
        assert_eq!(with(&format!(r#""remote_access": {given}"#)).pools[0].spec.get("remote_access"), expected.as_ref());
    }
    assert!(read(r#"{"resource": {"aws_eks_node_group": {"a": null}}}"#).pools.is_empty());
}

#[test]
fn a_repeated_key_adds_a_block_but_not_an_argument() {
    let imported = with(r#""taint": {"key": "first", "effect": "NO_EXECUTE"}"#);
    assert_eq!((errors(&imported), &imported.pools[0].spec["taint"][1]["key"]), (vec![], &json!("dedicated")));
    assert_eq!(lines(&with(r#""node_group_name": "other""#), "duplicate-key"), [14]);
}

#[test]
fn keys_are_templates_too() {
    let labels = |given: &str| with(&format!(r#""labels": {given}"#)).pools[0].spec["labels"].clone();
    assert_eq!(labels(r#"{"$${k}": "%%{v}"}"#), json!({"${k}": "%{v}"}));
    assert_eq!(labels(r#"{"${var.k}": "v"}"#), wrap(r#"{ (var.k) = "v" }"#));
}

#[test]
fn findings_are_at_the_line_of_the_argument() {
    assert_eq!(lines(&read(CDK.replace("NO_SCHEDULE", "NEVER")), "allowed-value"), [19]);
    for part in [r#""version": "${""#, r#""remote_access": "${var.m}""#, r#""labels": {"a": "1", "a": "2"}"#] {
        assert_eq!(lines(&with(part), "import-not-carried"), [11], "{part}");
    }
}
