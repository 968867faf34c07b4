//! Checks the variables that a stack's settings refine.

use std::collections::BTreeMap;

use hcl_edit::expr::{Expression, ObjectKey};
use serde_json::{Number, Value};

use super::StackReport;
use super::expressions::RESERVED_VARIABLES;
use crate::base::{EXPR, Pointer, expr, quoted, shown};
use crate::model::{
    Check, Element, Example, Level, Nesting, Pool, Report, Rule, Stack, Type, Use, Variable, variable_usage,
};

pub const RULES: &[&Rule] = &[&VARIABLE];

pub fn check(variables: &BTreeMap<String, Variable>, report: &mut Report) {
    for (name, variable) in variables {
        let at = Pointer::new("/variables").key(name);
        if RESERVED_VARIABLES.contains(&name.as_str()) {
            report.add(&VARIABLE, &at, format!("Terraform reserves the name {name}. Choose another."));
        }
        if variable.default.as_ref().is_some_and(holds_expression) {
            report.add(
                &VARIABLE,
                &at.key("default"),
                "A default is a plain value: Terraform takes no expression there.",
            );
        }
        let Some(source) = &variable.ty else { continue };
        match (Constraint::parse(source), &variable.default) {
            (None, _) => {
                let message = format!("{} is not a Terraform type. Write it like list(string).", quoted(source));
                report.add(&VARIABLE, &at.key("type"), message);
            }
            (Some(constraint), Some(default)) if !constraint.admits(default) => {
                report.add(
                    &VARIABLE,
                    &at.key("default"),
                    format!("The default, {}, is not of the type {source}.", shown(default)),
                );
            }
            _ => {}
        }
    }
}

/// Checks each refined variable against the places that use it.
pub fn check_uses(stack: &Stack, uses: &[(&Pool, Vec<Use>)], report: &mut StackReport) {
    let refined = &stack.settings.variables;
    if refined.is_empty() {
        return;
    }
    let inferred = variable_usage(uses.iter().flat_map(|(_, uses)| uses));
    for (pool, usage) in uses.iter().flat_map(|(pool, uses)| uses.iter().map(move |usage| (*pool, usage))) {
        let Some((name, variable)) =
            usage.expr.as_ref().ok().and_then(|expr| refined.get_key_value(expr.as_variable()?))
        else {
            continue;
        };
        let declared = variable.ty.as_deref().and_then(Constraint::parse);
        let problem = match (usage.ty, declared, &variable.default) {
            _ if variable.sensitive == Some(true) && usage.pointer.as_str() == "/terraform/for_each" => {
                "is sensitive, and Terraform takes no sensitive value in for_each".into()
            }
            (Some(wanted), Some(declared), _) if !declared.has_the_shape_of(wanted) => {
                format!("has a type that cannot become {wanted}")
            }
            // Without a type of its own, it is declared with the one that its uses tell.
            (Some(wanted), None, Some(default))
                if inferred[name.as_str()].ty().is_some() && !Constraint::of(wanted).admits(default) =>
            {
                format!("is used as {wanted}, which its default is not")
            }
            _ => continue,
        };
        report.of(pool).add(
            &VARIABLE,
            &usage.pointer,
            format!("var.{name} {problem}. Change it in the stack's settings."),
        );
    }
}

fn holds_expression(value: &Value) -> bool {
    match value {
        Value::Object(entries) => entries.contains_key(EXPR) || entries.values().any(holds_expression),
        Value::Array(items) => items.iter().any(holds_expression),
        _ => false,
    }
}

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
        let expr = expr::Expr::parse(source).ok()?;
        let is_type_word = |word: &str| ["any", "string", "number", "bool"].contains(&word);
        let is_constructor = |word: &str| ["list", "set", "map", "tuple", "object", "optional"].contains(&word);
        let is_inert = expr.references.iter().all(|reference| is_type_word(&reference.root))
            && expr.functions.iter().all(|function| is_constructor(function));
        expr::with_syntax_tree(source, Self::from_tree).ok()?.filter(|_| is_inert)
    }

    fn from_tree(tree: &Expression) -> Option<Self> {
        if let Some(word) = tree.as_variable() {
            return match word.as_str() {
                "any" => Some(Self::Any),
                "string" => Some(Self::String),
                "number" => Some(Self::Number),
                "bool" => Some(Self::Bool),
                _ => None,
            };
        }
        let call = tree.as_func_call().filter(|call| call.args.len() == 1)?;
        match (call.name.name.as_str(), call.args.get(0)?) {
            ("list" | "set", element) => Some(Self::Sequence(Self::from_tree(element)?.into())),
            ("map", element) => Some(Self::Map(Self::from_tree(element)?.into())),
            ("tuple", Expression::Array(elements)) => {
                elements.iter().map(Self::from_tree).collect::<Option<_>>().map(Self::Tuple)
            }
            ("object", Expression::Object(attributes)) => {
                let attributes = attributes.iter().map(|(key, value)| {
                    let ObjectKey::Ident(name) = key else { return None };
                    let optional = value
                        .expr()
                        .as_func_call()
                        .filter(|call| call.name.name.as_str() == "optional" && call.args.len() <= 2);
                    let ty = optional.map_or(Some(value.expr()), |call| call.args.get(0))?;
                    Some((name.as_str().to_owned(), Self::from_tree(ty)?, optional.is_some()))
                });
                attributes.collect::<Option<_>>().map(Self::Object)
            }
            _ => None,
        }
    }

    fn of(ty: Type) -> Self {
        let element = match ty.element {
            Element::String => Self::String,
            Element::Number => Self::Number,
            Element::Bool => Self::Bool,
            Element::Any | Element::Block => Self::Any,
        };
        match ty.nesting {
            Nesting::One => element,
            Nesting::List | Nesting::Set => Self::Sequence(element.into()),
            Nesting::Map => Self::Map(element.into()),
        }
    }

    fn has_the_shape_of(&self, ty: Type) -> bool {
        match self {
            Self::Any => true,
            Self::String | Self::Number | Self::Bool => ty.nesting == Nesting::One,
            Self::Sequence(_) | Self::Tuple(_) => ty.is_sequence(),
            Self::Map(_) | Self::Object(_) => ty.nesting == Nesting::Map,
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

pub const VARIABLE: Rule = Rule {
    id: "variable",
    level: Level::Unwaivable,
    reason: "Terraform refuses a variable with a reserved name, a type that does not parse, or a default of another type.",
    remedy: "Correct what the message names.",
    source: "Terraform language: input variables",
    example: Example::Stack(r#"{"settings": {"variables": {"size": {"type": "number", "default": "large"}}}}"#),
    check: Check::Inline,
};
