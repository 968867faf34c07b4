use serde_json::{Number, Value};

use super::Expr;
use crate::base::hcl::Key;
use crate::base::{Expression, hcl};

/// A Terraform type constraint.
#[derive(Debug)]
pub enum Constraint {
    Any,
    String,
    Number,
    Bool,
    Sequence(Box<Constraint>),
    Map(Box<Constraint>),
    Tuple(Vec<Constraint>),
    /// Each attribute, and whether it is optional.
    Object(Vec<(String, Constraint, bool)>),
}

impl Constraint {
    pub fn parse(source: &str) -> Option<Self> {
        // A type calls nothing and reads nothing, and that holds for the defaults inside `optional` too.
        let expr = Expr::parse(source).ok()?;
        let is_type_word = |word: &str| ["any", "string", "number", "bool"].contains(&word);
        let is_constructor = |word: &str| ["list", "set", "map", "tuple", "object", "optional"].contains(&word);
        let is_inert = expr.references.iter().all(|reference| is_type_word(&reference.root))
            && expr.functions.iter().all(|function| is_constructor(function));
        Self::from_tree(&hcl::parse_expression(source).ok()?).filter(|_| is_inert)
    }

    fn from_tree(tree: &Expression) -> Option<Self> {
        if let Some(word) = tree.as_name() {
            return match word {
                "any" => Some(Self::Any),
                "string" => Some(Self::String),
                "number" => Some(Self::Number),
                "bool" => Some(Self::Bool),
                _ => None,
            };
        }
        let Expression::Call(call) = tree else { return None };
        match (call.name.as_str(), call.arguments.as_slice()) {
            ("list" | "set", [element]) => Some(Self::Sequence(Self::from_tree(element)?.into())),
            ("map", [element]) => Some(Self::Map(Self::from_tree(element)?.into())),
            ("tuple", [Expression::List(elements)]) => {
                elements.iter().map(Self::from_tree).collect::<Option<_>>().map(Self::Tuple)
            }
            ("object", [Expression::Object(attributes)]) => {
                let attributes = attributes.iter().map(|(key, value)| match (key, value.arguments_of("optional")) {
                    (Key::Name(name), Some([ty] | [ty, _])) => Some((name.clone(), Self::from_tree(ty)?, true)),
                    (Key::Name(name), None) => Some((name.clone(), Self::from_tree(value)?, false)),
                    _ => None,
                });
                attributes.collect::<Option<_>>().map(Self::Object)
            }
            _ => None,
        }
    }

    /// Whether Terraform can convert the value.
    pub fn admits(&self, value: &Value) -> bool {
        match (self, value) {
            (Self::Any, _) | (_, Value::Null) | (Self::Number, Value::Number(_)) | (Self::Bool, Value::Bool(_)) => true,
            (Self::String, _) => !value.is_array() && !value.is_object(),
            (Self::Number, Value::String(text)) => text.parse::<Number>().is_ok(),
            (Self::Bool, Value::String(text)) => text == "true" || text == "false",
            (Self::Sequence(element), Value::Array(items)) => items.iter().all(|item| element.admits(item)),
            (Self::Map(element), Value::Object(entries)) => entries.values().all(|entry| element.admits(entry)),
            (Self::Tuple(elements), Value::Array(items)) => {
                elements.len() == items.len() && elements.iter().zip(items).all(|(element, item)| element.admits(item))
            }
            (Self::Object(attributes), Value::Object(entries)) => attributes
                .iter()
                .all(|(name, ty, optional)| entries.get(name).map_or(*optional, |entry| ty.admits(entry))),
            _ => false,
        }
    }
}
