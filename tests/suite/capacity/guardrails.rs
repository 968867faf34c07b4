//! The guardrails on one pool, through the API.

use serde_json::{Value, json};

use super::{AKS, GKE, TKE, WORKERS, breaches, expr, guard, refused, sized, with_spec};
use crate::support::pools::{self, EKS};
use crate::support::server::{Server, eks};

const POOL: &str = "/v1/stacks/prod/pools/a";
const TOO_MANY: [&str; 1] = ["max-pool-nodes at /spec/scaling_config/max_size"];

#[test]
fn they_hold_on_every_path_that_writes() {
    let server = Server::start();
    server.put_eks("prod", "a", sized(50)).expect(201);
    server.put_eks("prod", "a", sized(5)).expect(200);
    let revision = guard(&server, "prod", json!({"max_pool_nodes": 10}))["revision"].clone();
    let mut large = eks("b", sized(11));
    large["waive"] = json!(["guardrail-max-pool-nodes"]);
    for query in ["", "?dry_run=true"] {
        let writes = [
            ("POST", "pools", large.clone()),
            ("PUT", "pools/b", large.clone()),
            ("PATCH", "pools/a", sized(11)),
            ("POST", "batch", json!({"put": [eks("c", sized(2)), large]})),
            ("POST", "pools/a/rollback", json!({"revision": 1})),
        ];
        for (method, path, body) in writes {
            assert_eq!(
                refused(server.json(method, &format!("/v1/stacks/prod/{path}{query}"), &body)),
                TOO_MANY,
                "{path}"
            );
        }
    }
    let editor = server.client(json!({"name": "editor", "role": "editor"}));
    editor.patch("/v1/stacks/prod", &json!({"guardrails": null})).expect(403);
    assert_eq!(server.get("/v1/stacks/prod").expect(200)["revision"], revision);
    editor.patch(POOL, &sized(10)).expect(200);
}

