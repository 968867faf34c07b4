use poolsmith::CATALOG;
use serde_json::json;

use crate::support::pools::EKS;
use crate::support::server::{Server, eks};

#[test]
fn validate_gives_all_findings_with_a_200() {
    let server = Server::start();
    let verdict = server
        .post("/v1/validate", &eks("web", json!({"spec": {"subnet_ids": null, "capacity_type": "spot"}})))
        .expect(200);
    assert_eq!((&verdict["valid"], verdict["findings"].as_array().unwrap().len()), (&json!(false), 2));
    assert_eq!(
        verdict["findings"][1]["fix"],
        json!([{"op": "replace", "path": "/spec/capacity_type", "value": "SPOT"}])
    );
    assert_eq!(server.get("/v1/stacks").expect(200)["items"], json!([]));
}

#[test]
fn yaml_in_utf16_is_the_same_pool() {
    let server = Server::start();
    let yaml = format!("\u{feff}{}", serde_saphyr::to_string(&eks("web", json!({}))).unwrap().replace('\n', "\r\n"));
    let bytes: Vec<u8> = yaml.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let rendered = server.send("POST", "/v1/render", &[("content-type", "application/x-www-form-urlencoded")], &bytes);
    assert_eq!(rendered.expect(200), server.post("/v1/render", &eks("web", json!({}))).expect(200));
}

#[test]
fn render_names_an_unnamed_pool_this_and_refuses_a_bad_one() {
    let server = Server::start();
    let file = server.post("/v1/render?layout=fragment", &eks("web", json!({"name": null}))).expect(200);
    assert!(file["resource"][EKS]["this"].is_object() && file.as_object().unwrap().len() == 1, "{file}");
    assert_eq!(server.post("/v1/render", &eks("web", json!({"spec": {"subnet_ids": []}}))).refusals(), ["item-count"]);
    let adopted = eks("web", json!({"terraform": {"import_id": "prod:web"}}));
    assert_eq!(server.post("/v1/render?layout=module", &adopted).refusals(), ["import-in-module"]);
}

#[test]
fn impact_answers_whatever_the_findings() {
    let server = Server::start();
    let pair = json!({"from": eks("web", json!({})), "to": eks("web", json!({"spec": {"disk_size": 1}}))});
    let impact = server.post("/v1/impact", &pair).expect(200);
    assert_eq!((&impact["action"], &impact["destructive"]), (&json!("replace"), &json!(true)));
    assert_eq!(
        impact["changes"][0],
        json!({"pointer": "/spec/disk_size", "from": 50, "to": 1, "effect": "replace", "unsure": false})
    );
    server.post("/v1/impact", &json!({"from": eks("web", json!({}))})).expect(422);
}

#[test]
fn import_reads_back_a_render() {
    let server = Server::start();
    let pool = eks("web", json!({}));
    let hcl = server.post("/v1/render?format=hcl", &pool).text;
    assert_eq!(server.send("POST", "/v1/import", &[], hcl.as_bytes()).expect(200)["pools"][0]["spec"], pool["spec"]);
    server.send("POST", "/v1/import", &[], b"\xff\xff").expect(400);
}

#[test]
fn each_kind_has_a_schema_and_a_valid_example() {
    let server = Server::start();
    let kinds = server.get("/v1/kinds").expect(200);
    assert_eq!(kinds["items"].as_array().unwrap().len(), CATALOG.kinds.len());
    for listed in kinds["items"].as_array().unwrap() {
        let kind = server.get(&format!("/v1/kinds/{}", listed["kind"].as_str().unwrap())).expect(200);
        assert!(jsonschema::is_valid(&kind["schema"], &kind["example"]["spec"]), "{listed}");
        assert_eq!(server.post("/v1/validate", &kind["example"]).expect(200)["valid"], true);
    }
    server.get("/v1/kinds/aws_instance").expect(404);
}

#[test]
fn rules_are_served_whole() {
    let server = Server::start();
    assert_eq!(server.get("/v1/rules").expect(200)["items"].as_array().unwrap().len(), CATALOG.rules().len());
    let rule = server.get("/v1/rules/eks-scaling-bounds").expect(200);
    assert_eq!((&rule["waivable"], &rule["kinds"]), (&json!(true), &json!([EKS])));
    server.get("/v1/rules/nothing").expect(404);
}

#[test]
fn an_impact_names_a_duplicate_key_that_it_had_to_guess_at() {
    let pool = crate::support::server::eks("web", json!({"description": "one"})).to_string();
    let twice = pool.replace(r#""description":"one""#, r#""description":"one","description":"two""#);
    let body = format!(r#"{{"from": {pool}, "to": {twice}}}"#);
    let impact = Server::start().send("POST", "/v1/impact", &[], body.as_bytes()).expect(200);
    assert_eq!((&impact["action"], &impact["findings"][0]["rule"]), (&json!("none"), &json!("duplicate-key")));
}
