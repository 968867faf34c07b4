//! A value that is known without running Terraform.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use super::is_marker;
use crate::base::Expression;
use crate::base::hcl::{Call, Key};

#[derive(Clone, Debug, PartialEq)]
pub enum Known {
    Scalar(Value),
    List(Vec<Known>),
    /// Apart from a list, as its elements are their own keys.
    Set(BTreeSet<String>),
    Map(BTreeMap<String, Known>),
}

impl Known {
    pub fn scalar(value: impl Into<Value>) -> Self {
        Self::Scalar(value.into())
    }

    pub fn is_null(&self) -> bool {
        matches!(self, Self::Scalar(Value::Null))
    }

    pub fn flag(&self) -> Option<bool> {
        if let Self::Scalar(value) = self { value.as_bool() } else { None }
    }

    /// As Terraform converts it to text. Not for a fraction, whose digits could differ.
    pub fn text(&self) -> Option<String> {
        match self {
            Self::Scalar(Value::String(text)) => Some(text.clone()),
            Self::Scalar(value) if value.is_boolean() || value.is_i64() => Some(value.to_string()),
            _ => None,
        }
    }

    pub fn get(&self, key: &Self) -> Option<&Self> {
        match (self, key) {
            (Self::Map(entries), _) => entries.get(&key.text()?),
            (Self::List(items), Self::Scalar(index)) => items.get(usize::try_from(index.as_u64()?).ok()?),
            _ => None,
        }
    }

    /// The keys and values, in the order that Terraform takes them.
    pub fn into_entries(self) -> Option<Vec<(Self, Self)>> {
        Some(match self {
            Self::Scalar(_) => return None,
            Self::List(items) => (0_u64..).map(Self::scalar).zip(items).collect(),
            Self::Set(keys) => keys.into_iter().map(|key| (Self::scalar(key.clone()), Self::scalar(key))).collect(),
            Self::Map(entries) => entries.into_iter().map(|(key, value)| (Self::scalar(key), value)).collect(),
        })
    }

    fn children(&self) -> Box<dyn Iterator<Item = &Self> + '_> {
        match self {
            Self::List(items) => Box::new(items.iter()),
            Self::Map(entries) => Box::new(entries.values()),
            _ => Box::new(std::iter::empty()),
        }
    }

    /// Each value in it that could be a password.
    pub fn texts(&self) -> Vec<String> {
        let own = match self {
            Self::Set(keys) => keys.iter().cloned().collect(),
            _ => Vec::from_iter(self.text().filter(|_| self.flag().is_none())),
        };
        own.into_iter().filter(|text| !text.is_empty()).chain(self.children().flat_map(Self::texts)).collect()
    }

    /// Whether it, or anything in it, passes the test.
    pub fn holds(&self, test: &impl Fn(&Self) -> bool) -> bool {
        test(self) || self.children().any(|child| child.holds(test))
    }

    /// Roughly its bytes of memory, and the comparisons of keys that it takes to parse.
    pub fn weight(&self) -> usize {
        const NODE: usize = 64;
        let own = match self {
            Self::Scalar(value) => value.as_str().map_or(0, str::len),
            Self::List(_) => 0,
            Self::Set(keys) => keys.iter().map(|key| NODE + key.len()).sum(),
            Self::Map(entries) => 8 * NODE + entries.len().pow(2) / 2 + entries.keys().map(String::len).sum::<usize>(),
        };
        NODE + own + self.children().map(Self::weight).sum::<usize>()
    }

    pub fn depth(&self) -> usize {
        self.children().map(|child| child.depth() + 1).max().unwrap_or(0)
    }

    /// Whether Terraform would convert neither to make the two of one type.
    pub fn is_typed_like(&self, other: &Self) -> bool {
        match (self, other) {
            _ if self.is_null() || other.is_null() => true,
            (Self::Scalar(one), Self::Scalar(other)) => std::mem::discriminant(one) == std::mem::discriminant(other),
            (Self::Set(_), Self::Set(_)) => true,
            (Self::Map(one), Self::Map(other)) if one.keys().eq(other.keys()) => {
                one.values().zip(other.values()).all(|(one, other)| one.is_typed_like(other))
            }
            (Self::List(_), Self::List(_)) | (Self::Map(_), Self::Map(_)) => {
                let all: Vec<_> = self.children().chain(other.children()).collect();
                all.iter().all(|one| !one.holds(&Self::is_null))
                    && all.windows(2).all(|pair| pair[0].is_typed_like(pair[1]))
            }
            _ => false,
        }
    }

    /// `None` if a key would be mistaken for a marker. A set becomes a list.
    pub fn to_json(&self) -> Option<Value> {
        match self {
            Self::Scalar(value) => Some(value.clone()),
            Self::List(items) => items.iter().map(Self::to_json).collect(),
            Self::Set(keys) => Some(keys.iter().cloned().collect()),
            Self::Map(entries) if entries.keys().any(|key| is_marker(key)) => None,
            Self::Map(entries) => entries.iter().map(|(key, value)| Some((key.clone(), value.to_json()?))).collect(),
        }
    }

    /// As an expression that may stand anywhere in another.
    pub fn to_tree(&self) -> Expression {
        let text = |text: &String| Expression::Text(text.clone());
        match self {
            Self::Scalar(Value::String(literal)) => text(literal),
            Self::Scalar(Value::Bool(flag)) => Expression::Bool(*flag),
            Self::Scalar(Value::Number(number)) if number.as_f64().is_some_and(f64::is_sign_negative) => {
                Expression::Parenthesis(Expression::Number(number.to_string()).into())
            }
            Self::Scalar(Value::Number(number)) => Expression::Number(number.to_string()),
            Self::Scalar(_) => Expression::Null,
            Self::List(items) => Expression::List(items.iter().map(Self::to_tree).collect()),
            Self::Set(keys) => {
                let arguments = vec![Expression::List(keys.iter().map(text).collect())];
                Expression::Call(Call { name: "toset".into(), arguments, expands: false })
            }
            Self::Map(entries) => Expression::Object(
                entries.iter().map(|(key, value)| (Key::Expression(text(key)), value.to_tree())).collect(),
            ),
        }
    }
}
