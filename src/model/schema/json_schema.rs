//! A schema as JSON Schema (2020-12).
//!
//! It describes the clean form, with types, choices and ranges. The server takes looser input than this, and
//! checks more.

use serde_json::{Map, Value, json};

use super::{Argument, Element, Nesting, Presence};
use crate::base::{DYNAMIC, EXPR};
use crate::model::Catalog;

/// The schema of an object that holds `block`'s arguments. It has no `$ref`, so it can stand anywhere.
pub fn json_schema(block: &Argument, catalog: &Catalog) -> Value {
    let properties: Map<String, Value> =
        block.inputs().map(|child| (child.name.clone(), property(child, catalog))).collect();
    let required = block.inputs().filter(|child| child.presence == Presence::Required).map(|child| &*child.name);
    let mut schema = json!({"type": "object", "properties": properties, "additionalProperties": false});
    let required: Vec<&str> = required.collect();
    if !required.is_empty() {
        schema["required"] = required.into();
    }
    schema
}

fn property(argument: &Argument, catalog: &Catalog) -> Value {
    let mut schema = match argument.ty.nesting {
        Nesting::One => element(argument, catalog),
        Nesting::Map => {
            collection(argument, json!({"type": "object", "additionalProperties": element(argument, catalog)}))
        }
        Nesting::List | Nesting::Set => {
            collection(argument, json!({"type": "array", "items": element(argument, catalog)}))
        }
    };
    if let Some(keyword) = &argument.keyword {
        schema = json!({"anyOf": [schema, {"type": "string", "enum": [keyword]}]});
    }
    let help = argument.help_with_versions();
    schema["description"] = match argument.default.as_ref().or(argument.implied.as_ref()) {
        // Not the `default` keyword: generated clients would send it, and only what is given is stored.
        Some(default) => format!("{help} Default: `{default}`.").into(),
        None => help.into(),
    };
    if argument.deprecated {
        schema["deprecated"] = true.into();
    }
    schema
}

fn collection(argument: &Argument, schema: Value) -> Value {
    if argument.literal || argument.is_block() { schema } else { json!({"anyOf": [schema, expression()]}) }
}

fn element(argument: &Argument, catalog: &Catalog) -> Value {
    let (mut schema, alternative) = match argument.ty.element {
        Element::Any => return json!({}),
        Element::String if argument.sensitive && !argument.literal => return expression(),
        Element::Block => (json_schema(argument, catalog), dynamic()),
        Element::String => (json!({"type": "string"}), expression()),
        Element::Bool => (json!({"type": "boolean"}), expression()),
        Element::Number => (json!({"type": if argument.fractional { "number" } else { "integer" }}), expression()),
    };
    let certain = argument
        .checks
        .iter()
        .filter(|limits| !(limits.only_warn(catalog) || limits.keys || limits.or_zero || limits.ignore_case));
    for limits in certain {
        let keywords = [
            ("enum", (!limits.values.is_empty()).then(|| limits.values.clone().into())),
            ("minimum", limits.min.map(Value::from)),
            ("maximum", limits.max.map(Value::from)),
            ("maxLength", limits.max_length.map(Value::from)),
        ];
        for (keyword, value) in keywords.into_iter().filter_map(|(keyword, value)| Some((keyword, value?))) {
            schema[keyword] = value;
        }
    }
    if argument.literal { schema } else { json!({"anyOf": [schema, alternative]}) }
}

fn only(key: &str, value: &Value) -> Value {
    json!({"type": "object", "properties": {key: value}, "required": [key], "additionalProperties": false})
}

fn expression() -> Value {
    only(EXPR, &json!({"type": "string"}))
}

/// Repeating a block's schema for its dynamic content would double the whole at each level.
fn dynamic() -> Value {
    only(DYNAMIC, &json!({"type": "object", "required": ["for_each", "content"]}))
}
