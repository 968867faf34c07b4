use serde_json::json;

use super::{STACK, WEB};
use crate::support::server::{Server, eks};

#[test]
fn a_pool_is_created_read_replaced_and_deleted() {
    let server = Server::start();
    let reply = server.put_eks("prod", "web", json!({}));
    let created = reply.expect(201);
    assert_eq!((reply.header("location"), reply.header("etag")), (WEB, "\"1\""));
    assert_eq!(
        (&created["stack"], &created["updated_by"], &created["impact"]["action"]),
        (&json!("prod"), &json!("admin"), &json!("create"))
    );
    assert_eq!(server.get(WEB).expect(200)["spec"], eks("web", json!({}))["spec"]);

    let replaced = server.put_eks("prod", "web", json!({"description": "Front end"})).expect(200);
    assert_eq!((&replaced["revision"], &replaced["created_at"]), (&json!(2), &created["created_at"]));

    let deleted = server.delete(WEB).expect(200);
    assert_eq!((&deleted["revision"], &deleted["impact"]["action"]), (&json!(3), &json!("destroy")));
    server.get(WEB).expect(404);
    server.delete(WEB).expect(404);
}

#[test]
fn a_reply_can_be_sent_back_and_takes_no_revision() {
    let server = Server::start();
    let written =
        server.put_eks("prod", "web", json!({"terraform": {"depends_on": ["aws_iam_role.nodes"]}})).expect(201);
    for reply in [written.clone(), server.get(WEB).expect(200)] {
        let again = server.put(WEB, &reply).expect(200);
        assert_eq!(
            (&again["revision"], &again["updated_at"], &again["impact"]["action"]),
            (&json!(1), &written["updated_at"], &json!("none"))
        );
    }
    assert_eq!(server.get(STACK).expect(200)["revision"], 1);
}

#[test]
fn pools_share_the_stack_s_counter() {
    let server = Server::start();
    let revisions = ["web", "api"].map(|name| server.put_eks("prod", name, json!({})).expect(201)["revision"].clone());
    assert_eq!(revisions, [1, 2]);
    assert_eq!(server.get(WEB).expect(200)["revision"], 1);
    assert_eq!(server.put_eks("dev", "web", json!({})).expect(201)["revision"], 1);
}

#[test]
fn post_only_creates() {
    let server = Server::start();
    let pools = "/v1/stacks/prod/pools";
    server.post(pools, &eks("web", json!({}))).expect(201);
    server.post(pools, &eks("web", json!({}))).expect(409);
    assert_eq!(server.post(pools, &eks("api", json!({"name": null}))).refusals(), ["pool-name"]);
    server.post(pools, &eks("web", json!({"spec": {"disk_size": "big"}}))).expect(422);
}

#[test]
fn the_url_names_the_pool_and_its_kind_is_fixed() {
    let server = Server::start();
    assert_eq!(server.put(WEB, &eks("other", json!({}))).expect(201)["name"], "web");
    server.patch(WEB, &json!({"name": "other"})).expect(422);
    let other_kind = crate::support::pools::example("google_container_node_pool", &json!({}));
    assert_eq!(server.put(WEB, &other_kind).refusals(), ["kind"]);
    assert_eq!(server.put("/v1/stacks/prod/pools/1st", &eks("first", json!({}))).refusals(), ["pool-name"]);
    server.put("/v1/stacks/Prod/pools/web", &eks("web", json!({}))).expect(422);
}

#[test]
fn patch_merges_and_replaces_an_expression_whole() {
    let server = Server::start();
    server.patch(WEB, &json!({})).expect(404);
    server.put_eks("prod", "web", json!({})).expect(201);
    let spec = &server
        .patch(
            WEB,
            &json!({"spec": {"scaling_config": {"max_size": 9}, "disk_size": null, "tags": {"$expr": "var.tags"}}}),
        )
        .expect(200)["spec"];
    assert_eq!(spec["scaling_config"], json!({"min_size": 1, "desired_size": 2, "max_size": 9}));
    assert_eq!((spec.get("disk_size"), &spec["tags"]), (None, &json!({"$expr": "var.tags"})));
    assert_eq!(
        server.patch(WEB, &json!({"spec": {"tags": {"a": "b"}}})).expect(200)["spec"]["tags"],
        json!({"a": "b"})
    );
}

