//! The state may stand at the reported revision, or at any later one that was fetched.

use serde_json::{Value, json};

use super::{STACK, WEB};
use crate::support::server::{Reply, Server, eks};

fn disk(server: &Server, query: &str, size: u64) -> Reply {
    server.patch(&format!("{WEB}?{query}"), &json!({"spec": {"disk_size": size}}))
}

/// Revision 1, with a disk of 40, is applied. Revision 2, with 80, is allowed.
fn with_a_replacement_pending() -> Server {
    let server = Server::start();
    server.put_eks("prod", "web", json!({"spec": {"disk_size": 40}})).expect(201);
    server.apply("prod");
    disk(&server, "allow_destroy=web", 80).expect(200);
    server
}

fn pending(server: &Server) -> Value {
    let pool = server.get(&format!("{STACK}/impact")).expect(200)["pools"][0].take();
    json!([pool["action"], pool["allowed"]])
}

#[test]
fn an_undo_is_free_until_the_file_is_fetched() {
    let server = with_a_replacement_pending();
    for path in [STACK, WEB] {
        server.get(&format!("{path}/render?preview=true")).expect(200);
    }
    assert_eq!(disk(&server, "dry_run=true", 40).expect(200)["impact"]["action"], "none");
    server.fetch("prod");
    let change = disk(&Server::on(server.database.clone()), "", 40).expect(409)["impact"]["changes"][0].take();
    assert_eq!(json!([change["from"], change["note"]]), json!([80, "Revision 2 was fetched, and may be running."]));
    server.post(&format!("{STACK}/rollback"), &json!({"revision": 1})).expect(409);
    assert_eq!(pending(&server), json!(["replace", true]));
}

#[test]
fn the_file_of_one_pool_counts_for_that_pool() {
    let server = Server::start();
    server.put_eks("prod", "web", json!({})).expect(201);
    server.put_eks("prod", "api", json!({})).expect(201);
    assert_eq!(server.get(STACK).expect(200)["is_protected"], false);
    server.get(&format!("{WEB}/render")).expect(200);
    assert_eq!(server.get(STACK).expect(200)["is_protected"], true);
    disk(&server, "", 99).expect(409);
    server.delete(&format!("{STACK}/pools/api")).expect(200);
}

#[test]
fn a_late_report_does_not_hide_a_newer_apply() {
    let server = with_a_replacement_pending();
    server.report("prod", 2);
    server.report("prod", 1);
    disk(&server, "", 40).expect(409);
    assert_eq!(pending(&server), json!(["replace", true]));
}

#[test]
fn what_nobody_allowed_stops_the_pipeline_until_someone_does() {
    let server = with_a_replacement_pending();
    disk(&server, "", 40).expect(200);
    server.get(&format!("{STACK}/render?revision=2")).expect(200);
    assert_eq!(pending(&server), json!(["replace", false]));
    let strict = || server.get(&format!("{STACK}/impact?strict=true"));
    assert_eq!(strict().expect(409)["allow_destroy"], json!(["web"]));

    assert_eq!(server.post(&format!("{STACK}/batch?allow_destroy=web"), &json!({})).expect(200)["revision"], 3);
    strict().expect(200);
    let events = server.get("/v1/events?stack=prod").expect(200)["items"].take();
    let records: Vec<_> = events
        .as_array()
        .unwrap()
        .iter()
        .take(3)
        .map(|event| json!([event["action"], event["allow_destroy"]]))
        .collect();
    assert_eq!(
        json!(records),
        json!([["stack.allow_destroy", ["web"]], ["pool.update", []], ["pool.update", ["web"]]])
    );
}

#[test]
fn a_long_run_of_unreported_revisions_hides_nothing() {
    let server = Server::start();
    server.put_eks("prod", "web", json!({"spec": {"disk_size": 40}})).expect(201);
    server.put_eks("prod", "api", json!({})).expect(201);
    server.fetch("prod");
    server.delete(&format!("{WEB}?allow_destroy=web")).expect(200);
    for round in 0..12 {
        server.put_eks("prod", "api", json!({"spec": {"labels": {"round": round.to_string()}}})).expect(200);
        server.fetch("prod");
    }
    let web = server.get(&format!("{STACK}/impact")).expect(200)["pools"][1].take();
    assert_eq!(json!([web["name"], web["action"], web["allowed"]]), json!(["web", "destroy", true]));
    server.put_eks("prod", "web", json!({"spec": {"disk_size": 80}})).expect(409);
    server.put_eks("prod", "web", json!({"spec": {"disk_size": 40}})).expect(201);
}

