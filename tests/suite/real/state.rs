//! Builds the state that applying a plan would leave, with no cloud to apply it to.
//!
//! What the provider plans is kept. What it leaves to the cloud gets the described default, or else a zero value.

use poolsmith::model::{Argument, Element, Kind, Nesting, Presence};
use serde_json::{Map, Value, json};

use crate::support::terraform::Plan;

/// A resource's copies as state holds them, by the resource's name.
pub fn instances(kind: &Kind, created: &Plan) -> Map<String, Value> {
    let mut resources = Map::new();
    let planned = created.0["planned_values"]["root_module"]["resources"].as_array().unwrap();
    let schema_version = &planned[0]["schema_version"];
    for resource in created.0["resource_changes"].as_array().unwrap() {
        let change = &resource["change"];
        let mut attributes = settled(kind.spec(), &change["after"], &change["after_unknown"]);
        attributes["id"] = "id".into();
        let mut instance = json!({"schema_version": schema_version, "attributes": attributes});
        if let Some(key) = resource.get("index") {
            instance["index_key"] = key.clone();
        }
        let copies = resources.entry(resource["name"].as_str().unwrap()).or_insert_with(|| json!([]));
        copies.as_array_mut().unwrap().push(instance);
    }
    resources
}

/// A state file with these instances under these names.
pub fn file<'a>(kind: &Kind, resources: impl Iterator<Item = (String, &'a Value)>) -> Value {
    let provider = format!("provider[\"registry.opentofu.org/{}\"]", kind.provider.source);
    let resource = |(name, instances)| json!({"mode": "managed", "type": kind.name, "name": name, "provider": provider, "instances": instances});
    json!({"version": 4, "serial": 1, "lineage": "test", "resources": Vec::from_iter(resources.map(resource))})
}

fn settled(block: &Argument, planned: &Value, unknown: &Value) -> Value {
    let value = |argument: &Argument| {
        let (planned, unknown) = (&planned[&argument.name], &unknown[&argument.name]);
        match planned {
            _ if unknown == true => reported(argument),
            Value::Array(blocks) if argument.is_block() => {
                blocks.iter().enumerate().map(|(index, one)| settled(argument, one, &unknown[index])).collect()
            }
            // A provider writes a nested block whole.
            Value::Null if !block.path.is_empty() => zero(argument),
            _ => planned.clone(),
        }
    };
    block.arguments.values().map(|argument| (argument.name.clone(), value(argument))).collect()
}

fn reported(argument: &Argument) -> Value {
    if !argument.is_block() {
        return argument.default.clone().unwrap_or_else(|| zero(argument));
    }
    let has_defaults = argument.descendants().iter().any(|inner| inner.default.is_some());
    if argument.presence != Presence::Computed || argument.ty.is_sequence() || !has_defaults {
        return json!([]);
    }
    json!([Map::from_iter(argument.arguments.values().map(|inner| (inner.name.clone(), reported(inner))))])
}

fn zero(argument: &Argument) -> Value {
    match (argument.ty.nesting, argument.ty.element) {
        (Nesting::Map, _) => json!({}),
        (Nesting::List | Nesting::Set, _) | (_, Element::Block) => json!([]),
        (_, Element::Bool) => json!(false),
        (_, Element::Number) => json!(0),
        _ => json!(""),
    }
}
