//! Rendered JSON against `shape.json`, which is read here afresh and not through the description.

use std::fs;

use poolsmith::CATALOG;
use poolsmith::engine::check;
use poolsmith::engine::render::{Options, render};
use poolsmith::model::{Settings, Stack};
use serde_json::{Map, Value, json};

use super::{WORKERS, kinds};
use crate::clouds::table::Example;
use crate::support::cases;

pub fn rendered(pool: &Value) -> Value {
    let stack = Stack::standalone(
        [check::check_alone(pool.clone().into(), &CATALOG).into_valid().unwrap()],
        Settings::default(),
        &CATALOG,
    );
    serde_json::from_str(&render(&stack, Options::default(), &CATALOG).unwrap()).unwrap()
}

struct Shapes(Map<String, Value>);

impl Shapes {
    fn of(kind: &str) -> Self {
        let file = format!("{}/src/catalog/kinds/{kind}/shape.json", env!("CARGO_MANIFEST_DIR"));
        Self(serde_json::from_str(&fs::read_to_string(file).unwrap()).unwrap())
    }

    /// Why the provider would refuse `body` as the block whose arguments start with `prefix`.
    fn faults(&self, prefix: &str, body: &Value) -> Vec<String> {
        let Some(body) = body.as_object() else { return vec![format!("{prefix} is no block")] };
        let required = self.0.iter().filter(|(_, shape)| shape["presence"] == "required");
        let own = required.filter_map(|(path, _)| path.strip_prefix(prefix)).filter(|name| !name.contains('.'));
        let mut faults: Vec<_> =
            own.filter(|name| !body.contains_key(*name)).map(|name| format!("{prefix}{name} is missing")).collect();
        for (name, value) in body.iter().filter(|(name, _)| *name != "//") {
            let path = format!("{prefix}{name}");
            let shape = self.0.get(&path).filter(|shape| shape["presence"] != "output");
            let inside = |block| self.faults(&format!("{path}."), block);
            match (shape.and_then(|shape| shape["type"].as_str()), value) {
                (None, _) => faults.push(format!("{path} cannot be set")),
                (Some("block"), _) => faults.extend(inside(value)),
                (Some("list(block)" | "set(block)"), Value::Array(blocks)) => {
                    faults.extend(blocks.iter().flat_map(inside))
                }
                (Some(ty), _) if ty.contains("block") || !fits(ty, value) => faults.push(format!("{path} is no {ty}")),
                _ => {}
            }
        }
        faults
    }
}

fn fits(ty: &str, value: &Value) -> bool {
    match (ty.trim_end_matches(')').split_once('('), value) {
        (_, Value::String(text)) => ty == "string" || (text.starts_with("${") && text.ends_with('}')),
        (Some(("list" | "set", element)), Value::Array(items)) => items.iter().all(|item| fits(element, item)),
        (Some(("map", element)), Value::Object(entries)) => entries.values().all(|entry| fits(element, entry)),
        _ => (ty == "number" && value.is_number()) || (ty == "bool" && value.is_boolean()),
    }
}

/// The place of every value, so that none can be dropped, renamed or moved.
fn places(value: &Value, at: &str) -> Vec<String> {
    match value {
        Value::Object(entries) if !entries.contains_key("$expr") => {
            let given = entries.iter().filter(|(key, _)| *key != "//");
            given.flat_map(|(key, child)| places(child, &format!("{at}/{key}"))).collect()
        }
        Value::Array(items) => {
            items.iter().zip(0..).flat_map(|(item, index)| places(item, &format!("{at}/{index}"))).collect()
        }
        _ => vec![at.to_owned()],
    }
}

#[test]
fn every_good_spec_renders_in_the_providers_shapes() {
    for (kind, is_lookup) in kinds().map(|kind| (kind.name, kind.is_data_source())) {
        let shapes = Shapes::of(kind);
        let good: Vec<_> = cases::validation(kind).into_iter().filter(|case| case.expect == "accept").collect();
        assert!(!good.is_empty(), "{kind}");
        for case in good {
            let file = rendered(&case.pool());
            let (section, other) = if is_lookup { ("data", "resource") } else { ("resource", "data") };
            let body = &file[section][kind]["pool"];
            assert_eq!(shapes.faults("", body), [""; 0], "{}", case.id);
            assert_eq!(places(body, ""), places(&case.spec, ""), "{}", case.id);
            assert_eq!(file.get(other), None, "{}", case.id);
            let provider = &file["terraform"]["required_providers"]["tencentcloud"];
            assert_eq!(provider["source"], "tencentcloudstack/tencentcloud", "{}", case.id);
            let passwords = ["/password", "/worker_config/password", "/auto_scaling_config/password"];
            for password in passwords.iter().filter_map(|pointer| body.pointer(pointer)?.as_str()) {
                let variable = password.strip_prefix("${var.").and_then(|rest| rest.strip_suffix('}')).unwrap();
                assert_eq!(file["variable"][variable]["sensitive"], true, "{}", case.id);
            }
        }
    }
}

#[test]
fn the_shape_check_refuses_what_the_provider_does() {
    let body = json!({"count": 2, "gpu_args": {"driver": [{}]}, "id": "a", "labels": [], "taints": "${var.x}", "unschedulable": true});
    let expected = [
        "cluster_id is missing",
        "worker_config is missing",
        "count cannot be set",
        "gpu_args.driver is no map(string)",
        "id cannot be set",
        "labels is no map(string)",
        "taints is no list(block)",
        "unschedulable is no number",
    ];
    assert_eq!(Shapes::of(WORKERS).faults("", &body), expected);
}

#[test]
fn the_count_of_machines_stays_apart_from_the_count_of_resources() {
    let mut pool = Example::of(WORKERS).pool("worker_config.count: 5");
    for copies in [json!(null), json!(3)] {
        pool["terraform"] = json!({"count": copies});
        let body = &rendered(&pool)["resource"][WORKERS]["batch"];
        assert_eq!((&body["worker_config"]["count"], &body["count"]), (&json!(5), &copies));
    }
}
