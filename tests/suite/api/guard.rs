//! No write destroys a running pool by accident.

use serde_json::{Value, json};

use super::{STACK, WEB};
use crate::support::pools;
use crate::support::server::{Reply, Server, eks};

fn running(patch: Value) -> Server {
    let server = Server::start();
    server.put_eks("prod", "web", patch).expect(201);
    server.apply("prod");
    server
}

fn edit(server: &Server, query: &str, spec: Value) -> Reply {
    server.patch(&format!("{WEB}?{query}"), &json!({"spec": spec}))
}

#[test]
fn every_path_that_writes_is_guarded() {
    let server = Server::start();
    server.put(STACK, &json!({"providers": {"aws": {"config": {"region": "eu-west-1"}}}})).expect(201);
    server.put_eks("prod", "web", json!({"spec": {"disk_size": 80}})).expect(201);
    server.put_eks("prod", "web", json!({})).expect(200);
    server.apply("prod");

    let bigger = json!({"spec": {"disk_size": 99}});
    let writes = [
        ("PUT", WEB.to_owned(), eks("web", bigger.clone())),
        ("PATCH", WEB.to_owned(), bigger.clone()),
        ("DELETE", WEB.to_owned(), Value::Null),
        ("POST", format!("{WEB}/rollback"), json!({"revision": 2})),
        ("POST", format!("{STACK}/batch"), json!({"put": [eks("web", bigger)]})),
        ("POST", format!("{STACK}/batch"), json!({"delete": ["web"]})),
        ("PATCH", WEB.to_owned(), json!({"terraform": {"count": 0}})),
        ("PATCH", STACK.to_owned(), json!({"providers": {"aws": {"config": {"region": "us-west-2"}}}})),
        ("PATCH", STACK.to_owned(), json!({"layout": "module"})),
        ("PUT", STACK.to_owned(), json!({"protected": false})),
    ];
    for (method, path, body) in writes {
        let write = |query: &str| server.json(method, &format!("{path}?{query}"), &body);
        assert_eq!(write("").expect(409)["impact"]["destructive"], true, "{method} {path}");
        write("allow_destroy=api").expect(409);
        write("allow_destroy=api,web&dry_run=true").expect(200);
    }
    assert_eq!(server.get(STACK).expect(200)["revision"], 3);
}

#[test]
fn protection_is_off_while_nothing_runs_unless_it_is_set() {
    let server = Server::start();
    server.put_eks("prod", "web", json!({})).expect(201);
    assert_eq!(edit(&server, "", json!({"disk_size": 60})).expect(200)["impact"]["action"], "replace");
    server.patch(STACK, &json!({"protected": true})).expect(200);
    edit(&server, "", json!({"disk_size": 70})).expect(409);
    server.patch(STACK, &json!({"protected": false})).expect(200);
    server.apply("prod");
    edit(&server, "", json!({"disk_size": 70})).expect(200);
}

#[test]
fn once_allowed_only_new_destruction_is_stopped() {
    let server = running(json!({}));
    edit(&server, "allow_destroy=true", json!({"disk_size": 80})).expect(200);
    assert_eq!(edit(&server, "", json!({"tags": {"a": "b"}})).expect(200)["impact"]["action"], "replace");
    server.put_eks("prod", "api", json!({})).expect(201);
    edit(&server, "", json!({"capacity_type": "SPOT"})).expect(409);
    server.delete(WEB).expect(409);
    assert_eq!(edit(&server, "", json!({"disk_size": 50})).expect(200)["impact"]["action"], "update");
}

#[test]
fn leave_to_destroy_some_copies_is_no_leave_for_the_rest() {
    let server = running(json!({"spec": {"node_group_name": null}, "terraform": {"count": 4}}));
    let count = |query: &str, count| server.patch(&format!("{WEB}?{query}"), &json!({"terraform": {"count": count}}));
    count("allow_destroy=web", 2).expect(200);
    server.delete(WEB).expect(409);
    count("", 1).expect(409);
    count("", 3).expect(200);
}

#[test]
fn leave_for_one_change_behind_an_expression_is_none_for_the_next() {
    let server = running(json!({"spec": {"node_group_name": null}, "terraform": {"count": {"$expr": "var.copies"}}}));
    let default = |query: &str, value| {
        server.patch(&format!("{STACK}?{query}"), &json!({"variables": {"copies": {"default": value}}}))
    };
    default("allow_destroy=web", 4).expect(200);
    default("", 0).expect(409);
    edit(&server, "", json!({"tags": {"a": "b"}})).expect(200);
}

#[test]
fn an_attribute_that_the_provider_derives_carries_changes_too() {
    let server = running(json!({}));
    server
        .put_eks("prod", "api", json!({"spec": {"node_group_name": {"$expr": "aws_eks_node_group.web.tags_all.team"}}}))
        .expect(201);
    server.apply("prod");
    edit(&server, "", json!({"labels": {"a": "b"}})).expect(200);
    edit(&server, "", json!({"tags": {"team": "data"}})).expect(409);
}

#[test]
fn a_pool_newer_than_the_report_runs_once_it_is_fetched() {
    let server = running(json!({}));
    server.put_eks("prod", "api", json!({})).expect(201);
    assert_eq!(
        server.put_eks("prod", "api", json!({"spec": {"disk_size": 80}})).expect(200)["impact"]["action"],
        "create"
    );
    server.fetch("prod");
    server.put_eks("prod", "api", json!({"spec": {"disk_size": 90}})).expect(409);
}

