//! Turns a stored spec into a body.

use serde_json::Value;

use super::{Assigned, Assignment, Body, Dynamic, Nested, Repetition};
use crate::base::eval::Origin;
use crate::base::hcl::{Call, Key};
use crate::base::{DYNAMIC, Expression, Pointer, expr, hcl};
use crate::model::{Argument, Terraform};

/// `places` gains the pointer that each origin stands for. `None` if an expression does not parse.
pub fn body(spec: &Value, block: &Argument, at: &Pointer, places: &mut Vec<Pointer>) -> Option<Body> {
    let mut read = Body { at: place(at.clone(), places), ..Body::default() };
    for (name, value) in spec.as_object()? {
        let (argument, pointer) = (block.arguments.get(name), at.key(name));
        let assigned = match argument {
            // A running pool's value that nothing tells.
            Some(argument) if value.is_null() && argument.is_block() => {
                Assigned::Verbatim(serde_json::json!({ DYNAMIC: {"for_each": expr::wrap("unknown"), "content": null} }))
            }
            _ if value.is_null() => Assigned::Verbatim(expr::wrap("unknown")),
            Some(argument) if argument.is_block() && !value.as_array().is_some_and(Vec::is_empty) => {
                let listed =
                    value.as_array().into_iter().flatten().enumerate().map(|(index, one)| (one, pointer.index(index)));
                for (one, at) in listed.chain(value.is_object().then(|| (value, pointer.clone()))) {
                    read.add_block(name, nested(one, argument, &at, places)?);
                }
                continue;
            }
            Some(argument) if !argument.sensitive && expr::holds_marker(value) => Assigned::Expression(tree(value)?),
            _ => Assigned::Verbatim(value.clone()),
        };
        read.arguments.push(Assignment { name: name.clone(), at: place(pointer, places), value: assigned });
    }
    Some(read)
}

fn place(pointer: Pointer, places: &mut Vec<Pointer>) -> Origin {
    places.push(pointer);
    Origin::default().at(&(places.len() - 1..places.len()))
}

fn nested(value: &Value, block: &Argument, at: &Pointer, places: &mut Vec<Pointer>) -> Option<Nested> {
    let Some(given) = value.get(DYNAMIC) else {
        return Some(Nested { dynamic: None, body: body(value, block, at, places)? });
    };
    let dynamic = Dynamic {
        at: place(at.clone(), places),
        for_each: tree(&given["for_each"])?,
        iterator: given["iterator"].as_str().unwrap_or(&block.name).into(),
    };
    Some(Nested {
        dynamic: Some(dynamic),
        body: body(&given["content"], block, &at.key(DYNAMIC).key("content"), places)?,
    })
}

pub fn tree(value: &Value) -> Option<Expression> {
    Some(match value {
        Value::Null => Expression::Null,
        Value::Bool(flag) => Expression::Bool(*flag),
        Value::Number(number) => Expression::Number(number.to_string()),
        Value::String(text) => Expression::Text(text.clone()),
        Value::Array(items) => Expression::List(items.iter().map(tree).collect::<Option<_>>()?, Vec::new()),
        Value::Object(_) if let Some(source) = expr::source_of(value) => hcl::parse_expression(source).ok()?,
        Value::Object(entries) => {
            let entry =
                |(key, value): (&String, _)| Some((Key::Expression(Expression::Text(key.clone())), tree(value)?));
            Expression::Object(entries.iter().map(entry).collect::<Option<_>>()?, Vec::new())
        }
    })
}

pub fn repetition(terraform: &Terraform) -> Option<Repetition> {
    Some(match (&terraform.count, &terraform.for_each) {
        (Some(count), _) => Repetition::Count(tree(count)?),
        (None, Some(keys @ Value::Array(_))) => Repetition::ForEach(Expression::Call(Call {
            name: "toset".into(),
            arguments: vec![tree(keys)?],
            expands: false,
        })),
        (None, Some(collection)) => Repetition::ForEach(tree(collection)?),
        (None, None) => Repetition::Once,
    })
}