#[test]
fn a_write_is_checked_for_412_then_422_then_409() {
    let server = Server::start();
    server.put_eks("prod", "web", json!({})).expect(201);
    server.apply("prod");
    let put = |tag, patch| server.send("PUT", WEB, &[("if-match", tag)], eks("web", patch).to_string().as_bytes());
    let broken_and_destructive = json!({"spec": {"disk_size": 80, "scaling_config": {"min_size": 9}}});
    put("\"7\"", broken_and_destructive.clone()).expect(412);
    put("\"01\", \"+1\"", broken_and_destructive.clone()).expect(412);
    put("\"1\"", broken_and_destructive).expect(422);
    put("\"1\"", json!({"spec": {"disk_size": 80}})).expect(409);
    put("W/\"1\"", json!({"description": "new"})).expect(200);
    put("\"1\"", json!({"description": "late"})).expect(412);
    server.send("DELETE", WEB, &[("if-match", "\"1\"")], b"").expect(412);
    server.send("PUT", WEB, &[("if-none-match", "*")], eks("web", json!({})).to_string().as_bytes()).expect(412);
    assert_eq!(server.get(WEB).expect(200)["description"], "new");
}

#[test]
fn a_create_takes_the_stack_s_etag() {
    let server = Server::start();
    server.put_eks("prod", "web", json!({})).expect(201);
    let pool = eks("api", json!({})).to_string();
    let create = |tag| {
        server.send("POST", "/v1/stacks/prod/pools", &[("if-match", tag), ("if-none-match", "*")], pool.as_bytes())
    };
    create("\"7\"").expect(412);
    create("\"1\"").expect(201);
}

#[test]
fn a_dry_run_and_a_refusal_leave_nothing() {
    let server = Server::start();
    let tried = server.put(&format!("{WEB}?dry_run=true"), &eks("web", json!({}))).expect(201);
    assert_eq!(tried["impact"]["action"], "create");
    server.put_eks("prod", "web", json!({"spec": {"subnet_ids": []}})).expect(422);
    server.get(STACK).expect(404);

    server.put_eks("prod", "web", json!({})).expect(201);
    server.delete(&format!("{WEB}?dry_run=true")).expect(200);
    assert_eq!(server.get(STACK).expect(200)["revision"], 1);
}

#[test]
fn any_text_is_stored_as_it_is() {
    let server = Server::start();
    let text = "'); DROP TABLE stacks; -- \0 \u{1f600} ${x} %{y} \\ \r\n";
    server.put_eks("prod", "web", json!({"description": text, "spec": {"tags": {"a/b~": text}}})).expect(201);
    let stored = server.get(WEB).expect(200);
    assert_eq!((&stored["description"], &stored["spec"]["tags"]["a/b~"]), (&json!(text), &json!(text)));
}

#[test]
fn a_literal_password_is_neither_stored_nor_echoed() {
    let server = Server::start();
    let pool = crate::support::pools::example(
        "tencentcloud_kubernetes_cluster_master_attachment",
        &json!({"spec": {"key_ids": null, "password": "Hunter2!x"}}),
    );
    let reply = server.put(WEB, &pool);
    assert_eq!(reply.refusals(), ["secret-literal"]);
    assert!(!reply.text.contains("Hunter2"));
    server.get(WEB).expect(404);
}

#[test]
fn two_pools_cannot_claim_one_name_in_a_cluster() {
    let server = Server::start();
    server.put_eks("prod", "web", json!({})).expect(201);
    assert_eq!(server.put_eks("prod", "api", json!({"spec": {"node_group_name": "web"}})).refusals(), ["name-taken"]);
    server.put_eks("prod", "api", json!({"spec": {"node_group_name": "web", "cluster_name": "other"}})).expect(201);
}
