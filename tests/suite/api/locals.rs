//! Rules, summaries, guardrails and impact see what a stored pool's expressions come to.

use serde_json::{Value, json};

use crate::support::server::Server;

const PROD: &str = "/v1/stacks/prod";
const WEB: &str = "/v1/stacks/prod/pools/web";

fn expr(source: &str) -> Value {
    json!({"$expr": source})
}

fn with_locals() -> Server {
    let server = Server::start();
    server.put(PROD, &json!({"locals": {"types": ["m7i.large"], "most": 5, "note": "${not} code"}})).expect(201);
    let spec = json!({"instance_types": expr("local.types"), "scaling_config": {"max_size": expr("local.most * 2")}});
    server.put_eks("prod", "web", json!({"spec": spec})).expect(201);
    server
}

#[test]
fn a_reply_has_the_values_and_a_summary_of_them() {
    let server = with_locals();
    let pool = server.get(WEB).expect(200);
    let summary = &pool["summary"];
    assert_eq!(
        json!([summary["machine_types"], summary["max_nodes"], summary["assumed"]]),
        json!([["m7i.large"], 10, false])
    );
    assert!(
        pool["values"]
            .as_array()
            .unwrap()
            .contains(&json!({"pointer": "/spec/scaling_config/max_size", "values": [10], "assumed": false}))
    );
    server.put(WEB, &pool).expect(200);

    server.patch(PROD, &json!({"locals": {"most": 8, "types": ["m6i.large"]}})).expect(200);
    assert_eq!(server.get(PROD).expect(200)["ceiling"]["nodes"], 16);
    assert_eq!(server.get("/v1/pools?q=m6i").expect(200)["items"][0]["summary"]["max_nodes"], 16);
}

#[test]
fn locals_are_rendered_as_text_in_every_layout() {
    let server = with_locals();
    for layout in ["root", "module", "fragment"] {
        let file = server.get(&format!("{PROD}/render?layout={layout}")).expect(200);
        assert_eq!(file["locals"], json!({"types": ["m7i.large"], "most": 5, "note": "$${not} code"}), "{layout}");
    }
    server.patch(PROD, &json!({"locals": {"code": expr("file(\"x\")")}})).expect(422);
    server.patch(PROD, &json!({"locals": {"not a name": 1}})).expect(422);
}

#[test]
fn a_change_of_a_local_is_judged_pool_by_pool() {
    let server = with_locals();
    let refused = server.patch(PROD, &json!({"locals": {"types": ["m7g.large"]}})).expect(422);
    assert_eq!([&refused["findings"][0]["rule"], &refused["findings"][0]["pool"]], ["eks-ami-architecture", "web"]);

    server.patch(PROD, &json!({"guardrails": {"max_nodes": 12}})).expect(200);
    server.patch(PROD, &json!({"locals": {"most": 7}})).expect(422);

    server.apply("prod");
    let replacing = json!({"locals": {"types": ["m6i.large"]}});
    assert_eq!(server.patch(PROD, &replacing).expect(409)["code"], "destroy-not-allowed");
    server.patch(&format!("{PROD}?allow_destroy=web"), &replacing).expect(200);
    assert_eq!(server.get(&format!("{PROD}/impact")).expect(200)["pools"][0]["action"], "replace");
}

#[test]
fn writing_a_value_another_way_changes_nothing() {
    let server = with_locals();
    server.apply("prod");
    let written = server.patch(WEB, &json!({"spec": {"instance_types": ["m7i.large"]}})).expect(200);
    assert_eq!(written["impact"]["action"], "none");
}

#[test]
fn each_copy_is_checked_and_a_lost_one_is_destroyed() {
    let server = Server::start();
    server.put(PROD, &json!({"locals": {"pools": {"a": "m7i.large", "b": "m6i.large"}}})).expect(201);
    let spec = json!({"node_group_name": expr("each.key"), "instance_types": [expr("each.value")]});
    server.put_eks("prod", "web", json!({"spec": spec, "terraform": {"for_each": expr("local.pools")}})).expect(201);
    server.apply("prod");
    let refused = server.patch(PROD, &json!({"locals": {"pools": {"c": "m7g.large"}}})).expect(422);
    assert_eq!(refused["findings"][0]["address"], r#"aws_eks_node_group.web["c"]"#);
    server.patch(PROD, &json!({"locals": {"pools": {"c": "c7i.large"}}})).expect(200);
    server.patch(PROD, &json!({"locals": {"pools": {"b": null}}})).expect(409);
}

#[test]
fn a_default_is_assumed_and_a_near_miss_is_mended() {
    let server = Server::start();
    server.put(PROD, &json!({"variables": {"node_type": {"default": "m7g.large"}}})).expect(201);
    let put = |source: &str| server.put_eks("prod", "web", json!({"spec": {"instance_types": [expr(source)]}}));
    let assumed = put("var.node_type").expect(201);
    assert_eq!(
        [&assumed["findings"][0]["rule"], &assumed["findings"][0]["severity"]],
        ["eks-ami-architecture", "warning"]
    );
    assert_eq!([&assumed["summary"]["assumed"], &assumed["values"][0]["assumed"]], [true, true]);

    let misspelt = put("var.node_typ").expect(200);
    let finding =
        misspelt["findings"].as_array().unwrap().iter().find(|one| one["rule"] == "misspelt-reference").unwrap();
    assert_eq!(finding["fix"][0]["value"], expr("var.node_type"));
}

#[test]
fn a_stored_pool_reads_no_file_and_does_bounded_work() {
    let server = Server::start();
    let path = server.database.folder.path().join("types.json");
    std::fs::write(&path, r#"["m7g.large"]"#).unwrap();
    let read = expr(&format!("jsondecode(file({path:?}))"));
    let reply = server.put_eks("prod", "web", json!({"spec": {"instance_types": read}})).expect(422);
    assert!(!reply.to_string().contains("m7g"));

    let endless = expr("length([for a in range(1000): [for b in range(1000): [for c in range(1000): a]]])");
    let reply = server.put_eks("prod", "web", json!({"spec": {"disk_size": endless}})).expect(201);
    assert_eq!(reply["findings"][0]["rule"], "evaluation-limit");
}
