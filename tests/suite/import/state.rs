//! State files, and what `show -json` prints.

use poolsmith::CATALOG;
use poolsmith::engine::impact;
use poolsmith::model::{Argument, Element, Nesting, Presence};
use serde_json::{Value, json};

use super::{STATE, errors, lines, read};
use crate::support::{cases, pools};

fn attributes() -> Value {
    serde_json::from_str::<Value>(STATE).unwrap()["resources"][1]["instances"][0]["attributes"].take()
}

fn state(resources: &[Value]) -> String {
    json!({"version": 4, "resources": resources}).to_string()
}

fn resource(module: &str, name: &str, instances: &[Value]) -> Value {
    json!({"module": module, "mode": "managed", "type": "aws_eks_node_group", "name": name, "instances": instances})
}

#[test]
fn computed_empty_and_conflicting_values_are_dropped() {
    let imported = read(STATE);
    assert_eq!((errors(&imported), lines(&imported, "import-left-behind")), (vec![], vec![6]));
    let expected = json!({
        "ami_type": "AL2023_x86_64_STANDARD",
        "cluster_name": "demo",
        "launch_template": {"id": "lt-0e5b7c1a93d2f4680", "version": "3"},
        "node_group_name_prefix": "web-",
        "node_role_arn": "arn:aws:iam::123456789012:role/nodes",
        "region": "us-east-1",
        "scaling_config": {"desired_size": 0, "max_size": 5, "min_size": 0},
        "subnet_ids": ["subnet-0a1b2c3d4e5f60001"],
        "tags": {"empty": ""},
        "taint": [{"effect": "NO_SCHEDULE", "key": "web"}],
        "update_config": {"max_unavailable": 1},
    });
    assert_eq!(imported.pools[0].spec, expected);
    let adoption = json!({"import_id": "demo:web-20260101000000000000000001", "moved_from": ["module.eks.aws_eks_node_group.web"]});
    assert_eq!((imported.pools[0].name.as_str(), json!(imported.pools[0].terraform)), ("web", adoption));
}

#[test]
fn a_false_is_kept_wherever_the_default_is_true() {
    let mut checked = 0;
    for kind in CATALOG.kinds {
        let flags =
            kind.spec().inputs().filter(|one| one.ty.element == Element::Bool && one.presence == Presence::Optional);
        for flag in flags.filter(|flag| flag.default == Some(true.into())) {
            let instances = [json!({"attributes": {&flag.name: false}})];
            let imported = read(state(&[json!({"type": kind.name, "name": "a", "instances": instances})]));
            assert_eq!(imported.pools[0].spec[&flag.name], false, "{}", flag.name);
            checked += 1;
        }
    }
    assert!(checked > 0);
}