#[test]
fn a_value_that_a_halfway_apply_may_have_left_stays_unknown() {
    let server = Server::start();
    server.put_eks("prod", "web", json!({"spec": {"capacity_type": "ON_DEMAND"}})).expect(201);
    server.apply("prod");
    let capacity =
        |query: &str, value: Value| server.patch(&format!("{WEB}?{query}"), &json!({"spec": {"capacity_type": value}}));
    capacity("allow_destroy=web", json!("SPOT")).expect(200);
    server.fetch("prod");
    capacity("", Value::Null).expect(200);
    server.apply("prod");
    server.patch(WEB, &json!({"spec": {"labels": {"a": "b"}}})).expect(200);
    for value in ["SPOT", "ON_DEMAND"] {
        assert_eq!(capacity("", json!(value)).expect(409)["impact"]["changes"][0]["unsure"], true);
    }
}

#[test]
fn a_stack_is_rolled_back_as_one_write_that_reverses_renames() {
    let server = Server::start();
    server.put_eks("prod", "web", json!({})).expect(201);
    server.apply("prod");
    let renamed = eks("web", json!({"name": "shop", "terraform": {"moved_from": ["aws_eks_node_group.web"]}}));
    server
        .post(&format!("{STACK}/batch"), &json!({"put": [renamed, eks("api", json!({}))], "delete": ["web"]}))
        .expect(200);
    server.patch(STACK, &json!({"description": "Later"})).expect(200);
    server.apply("prod");

    let editor = server.client(json!({"name": "editor", "role": "editor"}));
    let rollback = |query: &str| format!("{STACK}/rollback?{query}");
    editor.post(&rollback("allow_destroy=api"), &json!({"revision": 1})).expect(403);
    assert_eq!(server.post(&rollback(""), &json!({"revision": 1})).expect(409)["allow_destroy"], json!(["api"]));
    assert_eq!(server.post(&rollback("allow_destroy=api"), &json!({"revision": 1})).expect(200)["revision"], 4);
    let file = server.get(&format!("{STACK}/render")).expect(200);
    assert_eq!(file["moved"], json!([{"from": "aws_eks_node_group.shop", "to": "aws_eks_node_group.web"}]));
    assert_eq!(server.get(STACK).expect(200)["description"], "");

    // And forward again, by an editor, as revision 2 has the same settings.
    editor.post(&rollback(""), &json!({"revision": 2})).expect(200);
    let file = server.get(&format!("{STACK}/render")).expect(200);
    assert_eq!(file["moved"], json!([{"from": "aws_eks_node_group.web", "to": "aws_eks_node_group.shop"}]));
    server.post(&rollback(""), &json!({"revision": 99})).expect(404);
}

#[test]
fn a_stack_is_deleted_only_once_its_pools_are() {
    let server = Server::start();
    server.put_eks("prod", "web", json!({})).expect(201);
    server.fetch("prod");
    server.delete(&format!("{WEB}?allow_destroy=web")).expect(200);
    assert_eq!(server.delete(STACK).expect(409)["code"], "deletion-not-applied");
    assert_eq!(server.get(&format!("{STACK}/render")).expect(409)["code"], "stack-empty");
    server.report("prod", server.fetch("prod"));
    server.get(&format!("{STACK}/render")).expect(200);
    server.delete(STACK).expect(200);
}

#[test]
fn a_reply_that_is_sent_back_overwrites_no_newer_write() {
    let server = Server::start();
    let mut read = server.put_eks("prod", "web", json!({})).expect(201);
    let mut settings = server.get(STACK).expect(200);
    server.patch(WEB, &json!({"description": "Theirs"})).expect(200);

    read["description"] = "Mine".into();
    assert_eq!(server.put(WEB, &read).expect(412)["code"], "stale");
    server.post(&format!("{STACK}/batch"), &json!({"put": [read]})).expect(412);
    server.put("/v1/stacks/dev/pools/web", &read).expect(201);
    read["description"] = "Theirs".into();
    server.put(WEB, &read).expect(200);
    server.delete(WEB).expect(200);
    server.put(WEB, &read).expect(412);
    server.put(&format!("{STACK}/pools/copy"), &read).expect(201);

    // Writes of pools have raised the stack's revision, and left its settings alone.
    settings["description"] = "First".into();
    server.put(STACK, &settings).expect(200);
    server.put(STACK, &settings).expect(200);
    settings["description"] = "Second".into();
    server.put(STACK, &settings).expect(412);
    server.put("/v1/stacks/dev", &settings).expect(200);
}

#[test]
fn what_a_layout_does_not_render_changes_no_pool() {
    for (layout, of_variable, of_region) in [("fragment", 200, 200), ("module", 409, 200), ("root", 409, 409)] {
        let server = Server::start();
        let region = |region| json!({"providers": {"aws": {"config": {"region": region}}}});
        server.put(STACK, &region("eu-west-1")).expect(201);
        server.patch(STACK, &json!({"layout": layout, "variables": {"disk": {"default": 50}}})).expect(200);
        server.put_eks("prod", "web", json!({"spec": {"disk_size": {"$expr": "var.disk"}}})).expect(201);
        server.apply("prod");
        server.patch(STACK, &json!({"variables": {"disk": {"default": 80}}})).expect(of_variable);
        server.patch(STACK, &region("us-west-2")).expect(of_region);
    }
}
