//! Reviews of plans that OpenTofu and Terraform really made.

use std::collections::BTreeMap;
use std::fs;

use poolsmith::CATALOG;
use poolsmith::base::Source;
use poolsmith::terraform::review::{Options, review};
use serde_json::{Value, json};

use crate::import::moto::Moto;
use crate::support::terraform::{Folder, Tool};

const MAIN: &str = include_str!("../../fixtures/review/main.tf");
const POOL: &str = include_str!("../../fixtures/review/pool/main.tf");

fn group(name: &str, arguments: &str) -> String {
    format!(
        r#"resource "aws_eks_node_group" "{name}" {{
          cluster_name    = "demo"
          node_group_name = "{name}"
          node_role_arn   = "arn:aws:iam::123456789012:role/node"
          subnet_ids      = ["subnet-0a1b2c3d4e5f60001"]
          scaling_config {{
            min_size     = 1
            desired_size = 1
            max_size     = 2
          }}
          {arguments}
        }}
        "#
    )
}

/// As if the cloud had had other values when Terraform last looked.
fn misremember(folder: &Folder, module: &str, pointer: &str, value: Value) {
    let mut state: Value = serde_json::from_slice(&fs::read(folder.path().join("terraform.tfstate")).unwrap()).unwrap();
    let resource = state["resources"].as_array_mut().unwrap().iter_mut().find(|one| one["module"] == module).unwrap();
    *resource["instances"][0]["attributes"].pointer_mut(pointer).unwrap() = value;
    folder.write("terraform.tfstate", state);
}

fn reviews_each_action(tool: Tool) {
    let moto = Moto::start();
    let mut folder = moto.folder(tool);
    let beside = group("released", "") + &group("outage", r#"capacity_type = "ON_DEMAND""#);
    folder.set_env("TF_VAR_stage", "1").write("main.tf", MAIN).write("pool/main.tf", POOL).write("beside.tf", beside);
    folder.init().apply();
    misremember(&folder, r#"module.pool["api"]"#, "/scaling_config/0/min_size", json!(0));
    misremember(&folder, r#"module.pool["still"]"#, "/scaling_config/0/max_size", json!(3));
    let removed = "removed {\n from = aws_eks_node_group.released\n lifecycle {\n destroy = false\n }\n}\n";
    folder.set_env("TF_VAR_stage", "2").write("beside.tf", group("outage", r#"capacity_type = "SPOT""#) + removed);
    let plan = folder.plan(&[]).unwrap().0.to_string();

    let options = Options { waive: &[], guardrails: &Default::default(), is_command: true, catalog: &CATALOG };
    let review = json!(review(&Source::new("plan.json", &plan), &options).unwrap());
    let short = |address: &Value| {
        address
            .as_str()
            .unwrap()
            .split(['"', '.'])
            .find(|part| !part.contains(['_', '[']) && *part != "module")
            .unwrap()
            .to_owned()
    };
    let by_pool = |list: &str, show: &dyn Fn(&Value) -> Value| {
        json!(
            review[list]
                .as_array()
                .unwrap()
                .iter()
                .map(|one| (short(&one["address"]), show(one)))
                .collect::<BTreeMap<_, _>>()
        )
    };
    let effects = by_pool("pools", &|pool| {
        json!([pool["action"], pool["destructive"], pool["nodes_cycled"], pool["creates_first"]])
    });
    let expected = json!({
        "still": ["none", false, false, false],
        "new": ["create", false, false, false],
        "api": ["update", false, false, false],
        "secret": ["update", false, false, false],
        "rolled": ["update", false, true, false],
        "web": ["replace", true, false, true],
        "outage": ["replace", true, false, false],
        "old": ["destroy", true, false, false],
        "released": ["forget", false, false, false],
    });
    assert_eq!(effects, expected);
    let changed = by_pool("pools", &|pool| {
        pool["changes"].as_array().unwrap().iter().map(|change| change["pointer"].clone()).collect()
    });
    // What the provider fills in anew is left out, but release_version may have been set.
    assert_eq!(changed["web"], json!(["/spec/disk_size", "/spec/release_version"]));
    assert_eq!(changed["outage"], json!(["/spec/capacity_type"]));

    let errors = review["findings"].as_array().unwrap().iter().filter(|finding| finding["severity"] == "error");
    let errors: std::collections::BTreeSet<_> =
        errors.map(|error| format!("{} {}", short(&error["address"]), error["rule"])).collect();
    assert_eq!(json!(errors), json!([r#"api "eks-scaling-bounds""#]));
    assert_eq!(by_pool("drift", &|drift| drift["undone"].clone()), json!({"api": true, "still": false}));
    let reasons = by_pool("unchecked", &|one| one["reason"].clone());
    assert!(
        ["new", "secret"].iter().all(|pool| reasons[pool].as_str().is_some_and(|it| it.contains("labels"))),
        "{reasons}"
    );
    for hidden in ["hunter2", "another-resource"] {
        assert!(plan.contains(hidden) && !review.to_string().contains(hidden), "{hidden}");
    }
}

#[test]
#[ignore = "needs OpenTofu and moto"]
fn a_plan_of_opentofu_is_reviewed() {
    reviews_each_action(Tool::Tofu);
}

#[test]
#[ignore = "needs Terraform and moto"]
fn a_plan_of_terraform_is_reviewed() {
    reviews_each_action(Tool::Terraform);
}