#[test]
fn a_computed_value_that_is_left_out_stays() {
    for applies_each_step in [false, true] {
        let server = running(json!({"spec": {"capacity_type": "SPOT"}}));
        assert_eq!(edit(&server, "", json!({"capacity_type": null})).expect(200)["impact"]["action"], "none");
        if applies_each_step {
            server.apply("prod");
        }
        let change = &edit(&server, "", json!({"capacity_type": "ON_DEMAND"})).expect(409)["impact"]["changes"][0];
        assert_eq!((&change["from"], &change["to"]), (&json!("SPOT"), &json!("ON_DEMAND")));
        assert_eq!(edit(&server, "", json!({"capacity_type": "SPOT"})).expect(200)["impact"]["action"], "none");
    }
}

#[test]
fn a_computed_value_stays_where_nothing_is_reported_too() {
    let server = Server::start();
    server.put_eks("prod", "web", json!({"spec": {"capacity_type": "SPOT"}})).expect(201);
    edit(&server, "", json!({"capacity_type": null})).expect(200);
    let replica = Server::on(server.database.clone());
    assert_eq!(edit(&replica, "", json!({"capacity_type": "ON_DEMAND"})).expect(200)["impact"]["action"], "replace");
}

#[test]
fn what_was_ignored_counts_once_it_no_longer_is() {
    let server = running(json!({"terraform": {"lifecycle": {"ignore_changes": ["disk_size"]}}}));
    assert_eq!(edit(&server, "", json!({"disk_size": 80})).expect(200)["impact"]["action"], "none");
    server.apply("prod");
    server.patch(WEB, &json!({"terraform": null})).expect(409);
}

#[test]
fn a_variable_s_default_can_replace_a_pool() {
    let server = Server::start();
    let default = |value| server.put(STACK, &json!({"variables": {"disk": {"default": value}}}));
    default(50).expect(201);
    server.put_eks("prod", "web", json!({"spec": {"disk_size": {"$expr": "var.disk"}}})).expect(201);
    server.apply("prod");
    let change = &default(80).expect(409)["impact"]["changes"][0];
    assert_eq!((&change["pointer"], &change["unsure"]), (&json!("/spec/disk_size"), &json!(true)));
}

#[test]
fn a_reference_to_a_sibling_carries_its_changes() {
    let server = running(json!({}));
    let follower = json!({"spec": {"disk_size": {"$expr": "aws_eks_node_group.web.scaling_config[0].max_size * 10"}}});
    server.put_eks("prod", "api", follower).expect(201);
    server.apply("prod");
    edit(&server, "", json!({"tags": {"a": "b"}})).expect(200);
    let refusal = edit(&server, "", json!({"scaling_config": {"max_size": 6}})).expect(409);
    assert!(refusal["detail"].as_str().unwrap().contains("allow_destroy=api"));
    let allowed =
        edit(&server, "dry_run=true&allow_destroy=api", json!({"scaling_config": {"max_size": 6}})).expect(200);
    assert_eq!((&allowed["impact"]["action"], &allowed["impact"]["destructive"]), (&json!("update"), &json!(true)));
    for query in ["allow_destroy=true", "keep=true"] {
        assert!(server.delete(&format!("{WEB}?{query}")).expect(409)["detail"].as_str().unwrap().contains("refers to"));
    }
}

#[test]
fn rules_on_the_edit_refuse_it() {
    let server = running(json!({"terraform": {"lifecycle": {"prevent_destroy": true}}}));
    assert_eq!(edit(&server, "allow_destroy=true", json!({"disk_size": 80})).refusals(), ["prevent-destroy"]);

    let aks = |spec| pools::example("azurerm_kubernetes_cluster_node_pool", &json!({"spec": spec}));
    let path = "/v1/stacks/prod/pools/aks";
    server.put(path, &aks(json!({"temporary_name_for_rotation": null, "max_pods": 50}))).expect(201);
    server.fetch("prod");
    server.put(path, &aks(json!({"temporary_name_for_rotation": null, "max_pods": 99}))).expect(422);
    let impact =
        &server.put(path, &aks(json!({"temporary_name_for_rotation": "spare", "max_pods": 99}))).expect(409)["impact"];
    assert_eq!((&impact["action"], &impact["destructive"]), (&json!("update"), &json!(true)));
}

#[test]
fn a_data_source_is_never_destructive() {
    let server = Server::start();
    server.put(WEB, &pools::example("tencentcloud_kubernetes_cluster_instances", &json!({}))).expect(201);
    server.apply("prod");
    edit(&server, "", json!({"cluster_id": "cls-00000000"})).expect(200);
    server.delete(WEB).expect(200);
}

#[test]
fn what_only_a_new_pool_is_refused_for_is_no_error_on_a_running_one() {
    let (server, kind) = (Server::start(), "tencentcloud_kubernetes_node_pool");
    let unordered = json!({"orderly_security_group_ids": null, "security_group_ids": ["sg-7kd2m9xw"]});
    let unordered = pools::example(kind, &json!({"name": "web", "spec": {"auto_scaling_config": unordered}}));
    server.put(WEB, &pools::example(kind, &json!({"name": "web"}))).expect(201);
    server.put(WEB, &unordered).expect(422);
    server.apply("prod");
    let written = server.put(WEB, &unordered).expect(200);
    let severities = |pool: &Value| {
        pool["findings"]
            .as_array()
            .unwrap()
            .iter()
            .map(|one| one["severity"].to_string())
            .collect::<std::collections::BTreeSet<_>>()
    };
    assert_eq!(severities(&server.get(WEB).expect(200)), severities(&written));
}
