//! A pool that was imported runs from its first save, and may belong to another stack too.

use serde_json::{Value, json};

use super::{STACK, WEB};
use crate::support::pools;
use crate::support::server::{Server, eks};

#[test]
fn an_imported_pool_is_protected_from_its_first_save() {
    for patch in [json!({}), json!({"terraform": {"import_id": "prod:web"}})] {
        let server = Server::start();
        let file = server.post("/v1/render", &eks("web", patch)).text;
        let imported = server.send("POST", "/v1/import", &[], file.as_bytes()).expect(200);
        assert_eq!(imported["outputs"], false);
        let batch = || server.post(&format!("{STACK}/batch"), &json!({"put": imported["pools"]})).expect(200);
        assert_eq!(json!([batch()["pools"][0]["action"], batch()["revision"]]), json!(["none", 1]));
        assert_eq!(server.get(WEB).expect(200).get("imported"), None);

        let edit =
            |query: &str| server.patch(&format!("{WEB}?{query}"), &json!({"spec": {"instance_types": ["c7i.large"]}}));
        edit("").expect(409);
        edit("allow_destroy=web").expect(200);
        let pool = &server.get(&format!("{STACK}/impact")).expect(200)["pools"][0];
        assert_eq!(json!([pool["action"], pool["allowed"]]), json!(["replace", true]));
    }
}

#[test]
fn a_revision_saved_after_the_adoption_was_reported_has_no_import_block() {
    let server = Server::start();
    let adopted = eks("web", json!({"terraform": {"import_id": "prod:web"}}));
    server.put(WEB, &adopted).expect(201);
    server.apply("prod");
    assert_eq!(server.put(WEB, &adopted).expect(200)["revision"], 1);
    server.put_eks("prod", "api", json!({})).expect(201);
    for server in [&server, &Server::on(server.database.clone())] {
        let imports = |path: &str| server.get(path).expect(200).get("import").is_some();
        assert!(imports(&format!("{STACK}/render?revision=1")));
        assert!(!imports(&format!("{STACK}/render")) && !imports(&format!("{WEB}/render")));
    }
    server.delete(&format!("{WEB}?keep=true")).expect(200);
    server.apply("prod");
    server.put(WEB, &adopted).expect(201);
    assert_eq!(server.get(&format!("{STACK}/render")).expect(200)["import"][0]["id"], "prod:web");
}