#[test]
fn a_computed_value_that_no_configuration_may_have_is_dropped_aloud() {
    let imported = read(STATE.replace(r#""disk_size": 0"#, r#""disk_size": 20"#));
    assert_eq!((errors(&imported), lines(&imported, "import-uncertain")), (vec![], vec![14, 19]));
    assert_eq!(imported.pools[0].spec.get("disk_size"), None);

    let newer = read(STATE.replace("AL2023_x86_64_STANDARD", "NEWER"));
    assert_eq!((&newer.pools[0].spec["ami_type"], lines(&newer, "allowed-value")), (&json!("NEWER"), vec![16]));
}

#[test]
fn each_instance_is_a_pool_with_a_name_of_its_own() {
    let instance = |key: Value| json!({"index_key": key, "attributes": attributes()});
    let imported = read(state(&[
        resource("module.eks[\"eu\"]", "this", &[instance(0.into())]),
        resource("module.old", "web", &[instance(Value::Null)]),
        resource("", "web", &[instance(Value::Null)]),
        resource("", "by", &[instance("a.b".into()), instance("a/b".into())]),
    ]));
    let named: Vec<_> = imported.pools.iter().map(|pool| (&*pool.name, pool.terraform.moved_from.concat())).collect();
    let expected = [
        ("eks_eu_this_0", r#"module.eks["eu"].aws_eks_node_group.this[0]"#),
        ("old_web", "module.old.aws_eks_node_group.web"),
        ("web", ""),
        ("by_a_b", r#"aws_eks_node_group.by["a.b"]"#),
        ("by_a_b_2", r#"aws_eks_node_group.by["a/b"]"#),
    ];
    assert_eq!(named, expected.map(|(name, from)| (name, from.to_owned())));
}

#[test]
fn what_state_leaves_open_is_reported() {
    let edits = [
        (r#"aws\"]""#, r#"aws\"].west""#),
        (r#""tags_all": { "#, r#""tags_all": { "owner": "platform", "#),
        (r#""status": "ACTIVE""#, r#""newer": true"#),
        (r#""sensitive_attributes": []"#, r#""status": "tainted""#),
        (r#""sensitive_attributes": []"#, r#""deposed": "00000001""#),
    ];
    for (old, new) in edits {
        assert_eq!(
            lines(&read(STATE.replace(old, new)), "import-uncertain").len(),
            1 + usize::from(!new.contains("deposed")),
            "{new}"
        );
    }
    let aliased = read(STATE.replace(edits[0].0, edits[0].1));
    assert_eq!(aliased.pools[0].terraform.provider.as_deref(), Some("aws.west"));
}

#[test]
fn show_json_of_a_state_or_a_plan_reads_like_the_state() {
    let web = json!({"mode": "managed", "type": "aws_eks_node_group", "name": "web", "values": attributes()});
    let values = json!({"root_module": {"child_modules": [{"address": "module.eks", "resources": [web]}]}});
    let shown = json!({"format_version": "1.0", "values": values});
    assert_eq!(read(shown.to_string()).pools, read(STATE).pools);

    let change = |name: &str, change: Value| json!({"module_address": "module.eks", "type": "aws_eks_node_group", "name": name, "change": change});
    let changes = [
        change("web", json!({"actions": ["update"], "before": attributes(), "after": {}})),
        change(
            "new",
            json!({"actions": ["create"], "after": {"cluster_name": "demo"}, "after_unknown": {"labels": true}}),
        ),
    ];
    let planned = read(json!({"format_version": "1.2", "prior_state": shown, "resource_changes": changes}).to_string());
    assert_eq!(planned.pools[0], read(STATE).pools[0]);
    assert_eq!(
        (&planned.pools[1].spec, json!(planned.pools[1].terraform)),
        (&json!({"cluster_name": "demo"}), json!({}))
    );
    assert_eq!(lines(&planned, "import-uncertain").len(), 6);
}

#[test]
fn a_cluster_that_is_named_by_its_path_still_gives_an_import_id() {
    let cluster = "projects/demo/locations/europe-west1/clusters/main";
    let id = format!("{cluster}/nodePools/web");
    let attributes =
        json!({"id": id, "cluster": cluster, "project": "demo", "location": "europe-west1", "name": "web"});
    let instances = [json!({"attributes": attributes})];
    let imported = read(state(&[json!({"type": "google_container_node_pool", "name": "a", "instances": instances})]));
    assert_eq!(imported.pools[0].terraform.import_id, Some(id.into()));
}

/// The attributes that a provider would store: each block in a list, and a default or a zero for what is unset.
fn stored(given: &Value, block: &Argument) -> Value {
    let attribute = |argument: &Argument| match (given.get(&argument.name), argument.ty.nesting) {
        (Some(Value::Array(blocks)), _) if argument.is_block() => {
            blocks.iter().map(|one| stored(one, argument)).collect()
        }
        (Some(one), _) if argument.is_block() => json!([stored(one, argument)]),
        (Some(value), _) => value.clone(),
        _ if block.name == "timeouts" => Value::Null,
        _ if argument.is_block() => json!([]),
        _ if argument.default.is_some() && argument.presence == Presence::Optional => json!(argument.default),
        (_, Nesting::List | Nesting::Set) => json!([]),
        (_, Nesting::Map) => json!({}),
        _ if argument.ty.element == Element::Number => 0.into(),
        _ if argument.ty.element == Element::Bool => false.into(),
        _ => "".into(),
    };
    block.inputs().map(|argument| (argument.name.clone(), attribute(argument))).collect()
}

#[test]
fn the_state_of_every_accepted_case_gives_a_valid_pool_with_no_impact() {
    let mut faults = Vec::new();
    for kind in CATALOG.kinds.iter().filter(|kind| !kind.is_data_source()) {
        let is_plain = |case: &cases::ValidationCase| case.expect == "accept" && !case.spec.to_string().contains("\"$");
        for case in cases::validation(kind.name).into_iter().filter(is_plain) {
            let applied = pools::read(&case.pool());
            let instances = [json!({"attributes": stored(&applied.spec, kind.spec())})];
            let imported = read(state(&[json!({"type": kind.name, "name": "pool", "instances": instances})]));
            let impact = json!(impact::compare_pools(applied, imported.pools[0].clone(), &CATALOG));
            if !errors(&imported).is_empty() || impact["action"] != "none" {
                faults.push(format!("{}: {:?} {}", case.id, errors(&imported), impact["changes"]));
            }
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn what_state_has_of_the_lifecycle_is_carried_and_what_the_cloud_moves_is_not_pinned() {
    let flagged = read(STATE.replace(r#""sensitive_attributes": []"#, r#""create_before_destroy": true"#));
    assert_eq!(flagged.pools[0].terraform.lifecycle.create_before_destroy, Some(true));
    assert!(flagged.pools[0].autoscaler_owns_size);
    assert!(flagged.findings.iter().any(|found| found.finding.message.contains("does not hold ignore_changes")));

    let pool = |more: Value| {
        let mut attributes = json!({"cluster": "main", "name": "web-0a1b", "name_prefix": "web-", "node_count": 3, "version": "1.34.6-gke.1"});
        json_patch::merge(&mut attributes, &more);
        let resource =
            json!({"type": "google_container_node_pool", "name": "a", "instances": [{"attributes": attributes}]});
        read(state(&[resource])).pools.remove(0)
    };
    let fixed = pool(json!({}));
    assert_eq!(
        (&fixed.spec, fixed.autoscaler_owns_size),
        (&json!({"cluster": "main", "name_prefix": "web-", "node_count": 3}), false)
    );
    // An import by ID does not read the prefix back, and giving it would then replace the pool.
    assert_eq!(json!(fixed.terraform.lifecycle), json!({"ignore_changes": ["name_prefix"]}));
    assert!(pool(json!({"autoscaling": [{"min_node_count": 1, "max_node_count": 5}]})).autoscaler_owns_size);
}
