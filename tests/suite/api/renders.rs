use poolsmith::CATALOG;
use serde_json::{Value, json};

use super::{STACK, WEB};
use crate::support::cases;
use crate::support::pools::EKS;
use crate::support::server::Server;

const RENDER: &str = "/v1/stacks/prod/render";

fn keys(object: &Value) -> Vec<&str> {
    object.as_object().unwrap().keys().map(String::as_str).collect()
}

/// What is stored renders as it does without a store, so both databases give the same bytes.
#[test]
fn every_good_case_is_stored_and_renders_the_same_bytes() {
    let server = Server::start();
    for case in
        CATALOG.kinds.iter().flat_map(|kind| cases::validation(kind.name)).filter(|case| case.expect == "accept")
    {
        let path = format!("/v1/stacks/s{}/pools/pool", hex::encode(poolsmith::server::auth::random::<8>().unwrap()));
        server.put(&path, &case.pool()).expect(201);
        let stored = server.get(&format!("{path}/render"));
        stored.expect(200);
        assert_eq!(stored.text, server.post("/v1/render", &case.pool()).text, "{}", case.id);
    }
}

#[test]
fn a_download_has_its_headers_and_304() {
    let server = Server::start();
    server.put_eks("x_override", "web", json!({})).expect(201);
    let path = "/v1/stacks/x_override/render";
    let reply = server.get(path);
    assert_eq!(reply.header("content-disposition"), r#"attachment; filename="x_override.pools.tf.json""#);
    assert_eq!(reply.header("poolsmith-revision"), "1");

    let unchanged = || server.send("GET", path, &[("if-none-match", reply.header("etag"))], b"");
    assert_eq!((unchanged().status, unchanged().header("poolsmith-revision")), (304, "1"));
    server.put_eks("x_override", "api", json!({})).expect(201);
    unchanged().expect(200);
}

#[test]
fn a_pinned_render_never_changes() {
    let server = Server::start();
    server.put_eks("prod", "web", json!({})).expect(201);
    let (stack, pool) = (server.get(RENDER).text, server.get(&format!("{WEB}/render")).text);
    server.patch(STACK, &json!({"providers": {"aws": {"version": "~> 6.50"}}})).expect(200);
    server.put_eks("prod", "api", json!({})).expect(201);
    server.delete(&format!("{WEB}?allow_destroy=web")).expect(200);
    server.apply("prod");

    let fresh_replica = Server::on(server.database.clone());
    assert_eq!(fresh_replica.get(&format!("{RENDER}?revision=1")).text, stack);
    assert_eq!(fresh_replica.get(&format!("{WEB}/render?revision=1")).text, pool);
    assert_eq!(fresh_replica.get(RENDER).text, server.get(RENDER).text);
}

#[test]
fn nothing_unknown_gives_a_file() {
    let server = Server::start();
    server.get(RENDER).expect(404);
    server.put_eks("prod", "web", json!({})).expect(201);
    for (query, status) in
        [("revision=2", 404), ("revision=0", 404), ("revision=", 400), ("rev=1", 400), ("layout=flat", 400)]
    {
        server.get(&format!("{RENDER}?{query}")).expect(status);
    }
    server.get("/v1/stacks/prod/pools/api/render").expect(404);
}

#[test]
fn an_empty_stack_needs_leave_and_keeps_its_provider() {
    let server = Server::start();
    server.put_eks("prod", "web", json!({})).expect(201);
    server.delete(WEB).expect(200);
    server.get(RENDER).expect(409);
    let file = server.get(&format!("{RENDER}?allow_empty=true")).expect(200);
    assert_eq!((keys(&file), &file["provider"]), (vec!["provider", "terraform"], &json!({"aws": {}})));
}

#[test]
fn each_layout_holds_its_parts() {
    let server = Server::start();
    let settings = json!({
        "providers": {"aws": {"config": {"region": "eu-west-1"}, "aliases": {"west": {"region": "us-west-2"}}}},
        "variables": {"cluster": {"default": "${kept}"}, "unused": {"type": "bool"}},
    });
    server.put(STACK, &settings).expect(201);
    server
        .put_eks(
            "prod",
            "web",
            json!({"spec": {"cluster_name": {"$expr": "var.cluster"}}, "terraform": {"provider": "aws.west"}}),
        )
        .expect(201);

    let root = server.get(RENDER).expect(200);
    assert_eq!(root["provider"]["aws"], json!([{"region": "eu-west-1"}, {"alias": "west", "region": "us-west-2"}]));
    assert_eq!(root["variable"], json!({"cluster": {"type": "string", "default": "${kept}"}}));
    assert_eq!(
        root["resource"][EKS]["web"]["lifecycle"],
        json!({"ignore_changes": ["scaling_config[0].desired_size"]})
    );
    assert_eq!(root["output"]["web"]["value"]["arn"], "${aws_eks_node_group.web.arn}");

    let layout = |query| server.get(&format!("{RENDER}?{query}")).expect(200);
    assert_eq!(keys(&layout("layout=module")), ["output", "resource", "terraform", "variable"]);
    assert_eq!(keys(&layout("layout=fragment")), ["resource"]);
    assert_eq!(keys(&layout("layout=fragment&outputs=true")), ["output", "resource"]);
    assert_eq!(keys(&layout("outputs=false")), ["provider", "resource", "terraform", "variable"]);
}
