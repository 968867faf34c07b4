//! One thing about a pool: where it stands in the source, and how sure it is.

use serde_json::Value;

use crate::base::{Expr, Pointer};
use crate::model::{SpecValue, is_zero};

#[derive(Clone, Debug, PartialEq)]
pub struct Fact<T> {
    pub state: State<T>,
    /// The argument that says it or, if that is missing, where it belongs.
    pub at: Pointer,
    /// A sentence on why it is unknown, or on what this fact leaves out of the argument.
    pub caveat: Option<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum State<T> {
    Known(T),
    /// Not written. The provider or the cloud fills it in.
    Defaulted(T),
    /// It is unknown, but is usually this. Only a conversion uses the guess.
    Likely(T),
    /// It is unknown, but this expression gives it.
    Expression(String),
    Unknown,
}

impl<T> Fact<T> {
    pub fn new(place: &SpecValue, state: State<T>) -> Self {
        Self { state, at: place.pointer().clone(), caveat: None }
    }

    pub fn unknown(place: &SpecValue) -> Self {
        Self::new(place, State::Unknown)
    }

    /// What follows from the argument, whether that is written or left out.
    pub fn given(place: &SpecValue, value: T) -> Self {
        Self::new(place, if place.is_absent() { State::Defaulted(value) } else { State::Known(value) })
    }

    /// Reads an argument or else its default. As for the providers, empty text is no value.
    pub fn read(place: &SpecValue, parse: impl FnOnce(&Value) -> Option<T>) -> Self {
        let state = match (place.expression(), place.value().filter(|value| *value != "")) {
            (Some(source), _) => Expr::parse(source).map_or(State::Unknown, |expr| State::Expression(expr.text)),
            (None, Some(value)) => parse(value).map_or(State::Unknown, State::Known),
            (None, None) if place.is_unknown() => State::Unknown,
            (None, None) => default_of(place).and_then(parse).map_or(State::Unknown, State::Defaulted),
        };
        Self::new(place, state)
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

fn default_of<'a>(place: &SpecValue<'a>) -> Option<&'a Value> {
    place.argument().default.as_ref().or(place.argument().implied.as_ref())
}

impl Fact<String> {
    pub fn text(place: &SpecValue) -> Self {
        Self::read(place, |value| value.as_str().map(Into::into))
    }

    /// A fact for each element of a list or of its default. A list that is unknown is one such fact.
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
    pub fn count(place: &SpecValue) -> Self {
        if place.is_absent() && default_of(place).is_none() {
            Self::given(place, 0)
        } else {
            Self::read(place, Value::as_u64)
        }
    }

    /// A number for which the provider takes 0 as unset.
    pub fn amount(place: &SpecValue) -> Self {
        if place.value().is_some_and(is_zero) {
            Self::new(place, default_of(place).and_then(Value::as_u64).map_or(State::Unknown, State::Defaulted))
        } else {
            Self::read(place, Value::as_u64)
        }
    }
}

impl Fact<bool> {
    /// A switch that is off while it is unset and has no default.
    pub fn flag(place: &SpecValue) -> Self {
        if place.is_absent() && default_of(place).is_none() {
            Self::given(place, false)
        } else {
            Self::read(place, Value::as_bool)
        }
    }

    /// Whether a choice is `wanted`. Unknown for a value that is not on the list, as a waiver lets through.
    pub fn is(place: &SpecValue, wanted: &str) -> Self {
        let listed = |value: &Value| place.argument().choices().contains(value).then(|| value == wanted);
        Self::read(place, listed)
    }

    pub fn holds(&self) -> bool {
        self.known() == Some(&true)
    }
}