#[test]
fn each_refuses_what_breaks_it_or_cannot_be_told() {
    let pool = |patch: Value| pools::example(EKS, &patch);
    let unnamed = |terraform| pool(json!({"terraform": terraform, "spec": {"node_group_name": null}}));
    let template = with_spec(
        EKS,
        json!({"instance_types": null, "disk_size": null, "launch_template": {"name": "own", "version": "1"}}),
    );
    let dynamic = |content| json!({"$dynamic": {"for_each": expr("var.each"), "content": content}});
    let scaling = dynamic(json!({"min_size": 1, "desired_size": 1, "max_size": 1}));
    let mut dynamic_scaling = pool(json!({"autoscaler_owns_size": false}));
    dynamic_scaling["spec"]["scaling_config"] = scaling;
    let adopted = pool(json!({"terraform": {"import_id": "prod:general"}}));
    let adopted_ignoring =
        pool(json!({"terraform": {"import_id": "prod:general", "lifecycle": {"ignore_changes": ["scaling_config"]}}}));
    let unknown = pool(json!({"spec": {"scaling_config": {"extra": 900}}, "waive": ["unknown-argument"]}));
    let public = json!({"auto_scaling_config": {"public_ip_assigned": true, "internet_max_bandwidth_out": 5}});
    let tagged = |tags| with_spec(WORKERS, json!({"worker_config": {"tags": tags}}));
    let team = json!({"key": "team", "value": "web"});
    let reading = |source| with_spec(EKS, json!({"tags": {"team": expr(source)}}));
    let above_max = pool(json!({"spec": {"scaling_config": {"desired_size": 11}}, "waive": ["eks-scaling-bounds"]}));
    let min_above_max = pools::example(TKE, &json!({"spec": {"min_size": 11}, "waive": ["tke-scaling-bounds"]}));
    let in_total = json!({"min_node_count": null, "max_node_count": null, "total_max_node_count": 3});
    let trigger = json!({"lifecycle": {"replace_triggered_by": ["terraform_data.other"]}});

    // For each guardrail, pools with where each is refused. An empty pointer means that it passes.
    let table = [
        (
            json!({"max_pool_nodes": 10}),
            "max-pool-nodes",
            vec![
                (unnamed(json!({"count": 2})), ""),
                (adopted.clone(), ""),
                (with_spec("tencentcloud_kubernetes_cluster_instances", json!({})), ""),
                (unnamed(json!({"count": 3})), "/spec/scaling_config/max_size"),
                (unnamed(json!({"for_each": ["a", "b", "c"]})), "/spec/scaling_config/max_size"),
                (unnamed(json!({"count": expr("var.n")})), "/terraform/count"),
                (unnamed(json!({"for_each": expr("var.each")})), "/terraform/for_each"),
                (
                    with_spec(EKS, json!({"scaling_config": {"max_size": expr("var.most")}})),
                    "/spec/scaling_config/max_size",
                ),
                (above_max, "/spec/scaling_config/desired_size"),
                (dynamic_scaling, "/spec/scaling_config/max_size"),
                (adopted_ignoring, "/spec/scaling_config/max_size"),
                (with_spec(GKE, json!({})), "/spec/autoscaling/max_node_count"),
                (
                    with_spec(GKE, json!({"location": "us-central1-a", "initial_node_count": 11})),
                    "/spec/initial_node_count",
                ),
                (with_spec(GKE, json!({"autoscaling": in_total, "initial_node_count": 1})), ""),
                (min_above_max, "/spec/min_size"),
                (with_spec(AKS, json!({"node_count": 11})), "/spec/node_count"),
            ],
        ),
        (json!({"max_pool_nodes": 10}), "unknown-argument", vec![(unknown, "/spec/scaling_config/extra")]),
        (
            json!({"max_vcpus": 100}),
            "max-vcpus",
            vec![(pool(json!({})), ""), (template.clone(), "/spec/instance_types")],
        ),
        (
            json!({"machine_types": ["m7i.*", "standard_d?ds_v5"]}),
            "machine-types",
            vec![
                (with_spec(AKS, json!({})), ""),
                (with_spec(EKS, json!({"instance_types": ["m7i.large", "c7i.large"]})), "/spec/instance_types/1"),
                (with_spec(EKS, json!({"instance_types": null})), "/spec/instance_types"),
                (with_spec(EKS, json!({"instance_types": expr("var.types")})), "/spec/instance_types"),
                (template.clone(), "/spec/instance_types"),
                (with_spec(AKS, json!({"vm_size": null})), "/spec/vm_size"),
            ],
        ),
        (json!({"machine_types": []}), "machine-types", vec![(pool(json!({})), "/spec/instance_types/0")]),
        (
            json!({"required_tags": ["team"]}),
            "required-tags",
            vec![
                (with_spec(GKE, json!({})), ""),
                (tagged(json!([team])), ""),
                (tagged(json!([dynamic(team.clone())])), "/spec/worker_config/tags"),
                (with_spec(EKS, json!({"tags": {"team": null, "other": "x"}})), "/spec/tags/team"),
                (with_spec(EKS, json!({"tags": {"team": ""}})), "/spec/tags/team"),
                (with_spec(EKS, json!({"tags": {"team": expr("null")}})), "/spec/tags/team"),
                (with_spec(EKS, json!({"tags": {"team": null, "$expr": "var.tags"}})), "/spec/tags"),
            ],
        ),
        (
            json!({"required_tags": ["Team"]}),
            "required-tags",
            vec![(with_spec(GKE, json!({})), ""), (with_spec(EKS, json!({"tags": {"Team": " "}})), "/spec/tags/Team")],
        ),
        (
            json!({"required_labels": ["workload"]}),
            "required-labels",
            vec![(pool(json!({})), ""), (with_spec(AKS, json!({"node_labels": null})), "/spec/node_labels/workload")],
        ),
        (
            json!({"allow_spot": false}),
            "spot",
            vec![
                (pool(json!({})), ""),
                (adopted.clone(), "/spec/capacity_type"),
                (with_spec(EKS, json!({"capacity_type": "SPOT"})), "/spec/capacity_type"),
                (with_spec(GKE, json!({"node_config": {"preemptible": true}})), "/spec/node_config/preemptible"),
                (with_spec(AKS, json!({"priority": expr("var.priority")})), "/spec/priority"),
            ],
        ),
        (
            json!({"allow_public_ip": false}),
            "public-ip",
            vec![
                (pool(json!({})), ""),
                (with_spec(GKE, json!({"network_config": {"enable_private_nodes": true}})), ""),
                (with_spec(GKE, json!({})), "/spec/network_config/enable_private_nodes"),
                (template, "/spec/launch_template"),
                (with_spec(TKE, public), "/spec/auto_scaling_config/public_ip_assigned"),
            ],
        ),
        (
            json!({"allow_adopt": false}),
            "adopt",
            vec![
                (adopted, "/terraform/import_id"),
                (pool(json!({"terraform": {"moved_from": ["aws_eks_node_group.old"]}})), "/terraform/moved_from"),
            ],
        ),
        (
            json!({"references": ["var.team_*", "aws_iam_role.nodes"]}),
            "references",
            vec![
                (
                    with_spec(
                        EKS,
                        json!({"node_role_arn": expr("aws_iam_role.nodes.arn"), "cluster_name": expr("var.team_cluster")}),
                    ),
                    "",
                ),
                (
                    pool(json!({"terraform": {"count": 2}, "spec": {"node_group_name": expr("\"a${count.index}\"")}})),
                    "",
                ),
                (with_spec(EKS, json!({"node_role_arn": expr("aws_iam_role.nodes_admin.arn")})), "/spec/node_role_arn"),
                (with_spec(EKS, json!({"tags": {"team": expr("upper(local.secret)")}})), "/spec/tags/team"),
                (pool(json!({"terraform": {"depends_on": ["module.vault"]}})), "/terraform/depends_on/0"),
                (pool(json!({"terraform": trigger})), "/terraform/lifecycle/replace_triggered_by/0"),
            ],
        ),
        (
            json!({"references": ["local.net.id", "aws_subnet.a[*].id", "aws_subnet.b"]}),
            "references",
            vec![
                (reading("local.net[0].id"), ""),
                (reading(r#"aws_subnet.a["x"].id"#), ""),
                (reading("aws_subnet.a[0].id"), ""),
                (reading(r#"aws_subnet.b["x"].arn"#), ""),
                (reading(r#"local.net[lower("VAULT")].id"#), "/spec/tags/team"),
                (reading(r#"aws_subnet.a["x"].arn"#), "/spec/tags/team"),
            ],
        ),
    ];
    let (server, mut wrong) = (Server::start(), Vec::new());
    for (guardrails, rule, members) in table {
        guard(&server, "prod", guardrails);
        for (pool, at) in members {
            let reply = server.put(&format!("{POOL}?dry_run=true"), &pool);
            let expected = if at.is_empty() { (201, vec![]) } else { (422, vec![format!("{rule} at {at}")]) };
            if (reply.status, breaches(&reply.expect(reply.status))) != expected {
                wrong.push(format!("{expected:?}: {}", reply.text));
            }
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn a_value_that_the_running_pool_keeps_counts() {
    let server = Server::start();
    server.put_eks("prod", "a", sized(50)).expect(201);
    server.put_eks("prod", "spot", json!({"spec": {"capacity_type": "SPOT"}})).expect(201);
    server.put_eks("prod", "unset", json!({"spec": {"capacity_type": "SPOT"}})).expect(201);
    server.put_eks("prod", "unset", json!({})).expect(200);
    server.apply("prod");
    guard(&server, "prod", json!({"max_pool_nodes": 10, "allow_spot": false}));

    let spot = ["spot at /spec/capacity_type"];
    assert_eq!(breaches(&server.get("/v1/stacks/prod/pools/unset").expect(200)), spot);
    assert_eq!(refused(server.put_eks("prod", "spot", json!({}))), spot);
    server.put_eks("prod", "spot", json!({"spec": {"capacity_type": "ON_DEMAND"}})).expect(200);

    let ignoring = json!({"terraform": {"lifecycle": {"ignore_changes": ["scaling_config"]}}});
    assert_eq!(refused(server.put_eks("prod", "a", ignoring.clone())), TOO_MANY);
    // Until the smaller size is applied, ignoring it would keep the larger.
    server.put_eks("prod", "a", json!({})).expect(200);
    assert_eq!(refused(server.put_eks("prod", "a", ignoring.clone())), TOO_MANY);
    server.apply("prod");
    server.put_eks("prod", "a", ignoring).expect(200);
}

#[test]
fn the_nodes_that_an_autoscaler_leaves_behind_cannot_be_told() {
    let server = Server::start();
    let zonal = json!({"location": "us-central1-a"});
    let not_scaling = json!({"auto_scaling_enabled": false, "min_count": null, "max_count": null});
    for (stack, kind, scaling, fixed) in
        [("gke", GKE, zonal, json!({"autoscaling": null})), ("aks", AKS, json!({}), not_scaling)]
    {
        let path = format!("/v1/stacks/{stack}/pools/a");
        server.put(&path, &with_spec(kind, scaling)).expect(201);
        let unbounded = server.patch(&format!("{path}?dry_run=true"), &json!({"spec": fixed})).expect(200);
        assert_eq!(unbounded["summary"]["max_nodes"], Value::Null);

        guard(&server, stack, json!({"max_pool_nodes": 10}));
        let mut edit = json!({"spec": fixed, "autoscaler_owns_size": false});
        assert_eq!(refused(server.patch(&path, &edit)), ["max-pool-nodes at /spec/node_count"]);
        edit["spec"]["node_count"] = 2.into();
        edit["autoscaler_owns_size"] = true.into();
        assert_eq!(refused(server.patch(&path, &edit)), ["max-pool-nodes at /spec/node_count"]);
        edit["autoscaler_owns_size"] = false.into();
        assert_eq!(server.patch(&path, &edit).expect(200)["summary"]["max_nodes"], 2);
    }
}

#[test]
fn tightening_reports_the_pools_that_break_them_and_traps_none() {
    let server = Server::start();
    for (name, max) in [("a", 50), ("b", 5), ("c", 60)] {
        server.put_eks("prod", name, sized(max)).expect(201);
    }
    let reply = guard(&server, "prod", json!({"max_pool_nodes": 10}));
    assert_eq!(
        reply["findings"].as_array().unwrap().iter().map(|finding| &finding["pool"]).collect::<Vec<_>>(),
        ["a", "c"]
    );
    assert_eq!(breaches(&server.get(POOL).expect(200)), TOO_MANY);
    for list in ["/v1/pools", "/v1/stacks/prod/pools"] {
        let pools = server.get(list).expect(200);
        assert_eq!(
            pools["items"].as_array().unwrap().iter().map(|pool| breaches(pool).len()).collect::<Vec<_>>(),
            [1, 0, 1]
        );
    }
    server.get("/v1/stacks/prod/render").expect(200);
    server.post("/v1/stacks/prod/batch", &json!({"put": [eks("a", sized(50)), eks("b", sized(6))]})).expect(200);
    assert_eq!(refused(server.patch(POOL, &sized(51))), TOO_MANY);
    assert!(breaches(&server.patch(POOL, &sized(10)).expect(200)).is_empty());
    server.delete("/v1/stacks/prod/pools/c").expect(200);
}

#[test]
fn a_guardrail_must_be_a_plain_value_of_its_type() {
    let server = Server::start();
    let numbers = [json!({"max_nodes": -1}), json!({"max_nodes": expr("var.n")}), json!({"max_node": 3})];
    for guardrails in numbers.into_iter().chain([json!({"required_labels": ["no label!"]})]) {
        assert_eq!(
            server.put("/v1/stacks/prod", &json!({"guardrails": guardrails})).refusals().len(),
            1,
            "{guardrails}"
        );
    }
}
