//! Reviews of plans that no mock here can make, and the route. `real::review` has plans that the tools made.

use poolsmith::CATALOG;
use poolsmith::base::Source;
use poolsmith::terraform::review::{Options, review};
use serde_json::{Value, json};

use crate::support::server::Server;

pub const PLAN: &str = include_str!("../fixtures/review/plan.json");

/// A plan of one resource, whose values after are those before with a merge patch.
fn reviewed(kind: &str, actions: &[&str], before: &Value, patch: &Value) -> Value {
    let mut after = before.clone();
    json_patch::merge(&mut after, patch);
    let provider = format!("registry.terraform.io/hashicorp/{}", kind.split('_').next().unwrap());
    let change = json!({"actions": actions, "before": before, "after": after, "after_unknown": {}});
    let plan = json!({"format_version": "1.2", "terraform_version": "1.15.5", "resource_changes": [
        {"address": format!("{kind}.it"), "mode": "managed", "type": kind, "name": "it", "provider_name": provider, "change": change}
    ]});
    let options = Options { waive: &[], guardrails: &Default::default(), is_command: false, catalog: &CATALOG };
    json!(review(&Source::new("plan.json", plan.to_string()), &options).unwrap())
}

const AKS: &str = "azurerm_kubernetes_cluster_node_pool";

fn aks_pool() -> Value {
    json!({"name": "batch", "vm_size": "Standard_D4s_v5", "auto_scaling_enabled": true, "min_count": 1, "max_count": 3,
        "temporary_name_for_rotation": "batchtmp", "upgrade_settings": [{"max_surge": "10%"}]})
}

fn aks() -> Value {
    let mut pool = aks_pool();
    pool["kubernetes_cluster_id"] = CATALOG.kind(AKS).unwrap().example()["spec"]["kubernetes_cluster_id"].take();
    pool
}

#[test]
fn an_update_that_deletes_an_aks_pool_is_destructive() {
    let review = reviewed(AKS, &["update"], &aks(), &json!({"vm_size": "Standard_D8s_v5"}));
    assert_eq!(
        json!([review["valid"], review["destructive"], review["pools"][0]["action"]]),
        json!([true, true, "update"])
    );
    assert_eq!(reviewed(AKS, &["update"], &aks(), &json!({"max_count": 5}))["destructive"], false);

    let unnamed =
        reviewed(AKS, &["update"], &aks(), &json!({"vm_size": "Standard_D8s_v5", "temporary_name_for_rotation": null}));
    assert_eq!(unnamed["valid"], false, "an edit rule sees before and after");
}

#[test]
fn a_pool_that_the_plan_leaves_alone_gets_only_warnings() {
    let mut faulty = aks();
    faulty["min_count"] = json!(9);
    let review = reviewed(AKS, &["no-op"], &faulty, &json!({}));
    assert_eq!(json!([review["valid"], review["findings"][0]["rule"]]), json!([true, "aks-autoscale-bounds"]));
    assert_eq!(reviewed(AKS, &["update"], &aks(), &json!({"min_count": 9}))["valid"], false);
    assert_eq!(reviewed(AKS, &["update"], &faulty, &json!({"min_count": 1}))["findings"], json!([]));
}

#[test]
fn the_pool_inside_a_cluster_is_reviewed() {
    let mut after = aks_pool();
    after["min_count"] = json!(9);
    let cluster = json!({"name": "main", "kube_config_raw": "hunter2", "default_node_pool": [aks_pool()]});
    let review = reviewed("azurerm_kubernetes_cluster", &["update"], &cluster, &json!({"default_node_pool": [after]}));
    let found = &review["findings"][0];
    assert_eq!(
        [&found["address"], &found["rule"]],
        ["azurerm_kubernetes_cluster.it.default_node_pool", "aks-autoscale-bounds"]
    );
    assert!(!review.to_string().contains("hunter2"));
}

#[test]
fn an_action_that_is_not_known_counts_as_the_worst() {
    assert_eq!(reviewed(AKS, &["transmute"], &aks(), &json!({}))["destructive"], true);
}

#[test]
fn a_reader_can_have_a_plan_reviewed() {
    let server = Server::start();
    let reader = server.client(json!({"name": "reader", "role": "reader"}));
    let post = |query: &str, body: &str| reader.send("POST", &format!("/v1/review{query}"), &[], body.as_bytes());
    let review = post("", PLAN).expect(200);
    assert_eq!([&review["valid"], &review["destructive"]], [false, true]);
    assert!(!review.to_string().contains("hunter2"));
    assert_eq!(post("", &format!("\u{feff}{}", PLAN.replace('\n', "\r\n"))).expect(200), review);
    assert_eq!(post("?waive=eks-scaling-bounds", PLAN).expect(200)["valid"], true);
    post("?waive=no-such-rule", PLAN).expect(400);
    for broken in
        ["", "[]", "{}", &PLAN[..PLAN.len() / 2], r#"{"format_version": "1.2", "resource_changes": "hunter2"}"#]
    {
        assert!(!post("", broken).expect(400).to_string().contains("hunter2"));
    }
}

#[test]
fn drift_hides_what_only_the_planned_change_marks_as_sensitive() {
    let mut plan: Value = serde_json::from_str(PLAN).unwrap();
    plan["resource_drift"][0]["change"]["after"]["labels"]["by-hand"] = "hunter2".into();
    let address = plan["resource_drift"][0]["address"].clone();
    let planned =
        plan["resource_changes"].as_array_mut().unwrap().iter_mut().find(|one| one["address"] == address).unwrap();
    planned["change"]["after_sensitive"]["labels"] = json!({"by-hand": true});
    let options = Options { waive: &[], guardrails: &Default::default(), is_command: false, catalog: &CATALOG };
    let drift = json!(review(&Source::new("plan.json", plan.to_string()), &options).unwrap().drift).to_string();
    assert!(drift.contains("by-hand") && !drift.contains("hunter2"), "{drift}");
}
