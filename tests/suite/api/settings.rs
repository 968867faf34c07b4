use serde_json::json;

use super::{STACK, WEB};
use crate::support::server::Server;

#[test]
fn settings_are_put_patched_and_sent_back() {
    let server = Server::start();
    server.patch(STACK, &json!({})).expect(404);
    assert_eq!(server.put(STACK, &json!({})).expect(201)["revision"], 1);
    let patched = server.patch(STACK, &json!({"description": "Production", "outputs": "false"})).expect(200);
    assert_eq!(
        (&patched["revision"], &patched["outputs"], &patched["layout"]),
        (&json!(2), &json!(false), &json!("root"))
    );
    for reply in [patched, server.get(STACK).expect(200)] {
        assert_eq!(server.put(STACK, &reply).expect(200)["revision"], 2);
    }
    server.send("PUT", STACK, &[("if-match", "\"1\"")], b"{}").expect(412);
    server.put(&format!("{STACK}?dry_run=true"), &json!({})).expect(200);
    assert_eq!(server.get(STACK).expect(200)["description"], "Production");
}

#[test]
fn only_plain_settings_are_taken() {
    let server = Server::start();
    let aws = |config| json!({"providers": {"aws": {"config": config}}});
    let refused = [
        (aws(json!({"secret_key": "s3cr3t"})), "provider-setting"),
        (aws(json!({"endpoints": {"eks": "http://s3cr3t.example"}})), "provider-setting"),
        (aws(json!({"region": "x.example/"})), "provider-setting"),
        (aws(json!({"region": {"$expr": "file(\"x\")"}})), "expression-forbidden"),
        (json!({"providers": {"google": {"aliases": {"a": {"credentials": "s3cr3t"}}}}}), "provider-setting"),
        (json!({"providers": {"null": {}}}), "unknown-field"),
        (json!({"variables": {"v": {"type": "file(\"x\")"}}}), "variable"),
        (json!({"variables": {"v": {"default": {"$expr": "var.w"}}}}), "variable"),
        (json!({"layuot": "root"}), "unknown-field"),
    ];
    for (settings, rule) in refused {
        let reply = server.put(STACK, &settings);
        assert_eq!(reply.refusals(), [rule], "{settings}");
        assert!(!reply.text.contains("s3cr3t"));
    }
}

#[test]
fn settings_and_pools_must_agree_whichever_comes_first() {
    let server = Server::start();
    let aliased = json!({"terraform": {"provider": "aws.west"}});
    assert_eq!(server.put_eks("prod", "web", aliased.clone()).refusals(), ["undeclared-alias"]);
    server.put(STACK, &json!({"providers": {"aws": {"aliases": {"west": {}}}}})).expect(201);
    server.put_eks("prod", "web", aliased).expect(201);
    assert_eq!(server.put(STACK, &json!({})).refusals(), ["undeclared-alias"]);

    server.apply("prod");
    server.delete(&format!("{WEB}?allow_destroy=web")).expect(200);
    assert_eq!(server.put(STACK, &json!({})).refusals(), ["alias-in-use"]);
    server.apply("prod");
    server.put(STACK, &json!({})).expect(200);
}

#[test]
fn the_provider_s_default_tags_count_against_the_limit() {
    let server = Server::start();
    let tags = |numbers: std::ops::Range<u32>| {
        numbers.map(|number| (format!("t{number}"), "x")).collect::<serde_json::Value>()
    };
    server.put(STACK, &json!({"providers": {"aws": {"config": {"default_tags": {"tags": tags(0..30)}}}}})).expect(201);
    server.put_eks("prod", "web", json!({"spec": {"tags": tags(20..49)}})).expect(201);
    assert_eq!(
        server.put_eks("prod", "web", json!({"spec": {"tags": tags(20..50)}})).refusals(),
        ["eks-default-tag-count"]
    );
}

#[test]
fn a_variable_must_fit_where_it_is_used() {
    let server = Server::start();
    server.put_eks("prod", "web", json!({"spec": {"disk_size": {"$expr": "var.disk"}}})).expect(201);
    assert_eq!(server.patch(STACK, &json!({"variables": {"disk": {"default": "large"}}})).refusals(), ["variable"]);
    assert_eq!(server.patch(STACK, &json!({"variables": {"disk": {"type": "list(number)"}}})).refusals(), ["variable"]);
    server
        .patch(STACK, &json!({"variables": {"disk": {"type": "string", "default": "80"}, "keys": {"sensitive": true}}}))
        .expect(200);
    let repeated = json!({"spec": {"node_group_name": null}, "terraform": {"for_each": {"$expr": "var.keys"}}});
    assert_eq!(server.put_eks("prod", "api", repeated).refusals(), ["variable"]);
}

#[test]
fn a_deleted_stack_keeps_its_counter_and_history() {
    let server = Server::start();
    server.put(STACK, &json!({"description": "Old"})).expect(201);
    server.put_eks("prod", "web", json!({})).expect(201);
    server.delete(STACK).expect(409);
    server.delete(&format!("{WEB}?keep=true")).expect(200);
    server.delete(STACK).expect(409);
    server.apply("prod");
    assert_eq!(server.delete(STACK).expect(200)["revision"], 4);

    server.get(STACK).expect(404);
    server.get(&format!("{STACK}/render?allow_empty=true")).expect(404);
    assert_eq!(server.get("/v1/stacks").expect(200)["items"], json!([]));
    server.get(&format!("{WEB}/revisions/2")).expect(200);
    assert_eq!(server.put_eks("prod", "api", json!({})).expect(201)["revision"], 5);
    assert_eq!(server.get(STACK).expect(200)["description"], "");
}

#[test]
fn a_variable_cannot_be_named_provider() {
    let server = Server::start();
    server.put(STACK, &json!({"variables": {"provider": {}}})).expect(422);
    server.put_eks("prod", "web", json!({"spec": {"labels": {"cloud": {"$expr": "var.provider"}}}})).expect(422);
}
