//! One thing about a pool: where it stands in the source, and how sure it is.

use serde_json::Value;

use crate::base::{Expr, Pointer};
use crate::model::{SpecValue, is_zero};

#[derive(Clone, Debug, PartialEq)]
pub struct Fact<T> {
    pub state: State<T>,
    /// The argument that says it or, if that is missing, where it belongs.
    pub at: Pointer,
    /// A sentence on why it cannot be told, or on what this reading of the argument leaves out.
    pub caveat: Option<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum State<T> {
    Known(T),
    /// Not written. The provider or the cloud fills it in.
    Defaulted(T),
    /// It cannot be told, but is usually this. Only a conversion uses the guess.
    Likely(T),
    /// It cannot be told, but this expression gives it.
    Expression(String),
    Unknown,
}

impl<T> Fact<T> {
    pub fn new(node: &SpecValue, state: State<T>) -> Self {
        Self { state, at: node.pointer().clone(), caveat: None }
    }

    pub fn unknown(node: &SpecValue) -> Self {
        Self::new(node, State::Unknown)
    }

    /// What follows from the node, whether that is written or left out.
    pub fn given(node: &SpecValue, value: T) -> Self {
        Self::new(node, if node.is_absent() { State::Defaulted(value) } else { State::Known(value) })
    }

    /// Reads an argument or else its default. As for the providers, empty text is no value.
    pub fn read(node: &SpecValue, parse: impl FnOnce(&Value) -> Option<T>) -> Self {
        let state = match (node.expression(), node.value().filter(|value| *value != "")) {
            (Some(source), _) => Expr::parse(source).map_or(State::Unknown, |expr| State::Expression(expr.text)),
            (None, Some(value)) => parse(value).map_or(State::Unknown, State::Known),
            (None, None) if node.is_unknown() => State::Unknown,
            (None, None) => default_of(node).and_then(parse).map_or(State::Unknown, State::Defaulted),
        };
        Self::new(node, state)
    }

    /// The value, if it is sure.
    pub fn known(&self) -> Option<&T> {
        match &self.state {
            State::Known(value) | State::Defaulted(value) => Some(value),
            _ => None,
        }
    }

    /// The value, or the guess at it.
    pub fn likely(&self) -> Option<&T> {
        if let State::Likely(value) = &self.state { Some(value) } else { self.known() }
    }

    /// An expression is lost, as it gives the value before `change`.
    pub fn map<U>(self, change: impl FnOnce(T) -> U) -> Fact<U> {
        let state = match self.state {
            State::Known(value) => State::Known(change(value)),
            State::Defaulted(value) => State::Defaulted(change(value)),
            State::Likely(value) => State::Likely(change(value)),
            State::Expression(_) | State::Unknown => State::Unknown,
        };
        Fact { state, at: self.at, caveat: self.caveat }
    }

    pub fn noting(self, caveat: impl Into<String>) -> Self {
        Self { caveat: Some(caveat.into()), ..self }
    }

    pub fn noting_if(self, applies: bool, caveat: &str) -> Self {
        if applies { self.noting(caveat) } else { self }
    }
}

fn default_of<'a>(node: &SpecValue<'a>) -> Option<&'a Value> {
    node.argument().default.as_ref().or(node.argument().implied.as_ref())
}

impl Fact<String> {
    pub fn text(node: &SpecValue) -> Self {
        Self::read(node, |value| value.as_str().map(Into::into))
    }

    /// A fact for each element of a list or of its default. A list that cannot be told is one such fact.
    pub fn texts(list: &SpecValue) -> Vec<Self> {
        if list.is_unknown() {
            return vec![Self::unknown(list)];
        }
        if list.is_filled() {
            return list.items().iter().map(Self::text).collect();
        }
        let defaults = default_of(list).and_then(Value::as_array).into_iter().flatten().filter_map(Value::as_str);
        defaults.map(|text| Self::new(list, State::Defaulted(text.into()))).collect()
    }
}

impl Fact<u64> {
    /// A number that is 0 while it is unset and has no default.
    pub fn count(node: &SpecValue) -> Self {
        if node.is_absent() && default_of(node).is_none() {
            Self::given(node, 0)
        } else {
            Self::read(node, Value::as_u64)
        }
    }

    /// A number for which the provider takes 0 as unset.
    pub fn amount(node: &SpecValue) -> Self {
        if node.value().is_some_and(is_zero) {
            Self::new(node, default_of(node).and_then(Value::as_u64).map_or(State::Unknown, State::Defaulted))
        } else {
            Self::read(node, Value::as_u64)
        }
    }
}

impl Fact<bool> {
    /// A switch that is off while it is unset and has no default.
    pub fn flag(node: &SpecValue) -> Self {
        if node.is_absent() && default_of(node).is_none() {
            Self::given(node, false)
        } else {
            Self::read(node, Value::as_bool)
        }
    }

    /// Whether a choice is `wanted`. Of a value that is not on the list, as a waiver lets through, it cannot be told.
    pub fn is(node: &SpecValue, wanted: &str) -> Self {
        let listed = |value: &Value| node.argument().choices().contains(value).then(|| value == wanted);
        Self::read(node, listed)
    }

    pub fn holds(&self) -> bool {
        self.known() == Some(&true)
    }
}
