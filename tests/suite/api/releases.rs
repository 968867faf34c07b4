//! Releasing a pool, and bringing one back, never destroys or duplicates it.

use serde_json::{Value, json};

use super::{STACK, WEB};
use crate::support::pools;
use crate::support::server::{Server, eks};

fn released() -> Server {
    let server = Server::start();
    server
        .put_eks("prod", "web", json!({"terraform": {"moved_from": ["module.eks.aws_eks_node_group.this[0]"]}}))
        .expect(201);
    server.apply("prod");
    assert_eq!(server.delete(&format!("{WEB}?keep=true")).expect(200)["impact"]["action"], "forget");
    server
}

#[test]
fn a_release_renders_a_removed_block_beside_the_moves() {
    let server = released();
    let file = server.get(&format!("{STACK}/render")).expect(200);
    assert_eq!(file["removed"], json!([{"from": "aws_eks_node_group.web", "lifecycle": {"destroy": false}}]));
    assert_eq!(
        file["moved"],
        json!([{"from": "module.eks.aws_eks_node_group.this[0]", "to": "aws_eks_node_group.web"}])
    );
    server.apply("prod");
    assert_eq!(server.get(&format!("{STACK}/render")).expect(200), file);
}

#[test]
fn before_the_release_is_applied_the_pool_simply_comes_back() {
    let server = released();
    assert_eq!(server.put(WEB, &pools::example("google_container_node_pool", &json!({}))).refusals(), ["kind"]);
    server.put_eks("prod", "web", json!({"spec": {"disk_size": 80}})).expect(409);
    server.patch(STACK, &json!({"layout": "module"})).expect(409);
    assert_eq!(
        server.post(&format!("{WEB}/rollback"), &json!({"revision": 1})).expect(200)["impact"]["action"],
        "none"
    );
    assert_eq!(server.get(&format!("{STACK}/render")).expect(200).get("removed"), None);
}

#[test]
fn after_it_is_applied_the_pool_must_be_imported() {
    let server = released();
    server.apply("prod");
    assert_eq!(server.post(&format!("{WEB}/rollback"), &json!({"revision": 1})).refusals(), ["released-needs-import"]);
    let adopted = server.put_eks("prod", "web", json!({"terraform": {"import_id": "prod:web"}})).expect(201);
    assert_eq!(adopted["impact"]["findings"][0]["rule"], "adoption-unknown");
    assert_eq!(server.patch(WEB, &json!({"terraform": null})).refusals(), ["released-needs-import"]);
    server.apply("prod");
    server.patch(WEB, &json!({"terraform": null})).expect(200);
}

#[test]
fn a_destroyed_pool_comes_back_without_its_import_id() {
    let server = Server::start();
    let delete = || server.delete(&format!("{WEB}?allow_destroy=true")).expect(200);
    let undo = || server.post(&format!("{WEB}/rollback"), &json!({"revision": 1})).expect(200);
    server.put_eks("prod", "web", json!({"terraform": {"import_id": "prod:web"}})).expect(201);
    server.apply("prod");
    delete();
    assert_eq!(undo()["terraform"], json!({"import_id": "prod:web"}));
    delete();
    server.apply("prod");
    let back = undo();
    assert_eq!((&back["terraform"], &back["findings"][0]["rule"]), (&json!({}), &json!("destroyed-import-dropped")));
}

#[test]
fn a_pool_that_came_back_during_the_apply_of_its_release_is_flagged() {
    let server = released();
    server.post(&format!("{WEB}/rollback"), &json!({"revision": 1})).expect(200);
    server.post(&format!("{STACK}/applied"), &json!({"revision": 2})).expect(200);
    let rules = || {
        let findings = server.get(&format!("{STACK}/impact")).expect(200)["pools"][0]["findings"].clone();
        findings.as_array().unwrap().iter().map(|finding| finding["rule"].to_string()).collect::<String>()
    };
    assert!(rules().contains("released-needs-import"));
    assert_eq!(server.get(&format!("{STACK}/render")).expect(409)["findings"][0]["rule"], "released-needs-import");
    let mut impact = server.database.command();
    impact.args(["impact", "prod"]).envs([("POOLSMITH_URL", &server.url), ("POOLSMITH_TOKEN", &server.token)]);
    assert_eq!(impact.output().unwrap().status.code(), Some(1));

    server.patch(WEB, &json!({"terraform": {"import_id": "prod:web"}})).expect(200);
    assert!(!rules().contains("released-needs-import"));
    server.fetch("prod");
    assert_eq!(impact.output().unwrap().status.code(), Some(0));
}

