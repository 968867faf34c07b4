//! An impact says when an apply may leave fewer nodes.

use serde_json::{Value, json};

use super::WEB;
use crate::support::server::Server;

fn impact(from: Value, patch: Value) -> Value {
    let server = Server::start();
    server.put_eks("prod", "web", from).expect(201);
    server.patch(WEB, &patch).expect(200)["impact"].take()
}

fn rules(impact: &Value) -> Vec<&str> {
    impact["findings"].as_array().unwrap().iter().map(|finding| finding["rule"].as_str().unwrap()).collect()
}

#[test]
fn an_update_may_set_the_size_back_unless_the_autoscaler_owns_it() {
    let label = json!({"spec": {"labels": {"tier": "web"}}});
    let managed = impact(json!({"autoscaler_owns_size": false}), label.clone());
    assert!(managed["may_shrink"] == true && rules(&managed) == ["size-set-back"], "{managed}");

    let at_most =
        json!({"autoscaler_owns_size": false, "spec": {"scaling_config": {"desired_size": 4, "max_size": 4}}});
    for from in [json!({"autoscaler_owns_size": true}), at_most] {
        let impact = impact(from, label.clone());
        assert!(impact["may_shrink"] == false && rules(&impact).is_empty(), "{impact}");
    }
}

#[test]
fn taking_the_size_back_or_lowering_it_shrinks() {
    let taken = impact(json!({"autoscaler_owns_size": true}), json!({"autoscaler_owns_size": false}));
    assert_eq!(
        json!([taken["action"], taken["may_shrink"], taken["changes"][0]["unsure"]]),
        json!(["update", true, true])
    );
    let emptied = json!({"spec": {"scaling_config": {"min_size": 0, "desired_size": 0}}});
    assert_eq!(impact(json!({"autoscaler_owns_size": false}), emptied)["may_shrink"], true);
}

#[test]
fn a_replacement_lists_the_values_that_were_only_kept() {
    let server = Server::start();
    server
        .put_eks(
            "prod",
            "web",
            json!({"spec": {"instance_types": ["m6i.large"], "scaling_config": {"desired_size": 5, "max_size": 20}}}),
        )
        .expect(201);
    server.patch(WEB, &json!({"spec": {"instance_types": null, "scaling_config": {"desired_size": 2}}})).expect(200);
    let impact = server.patch(WEB, &json!({"spec": {"disk_size": 99}})).expect(200)["impact"].take();
    let change = |pointer: &str| {
        impact["changes"].as_array().unwrap().iter().find(|change| change["pointer"] == pointer).unwrap()
    };
    let (types, size) = (change("/spec/instance_types"), change("/spec/scaling_config/desired_size"));
    assert!(types["from"] == json!(["m6i.large"]) && types["note"].as_str().unwrap().contains("t3.medium"), "{types}");
    assert_eq!([&size["from"], &size["to"]], [5, 2]);
    assert!(size["note"].as_str().unwrap().contains("starts with 2 nodes"));
}

#[test]
fn a_regional_gke_pool_starts_again_with_its_count_for_each_zone() {
    let pool =
        |name: &str| crate::support::pools::example("google_container_node_pool", &json!({"spec": {"name": name}}));
    let impact = Server::start().post("/v1/impact", &json!({"from": pool("a"), "to": pool("b")})).expect(200);
    assert!(impact["changes"][1]["note"].as_str().is_some_and(|note| note.contains("1 in each zone")), "{impact}");
}
