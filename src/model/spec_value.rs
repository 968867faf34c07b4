//! How rules read a spec: a place in it, with its schema and what is known of its value.

use std::borrow::Cow;

use serde_json::Value;

use crate::base::{DYNAMIC, EXPR, Pointer, expr};
use crate::model::{Argument, Element, Nesting, Operation, Type};

/// A place is absent, known, or unknown. Unknown is an expression, a dynamic block, a value of the wrong type, or
/// anything beneath one. The readers (`text`, `int`, ...) give `None` unless it is known, so a rule written with
/// them skips what is unknown.
#[derive(Clone, Debug)]
pub struct SpecValue<'a> {
    state: State<'a>,
    /// Borrowed while it is the argument's own, as rules look at many places and report on few.
    pointer: Cow<'a, Pointer>,
    argument: &'a Argument,
    /// An argument that is absent may be there under another name.
    is_open: bool,
}

#[derive(Clone, Copy, Debug)]
enum State<'a> {
    Absent,
    /// Absent, and read as its default.
    Assumed(&'a Value),
    Known(&'a Value),
    Opaque(&'a Value),
    BeneathOpaque,
}

impl<'a> SpecValue<'a> {
    /// Takes the normal form, in which `null` marks a value that could not be read.
    pub fn new(value: Option<&'a Value>, argument: &'a Argument, pointer: Pointer) -> Self {
        Self::at(value, argument, Cow::Owned(pointer))
    }

    /// The whole of what `argument` describes.
    pub fn root(value: &'a Value, argument: &'a Argument) -> Self {
        Self::at(Some(value), argument, Cow::Borrowed(&argument.pointer))
    }

    fn at(value: Option<&'a Value>, argument: &'a Argument, pointer: Cow<'a, Pointer>) -> Self {
        let is_opaque = |value: &Value| match value {
            Value::Object(entries) => entries.contains_key(EXPR) || entries.contains_key(DYNAMIC),
            // Several dynamic blocks that stand for one.
            Value::Array(_) => argument.ty == Type::one(Element::Block),
            _ => value.is_null(),
        };
        let state = match value {
            None => State::Absent,
            Some(value) if is_opaque(value) => State::Opaque(value),
            Some(value) => State::Known(value),
        };
        Self { state, pointer, argument, is_open: false }
    }

    /// For a spec of a provider that names its arguments otherwise: one that is absent reads as unknown.
    pub fn open(self) -> Self {
        Self { is_open: true, ..self }
    }

    /// The argument at a dotted path through single blocks.
    pub fn get(&self, path: &str) -> Self {
        if let Some(argument) = self.argument.arguments.get(path) {
            return self.child(argument);
        }
        let steps = path.split_once('.');
        debug_assert!(steps.is_some(), "{} has no argument {path}", self.pointer);
        steps.map_or_else(|| self.entry(path), |(name, rest)| self.get(name).get(rest))
    }

    pub fn each<const N: usize>(&self, paths: [&str; N]) -> [Self; N] {
        paths.map(|path| self.get(path))
    }

    fn child(&self, argument: &'a Argument) -> Self {
        let pointer = match self.pointer {
            Cow::Borrowed(_) => Cow::Borrowed(&argument.pointer),
            Cow::Owned(_) => Cow::Owned(self.pointer.key(&argument.name)),
        };
        self.step(&argument.name, argument, pointer)
    }

    /// One entry of a map.
    pub fn entry(&self, key: &str) -> Self {
        self.step(key, self.argument, Cow::Owned(self.pointer.key(key)))
    }

    fn step(&self, key: &str, argument: &'a Argument, pointer: Cow<'a, Pointer>) -> Self {
        let value = self.value().and_then(|value| value.get(key));
        let place = Self { is_open: self.is_open, ..Self::at(value, argument, pointer) };
        let is_hidden = self.is_unknown() || (self.is_open && value.is_none());
        if is_hidden { Self { state: State::BeneathOpaque, ..place } } else { place }
    }

    /// The elements of a known list, or the blocks of a repeatable block. Each may itself be unknown.
    pub fn items(&self) -> Vec<Self> {
        self.items_of(self.value())
    }

    fn items_of(&self, list: Option<&'a Value>) -> Vec<Self> {
        let items = list.and_then(Value::as_array).into_iter().flatten().enumerate();
        let item = |(index, item)| Self {
            is_open: self.is_open,
            ..Self::new(Some(item), self.argument, self.pointer.index(index))
        };
        items.map(item).collect()
    }

    /// The entries of a known map. Each value may itself be unknown.
    pub fn entries(&self) -> Vec<(&'a str, Self)> {
        let keys = self.value().and_then(Value::as_object).into_iter().flat_map(|map| map.keys());
        keys.map(|key| (key.as_str(), self.entry(key))).collect()
    }

    /// The known texts of a list, each with its place.
    pub fn texts(&self) -> Vec<(&'a str, Self)> {
        self.items().into_iter().filter_map(|item| Some((item.text()?, item))).collect()
    }

    /// The value itself, or the elements or map values of a collection.
    pub fn elements(&self) -> Vec<Self> {
        match self.argument.ty.nesting {
            Nesting::One if self.is_unknown() && self.written().is_some_and(Value::is_array) => {
                self.items_of(self.written())
            }
            Nesting::One => vec![self.clone()],
            Nesting::List | Nesting::Set => self.items(),
            Nesting::Map => self.entries().into_iter().map(|(_, value)| value).collect(),
        }
    }

    /// The arguments that a known block has.
    pub fn children(&self) -> impl Iterator<Item = Self> {
        let names = self.value().and_then(Value::as_object).into_iter().flat_map(|block| block.keys());
        names.filter_map(|name| Some(self.child(self.argument.arguments.get(name)?)))
    }

    /// What a dynamic block repeats; any other node as it is.
    pub fn content(&self) -> Self {
        match self.written().and_then(|value| value.get(DYNAMIC)) {
            Some(dynamic) => Self::new(dynamic.get("content"), self.argument, self.pointer.key(DYNAMIC).key("content")),
            None => self.clone(),
        }
    }

    /// Reads an absent argument as its described default.
    pub fn or_default(mut self) -> Self {
        if let (State::Absent, Some(default)) =
            (self.state, self.argument.default.as_ref().or(self.argument.implied.as_ref()))
        {
            self.state = State::Assumed(default);
        }
        self
    }

    pub fn value(&self) -> Option<&'a Value> {
        match self.state {
            State::Known(value) | State::Assumed(value) => Some(value),
            _ => None,
        }
    }

    /// What stands here in the spec, known or not.
    pub fn written(&self) -> Option<&'a Value> {
        match self.state {
            State::Known(value) | State::Opaque(value) => Some(value),
            _ => None,
        }
    }

    /// Whether the value is known and equals `expected`.
    pub fn is(&self, expected: impl PartialEq<Value>) -> bool {
        self.value().is_some_and(|value| expected == *value)
    }

    pub fn text(&self) -> Option<&'a str> {
        self.value()?.as_str()
    }

    pub fn int(&self) -> Option<i64> {
        self.value()?.as_i64()
    }

    pub fn number(&self) -> Option<f64> {
        self.value()?.as_f64()
    }

    pub fn flag(&self) -> Option<bool> {
        self.value()?.as_bool()
    }

    pub fn expression(&self) -> Option<&'a str> {
        expr::source_of(self.written()?)
    }

    /// Certainly not in the spec.
    pub fn is_absent(&self) -> bool {
        matches!(self.state, State::Absent | State::Assumed(_))
    }

    /// In the spec as a known value. An expression may turn out null, so it is neither set nor absent.
    pub fn is_set(&self) -> bool {
        matches!(self.state, State::Known(_))
    }

    pub fn is_unknown(&self) -> bool {
        matches!(self.state, State::Opaque(_) | State::BeneathOpaque)
    }

    /// Absent, or `""`, `0`, `false`, `[]` or `{}`, which providers mostly take for absent.
    pub fn is_zero(&self) -> bool {
        !self.is_unknown() && self.value().is_none_or(is_zero)
    }

    /// Known, and not zero.
    pub fn is_filled(&self) -> bool {
        self.value().is_some_and(|value| !is_zero(value))
    }

    pub fn pointer(&self) -> &Pointer {
        &self.pointer
    }

    pub fn argument(&self) -> &'a Argument {
        self.argument
    }

    pub fn name(&self) -> &'a str {
        &self.argument.name
    }

    /// A fix that puts `value` here, adding the blocks above it if need be.
    pub fn set(&self, value: impl Into<Value>) -> Operation {
        if self.is_absent() { Operation::add(&self.pointer, value) } else { Operation::replace(&self.pointer, value) }
    }

    pub fn remove(&self) -> Operation {
        Operation::remove(&self.pointer)
    }

    /// A fix that gives this argument or map entry another name.
    pub fn rename(&self, key: &str) -> Operation {
        Operation::rename(&self.pointer, key)
    }

    /// A fix that adds an element to this list of values.
    pub fn append(&self, value: impl Into<Value>) -> Operation {
        if self.is_absent() { self.set(vec![value.into()]) } else { Operation::add(&self.pointer.key("-"), value) }
    }
}

impl AsRef<Pointer> for SpecValue<'_> {
    fn as_ref(&self) -> &Pointer {
        &self.pointer
    }
}

pub fn is_zero(value: &Value) -> bool {
    match value {
        Value::Null => false,
        Value::Bool(flag) => !flag,
        Value::Number(number) => number.as_f64() == Some(0.0),
        Value::String(text) => text.is_empty(),
        Value::Array(items) => items.is_empty(),
        Value::Object(entries) => entries.is_empty(),
    }
}