#[test]
fn copies_are_adopted_by_key() {
    let pool = |terraform: Value| eks("web", json!({"spec": {"node_group_name": null}, "terraform": terraform}));
    let server = Server::start();
    let targets = |terraform| {
        let file = server.post("/v1/render", &pool(terraform)).expect(200);
        file["import"].as_array().unwrap().iter().map(|import| import["to"].clone()).collect::<Vec<_>>()
    };
    assert_eq!(
        targets(json!({"count": 3, "import_id": {"0": "prod:a", "2": "prod:c"}})),
        ["aws_eks_node_group.web[0]", "aws_eks_node_group.web[2]"]
    );
    assert_eq!(
        targets(json!({"for_each": ["0", "${b}"], "import_id": {"0": "prod:a", "${b}": "prod:b"}})),
        [r#"aws_eks_node_group.web["$${b}"]"#, r#"aws_eks_node_group.web["0"]"#]
    );
    for faulty in [
        json!({"count": 2, "import_id": "prod:a"}),
        json!({"import_id": {"0": "prod:a"}}),
        json!({"count": 2, "import_id": {"2": "prod:a"}}),
        json!({"for_each": ["a"], "import_id": {"b": "prod:a"}}),
        json!({"count": 2, "import_id": {"0": "no-cluster"}}),
        json!({"count": 2, "import_id": {"0": "prod:a", "1": "prod:a"}}),
        json!({"import_id": ["prod:a"]}),
    ] {
        server.post("/v1/render", &pool(faulty)).expect(422);
    }
}

#[test]
fn a_beta_provider_reaches_the_same_pool() {
    let pool = |name: &str, provider: Value| {
        let terraform = json!({"provider": provider, "import_id": "fleet-demo-4821/us-central1/prod/web"});
        pools::example(
            "google_container_node_pool",
            &json!({"name": name, "spec": {"name": name}, "terraform": terraform}),
        )
    };
    let batch = json!({"put": [pool("a", Value::Null), pool("b", json!("google-beta"))]});
    assert!(Server::start().post(&format!("{STACK}/batch"), &batch).refusals().contains(&"adopted-twice".into()));
}

/// The stack `old` holds the group `web`, with a disk of 47.
fn held_elsewhere() -> Server {
    let server = Server::start();
    for stack in ["old", "prod"] {
        server
            .put(&format!("/v1/stacks/{stack}"), &json!({"providers": {"aws": {"config": {"region": "eu-west-1"}}}}))
            .expect(201);
    }
    server.put_eks("old", "web", json!({"spec": {"disk_size": 47}})).expect(201);
    server.apply("old");
    server
}

fn claims(pool: &Value) -> Vec<&str> {
    let findings = pool["findings"].as_array().unwrap().iter().filter(|finding| finding["rule"] == "claimed-twice");
    findings.map(|finding| finding["message"].as_str().unwrap()).collect()
}

#[test]
fn two_stacks_that_claim_one_pool_are_warned() {
    let server = held_elsewhere();
    assert!(
        claims(&server.put_eks("prod", "web", json!({})).expect(201))[0].starts_with("The pool web of the stack old ")
    );
    assert!(claims(&server.get("/v1/stacks/old/pools/web").expect(200))[0].contains("stack prod"));
    let outsider = server.client(json!({"name": "team", "role": "reader", "stacks": ["prod"]}));
    assert!(claims(&outsider.get(WEB).expect(200))[0].starts_with("A pool of another stack "));

    let other_account = json!({"spec": {"node_role_arn": "arn:aws:iam::444455556666:role/nodes"}});
    assert!(claims(&server.put_eks("prod", "web", other_account).expect(200)).is_empty());
    server.put_eks("prod", "web", json!({})).expect(200);
    server.patch(STACK, &json!({"providers": {"aws": {"config": {"region": "us-west-2"}}}})).expect(200);
    assert!(claims(&server.get("/v1/stacks/old/pools/web").expect(200)).is_empty());
}

#[test]
fn an_adoption_is_judged_against_the_other_stack_s_spec() {
    let server = held_elsewhere();
    let adopting = |disk: u64| json!({"spec": {"disk_size": disk}, "terraform": {"import_id": "prod:web"}});
    assert_eq!(server.put_eks("prod", "web", adopting(80)).expect(409)["impact"]["changes"][0]["from"], 47);
    let outsider = server.client(json!({"name": "team", "role": "editor", "stacks": ["prod"]}));
    let refusal = outsider.put_eks("prod", "web", adopting(80)).expect(409).to_string();
    assert!(!refusal.contains("47") && !refusal.contains("stack old"), "{refusal}");

    server.delete("/v1/stacks/old/pools/web?keep=true").expect(200);
    server.apply("old");
    server.put(&format!("{WEB}?allow_destroy=web"), &eks("web", adopting(80))).expect(201);
    let pool = &server.get(&format!("{STACK}/impact")).expect(200)["pools"][0];
    assert_eq!(json!([pool["action"], pool["allowed"]]), json!(["replace", true]));
    let handed_over = server.put_eks("prod", "web", adopting(47)).expect(200);
    assert!(handed_over["impact"]["action"] == "none" && claims(&handed_over).is_empty(), "{handed_over}");
}

#[test]
fn a_released_pool_that_is_adopted_again_is_compared_with_what_was_released() {
    let server = Server::start();
    let adopting = |name: &str, disk: u64| {
        eks("web", json!({"name": name, "spec": {"disk_size": disk}, "terraform": {"import_id": "prod:web"}}))
    };
    let batch = |body: Value| server.post(&format!("{STACK}/batch"), &body);
    batch(json!({"put": [adopting("web", 50)]})).expect(200);
    server.apply("prod");
    batch(json!({"release": ["web"], "put": [adopting("shop", 80)]})).expect(409);
    batch(json!({"release": ["web"]})).expect(200);
    server.apply("prod");
    batch(json!({"put": [adopting("web", 80)]})).expect(409);
    assert_eq!(
        batch(json!({"put": [adopting("web", 50)], "keep_released": true})).expect(409)["code"],
        "pool-released"
    );
    batch(json!({"put": [adopting("web", 50)]})).expect(200);
}