fn adopt(server: &Server, waive: &[&str]) -> Value {
    let reply = server.put_eks("prod", "web", json!({"terraform": {"import_id": "prod:web"}, "waive": waive}));
    reply.expect(if reply.status == 200 { 200 } else { 201 })
}

#[test]
fn every_id_of_a_destroyed_pool_stays_dropped_until_that_is_waived() {
    let server = Server::start();
    adopt(&server, &[]);
    server.apply("prod");
    server.patch(WEB, &json!({"terraform": null})).expect(200);
    server.delete(&format!("{WEB}?allow_destroy=true")).expect(200);
    server.apply("prod");
    let (first, again) = (adopt(&server, &[]), adopt(&server, &[]));
    assert_eq!((&again["terraform"], &again["revision"]), (&json!({}), &first["revision"]));
    assert_eq!(adopt(&server, &["destroyed-import-dropped"])["terraform"]["import_id"], "prod:web");
}

#[test]
fn a_released_pool_keeps_its_id_when_its_stack_is_deleted() {
    let server = Server::start();
    adopt(&server, &[]);
    server.delete(&format!("{WEB}?keep=true")).expect(200);
    server.apply("prod");
    server.delete(STACK).expect(200);
    server.put_eks("prod", "other", json!({})).expect(201);
    server.apply("prod");
    assert_eq!(adopt(&server, &[])["terraform"]["import_id"], "prod:web");
}

#[test]
fn once_its_release_is_fetched_a_pool_comes_back_only_with_an_import() {
    let server = released();
    server.fetch("prod");
    assert_eq!(server.put_eks("prod", "web", json!({})).refusals(), ["released-needs-import"]);
    adopt(&server, &[]);
    assert_eq!(server.get(&format!("{STACK}/render")).expect(200)["import"][0]["id"], "prod:web");
}

#[test]
fn an_id_that_was_never_applied_is_kept() {
    let server = Server::start();
    adopt(&server, &[]);
    server.delete(&format!("{WEB}?allow_destroy=web")).expect(200);
    server.apply("prod");
    assert_eq!(adopt(&server, &[])["terraform"]["import_id"], "prod:web");
}

#[test]
fn a_running_pool_can_move_to_a_released_name() {
    let server = released();
    server.put_eks("prod", "next", json!({})).expect(201);
    server.apply("prod");
    let moved = eks("next", json!({"name": "web", "terraform": {"moved_from": ["aws_eks_node_group.next"]}}));
    server.post(&format!("{STACK}/batch"), &json!({"put": [moved], "delete": ["next"]})).expect(200);
}

#[test]
fn a_pool_that_comes_back_has_the_values_that_it_kept() {
    let server = Server::start();
    server.put_eks("prod", "web", json!({"spec": {"capacity_type": "SPOT"}})).expect(201);
    server.patch(WEB, &json!({"spec": {"capacity_type": null}})).expect(200);
    server.delete(&format!("{WEB}?keep=true")).expect(200);
    assert_eq!(server.post(&format!("{WEB}/rollback"), &json!({"revision": 2})).expect(200)["summary"]["spot"], true);
    let on_demand = server.patch(WEB, &json!({"spec": {"capacity_type": "ON_DEMAND"}})).expect(200);
    assert_eq!(on_demand["impact"]["action"], "replace");
}

#[test]
fn a_stack_that_comes_back_is_still_protected() {
    let server = released();
    server.apply("prod");
    server.delete(STACK).expect(200);
    let revived = server.put(STACK, &json!({})).expect(201);
    assert_eq!((&revived["applied_revision"], &revived["is_protected"]), (&json!(2), &json!(true)));
}
