//! A Terraform file as blocks and values, which either syntax can print.

use serde_json::Value;

use super::Unrenderable;
use crate::base::{Expr, expr, print};

#[derive(Debug)]
pub struct Block<'a> {
    pub name: &'a str,
    pub labels: Vec<&'a str>,
    pub body: Vec<Item<'a>>,
    /// JSON writes it in an array even when there is one.
    pub is_repeatable: bool,
}

#[derive(Debug)]
pub enum Item<'a> {
    Attribute(&'a str, Term<'a>),
    Block(Block<'a>),
    /// An argument that no schema covers and that holds objects. Only JSON need not tell a map from a block.
    Undescribed(&'a str, Term<'a>),
}

#[derive(Debug)]
pub enum Term<'a> {
    /// A number, a boolean or null.
    Scalar(&'a Value),
    Text(&'a str),
    /// Source that has been parsed.
    Expression(String),
    /// An address, a type or a keyword, which JSON writes as text without `${ }`.
    Bare(String),
    /// A value in a place where JSON has no templates, so that escaping would corrupt it.
    Plain(Value),
    List(Vec<Term<'a>>),
    Object(Vec<(&'a str, Term<'a>)>),
}

impl<'a> Block<'a> {
    pub fn new(name: &'a str, labels: &[&'a str], body: Vec<Item<'a>>) -> Self {
        Self { name, labels: labels.to_vec(), body, is_repeatable: false }
    }

    pub fn repeatable(name: &'a str, body: Vec<Item<'a>>) -> Self {
        Self { is_repeatable: true, ..Self::new(name, &[], body) }
    }
}

impl<'a> Term<'a> {
    pub fn from_value(value: &'a Value) -> Result<Self, Unrenderable> {
        Ok(match value {
            Value::String(text) => Self::Text(text),
            Value::Array(items) => Self::List(items.iter().map(Self::from_value).collect::<Result<_, _>>()?),
            Value::Object(entries) => match expr::source_of(value) {
                Some(source) => Self::Expression(parsed(source)?),
                None => Self::Object(
                    entries
                        .iter()
                        .map(|(key, value)| Ok((key.as_str(), Self::from_value(value)?)))
                        .collect::<Result<_, _>>()?,
                ),
            },
            scalar => Self::Scalar(scalar),
        })
    }

    pub fn bare(source: &str) -> Result<Self, Unrenderable> {
        // Terraform's JSON reader takes no spaces or comments in an address.
        let printed = print::respelt(source);
        printed.map(Self::Bare).map_err(|cause| Unrenderable::Expression(cause.to_string()))
    }

    pub fn bare_list(sources: &[String]) -> Result<Self, Unrenderable> {
        sources.iter().map(|source| Self::bare(source)).collect::<Result<_, _>>().map(Self::List)
    }
}

fn parsed(source: &str) -> Result<String, Unrenderable> {
    Expr::parse(source).map(|expr| expr.text).map_err(|cause| Unrenderable::Expression(cause.to_string()))
}
