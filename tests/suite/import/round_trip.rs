//! What is rendered comes back as it was stored.

use poolsmith::CATALOG;
use poolsmith::base::{expr, print};
use poolsmith::engine::render::{Format, Options, render};
use poolsmith::model::{Layout, Pool, Settings, Stack};
use serde_json::{Value, json};

use super::{errors, read};
use crate::support::{cases, pools};

/// With each expression spaced alike.
fn tidy(value: &Value) -> Value {
    match (expr::source_of(value), value) {
        (Some(source), _) => expr::wrap(print::respelt(source).unwrap()),
        (_, Value::Object(entries)) => entries.iter().map(|(key, inner)| (key.clone(), tidy(inner))).collect(),
        (_, Value::Array(items)) => items.iter().map(tidy).collect(),
        _ => value.clone(),
    }
}

/// An empty list of blocks renders as nothing.
fn without_empty_blocks(spec: &mut Value, block: &poolsmith::model::Argument) {
    let nested = |name: &str| block.arguments.get(name).filter(|argument| argument.is_block());
    match spec {
        Value::Array(items) => items.iter_mut().for_each(|item| without_empty_blocks(item, block)),
        Value::Object(entries) => entries.retain(|name, inner| {
            nested(name).inspect(|nested| without_empty_blocks(inner, nested)).is_none() || *inner != json!([])
        }),
        _ => {}
    }
}

fn assert_survives(mut pool: Pool, layouts: &[Layout], id: &str) {
    let stack = Stack::standalone([pool.clone()], Settings::default(), &CATALOG);
    pool.description.clear();
    pool.imported = !pool.kind.is_data_source();
    without_empty_blocks(&mut pool.spec, pool.kind.spec());
    for (format, layout) in [Format::Json, Format::Hcl].into_iter().flat_map(|f| layouts.iter().map(move |l| (f, *l))) {
        let file = render(&stack, Options { layout: Some(layout), format, outputs: None }, &CATALOG).unwrap();
        let imported = read(&file);
        assert_eq!(errors(&imported), [""; 0], "{id}\n{file}");
        assert_eq!(tidy(&json!(imported.pools)), tidy(&json!([pool])), "{id}\n{file}");
    }
}

const LAYOUTS: &[Layout] = &[Layout::Root, Layout::Module, Layout::Fragment];

#[test]
fn every_accepted_case_and_example_survives() {
    for kind in CATALOG.kinds {
        assert_survives(pools::read(&kind.example()), LAYOUTS, kind.name);
        for case in cases::validation(kind.name).iter().filter(|case| case.expect == "accept") {
            assert_survives(pools::read(&case.pool()), LAYOUTS, &case.id);
        }
    }
}

#[test]
fn meta_arguments_survive() {
    let lifecycle = json!({
        "prevent_destroy": true,
        "ignore_changes": ["tags[\"a.b/c\"]"],
        "replace_triggered_by": ["terraform_data.roll[count.index]"],
        "postcondition": [{"condition": {"$expr": "self.status == \"ACTIVE\""}, "error_message": "Not ${up}"}],
    });
    let all = [
        json!({"count": {"$expr": "var.n"}, "lifecycle": lifecycle, "provider": "aws.west", "depends_on": ["module.a"]}),
        json!({"for_each": ["z", "${a}", {"$expr": "var.key"}]}),
        json!({"for_each": {"a": {"size": 1.5, "none": null}}, "lifecycle": {"ignore_changes": "all"}}),
        json!({"import_id": "prod:${x}", "moved_from": ["module.a[\"b\"].aws_eks_node_group.c[0]", "aws_eks_node_group.d"]}),
    ];
    for terraform in all {
        let owns_size = terraform["lifecycle"]["ignore_changes"] != "all";
        let patch = json!({"spec": {"node_group_name": null}, "autoscaler_owns_size": owns_size});
        let mut pool = pools::example(pools::EKS, &patch);
        pool["terraform"] = terraform;
        assert_survives(pools::read(&pool), &[Layout::Root, Layout::Fragment], "meta-arguments");
    }
}

#[test]
fn a_plain_block_keeps_its_place_after_a_dynamic_one() {
    let entry = |reason: Value| json!({"node_monitoring_condition": "A", "node_unhealthy_reason": reason, "min_repair_wait_time_mins": 10, "repair_action": "Replace"});
    let dynamic = json!({"$dynamic": {"for_each": expr::wrap("var.all"), "iterator": "r", "content": entry(expr::wrap("r.value"))}});
    let overrides = json!([entry("first".into()), dynamic, entry(expr::wrap("var.last"))]);
    let spec = json!({"node_repair_config": {"enabled": true, "node_repair_config_overrides": overrides}});
    assert_survives(pools::read(&pools::example(pools::EKS, &json!({"spec": spec}))), LAYOUTS, "order");
}

#[test]
fn awkward_text_survives_as_a_key_and_a_value() {
    const PIECES: [&str; 9] = ["", "$", "%", "{", "}", "\"", "\\", "\r", "\u{feff}"];
    let texts = (0..9_usize.pow(4)).map(|n| (0..4).map(|place| PIECES[n / 9_usize.pow(place) % 9]).collect::<String>());
    for some in texts.collect::<Vec<_>>().chunks(200) {
        let for_each: Value = some.iter().map(|text| (text.clone(), text.clone())).collect();
        let patch = json!({"spec": {"node_group_name": null}, "terraform": {"for_each": for_each}});
        assert_survives(pools::read(&pools::example(pools::EKS, &patch)), &[Layout::Fragment], "text");
    }
}
