//! The guardrails on a whole stack, through the API.

use serde_json::json;

use super::{breaches, expr, guard, refused, sized};
use crate::support::server::{Server, eks};

const BATCH: &str = "/v1/stacks/prod/batch";
const TOO_MANY: &str = "max-nodes at /spec/scaling_config/max_size";

#[test]
fn a_total_counts_every_pool_and_a_batch_as_a_whole() {
    let server = Server::start();
    guard(&server, "prod", json!({"max_nodes": 10, "max_vcpus": 24}));
    server.put_eks("prod", "a", sized(6)).expect(201);
    assert_eq!(refused(server.put_eks("prod", "b", sized(5))), [TOO_MANY]);
    assert_eq!(refused(server.post(BATCH, &json!({"put": [eks("b", sized(3)), eks("c", sized(3))]}))), [TOO_MANY; 2]);
    server.post(BATCH, &json!({"put": [eks("a", sized(2)), eks("b", sized(8))]})).expect(200);
    let larger = server.patch("/v1/stacks/prod/pools/b", &json!({"spec": {"instance_types": ["m7i.xlarge"]}}));
    assert_eq!(refused(larger), ["max-vcpus at /spec/scaling_config/max_size"]);
}

#[test]
fn a_stack_that_is_over_can_only_come_down() {
    let server = Server::start();
    server.put_eks("prod", "a", sized(30)).expect(201);
    server.put_eks("prod", "b", sized(30)).expect(201);
    server.put_eks("prod", "c", json!({"spec": {"scaling_config": {"max_size": expr("var.most")}}})).expect(201);
    assert_eq!(
        breaches(&guard(&server, "prod", json!({"max_nodes": 20}))),
        [TOO_MANY, "max-nodes at /guardrails/max_nodes"]
    );

    server.patch("/v1/stacks/prod/pools/b", &json!({"description": "Unrelated"})).expect(200);
    server.patch("/v1/stacks/prod", &json!({"description": "Unrelated"})).expect(200);
    server.put_eks("prod", "a", sized(25)).expect(200);
    assert_eq!(refused(server.put_eks("prod", "a", sized(26))), [TOO_MANY]);
    assert_eq!(refused(server.put_eks("prod", "d", sized(1))), [TOO_MANY]);
    server.delete("/v1/stacks/prod/pools/b").expect(200);
    server.put_eks("prod", "a", sized(19)).expect(200);
    server.put_eks("prod", "d", sized(1)).expect(201);
}

#[test]
fn writers_at_once_cannot_pass_a_total_together() {
    let server = Server::start();
    guard(&server, "prod", json!({"max_nodes": 10}));
    let client = &*server;
    let statuses: Vec<u16> = std::thread::scope(|scope| {
        let writers =
            ["a", "b", "c", "d"].map(|name| scope.spawn(move || client.put_eks("prod", name, sized(4)).status));
        writers.map(|writer| writer.join().unwrap()).into()
    });
    assert_eq!(statuses.iter().filter(|status| **status == 201).count(), 2, "{statuses:?}");
}
