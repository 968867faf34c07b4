//! A value as Terraform has it: with a type, and perhaps with unknown parts. A clone shares its content.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use serde_json::Value as Json;
use unicode_normalization::UnicodeNormalization;

use super::unknown::Hint;
use super::{Cause, Outcome, Stop, Type, Unknown};
use crate::base::Expression;
use crate::base::expr::is_marker;
use crate::base::hcl::{Call, Key};

/// What one value takes in memory, apart from its content.
pub(super) const NODE_BYTES: usize = 64;
/// A float holds this many decimal digits for sure. Terraform's numbers hold more.
const EXACT_DIGITS: usize = 15;
pub(super) const LARGEST_NUMBER: f64 = 1e15;

#[derive(Clone, Debug)]
pub struct Value {
    pub data: Data,
    pub origin: Option<Origin>,
}

/// Where a value was written.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Origin {
    /// How far that is from the user. A computed value takes the nearest origin among its operands.
    pub distance: u16,
    pub file: u32,
    start: u32,
    end: u32,
}

impl Origin {
    pub fn at(self, span: &Range<usize>) -> Self {
        let [start, end] = [span.start, span.end].map(|offset| u32::try_from(offset).unwrap_or(u32::MAX));
        Self { start, end, ..self }
    }

    pub fn span(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    pub fn contains(self, other: Self) -> bool {
        self.file == other.file && self.start <= other.start && other.end <= self.end
    }

    pub fn in_file(file: usize, distance: u16) -> Self {
        Self { distance, file: u32::try_from(file).unwrap_or(u32::MAX), start: 0, end: 0 }
    }
}

#[derive(Clone, Debug)]
pub enum Data {
    Null(Type),
    Bool(bool),
    /// Only one that prints as Terraform's does.
    Number(f64),
    Text(Arc<str>),
    /// A tuple, a list, or a set in Terraform's order.
    Sequence(Arc<Collection<Vec<Value>>>),
    /// An object or a map.
    Mapping(Arc<Collection<Entries>>),
    Unknown(Arc<Unknown>),
}

pub type Entries = BTreeMap<Arc<str>, Value>;

#[derive(Debug)]
pub struct Collection<T> {
    pub items: T,
    /// `None` for a tuple or an object, whose items each have their own.
    pub ty: Option<Type>,
    size: Size,
}

#[derive(Clone, Copy, Debug)]
struct Size {
    weight: usize,
    depth: usize,
    is_known: bool,
}

impl Size {
    fn of<'v>(children: impl Iterator<Item = (usize, &'v Value)>) -> Self {
        children.fold(Self { weight: NODE_BYTES, depth: 1, is_known: true }, |all, (key_bytes, child)| {
            let own = child.size();
            Self {
                weight: all.weight.saturating_add(own.weight).saturating_add(key_bytes),
                depth: all.depth.max(own.depth + 1),
                is_known: all.is_known && own.is_known,
            }
        })
    }
}

impl From<Data> for Value {
    fn from(data: Data) -> Self {
        Self { data, origin: None }
    }
}

impl From<bool> for Value {
    fn from(flag: bool) -> Self {
        Data::Bool(flag).into()
    }
}

impl From<usize> for Value {
    fn from(count: usize) -> Self {
        Data::Number(count as f64).into()
    }
}

impl From<&str> for Value {
    /// Terraform composes Unicode in every text.
    fn from(text: &str) -> Self {
        Data::Text(if text.is_ascii() { text.into() } else { text.nfc().collect::<String>().into() }).into()
    }
}

impl From<Unknown> for Value {
    fn from(unknown: Unknown) -> Self {
        Data::Unknown(unknown.into()).into()
    }
}

impl From<Cause> for Value {
    fn from(cause: Cause) -> Self {
        Unknown::new(Type::Unknown, [cause]).into()
    }
}

impl From<&Json> for Value {
    fn from(json: &Json) -> Self {
        match json {
            Json::Null => Self::NULL,
            Json::Bool(flag) => (*flag).into(),
            Json::Number(number) => Self::number(&number.to_string()),
            Json::String(text) => text.as_str().into(),
            Json::Array(items) => Self::tuple(items.iter().map(Into::into).collect()),
            Json::Object(entries) => Self::object(entries.iter().map(|(key, value)| (key_of(key), value.into()))),
        }
    }
}

pub(super) fn key_of(text: &str) -> Arc<str> {
    Value::from(text).as_text().map_or_else(|| text.into(), Arc::clone)
}

impl Value {
    pub const NULL: Self = Self { data: Data::Null(Type::Any), origin: None };

    /// Takes the digits of a number that Terraform reads. One that has too many for a float is unknown.
    pub fn number(source: &str) -> Self {
        let digits = source.split(['e', 'E']).next().unwrap_or_default().trim_matches(['-', '0', '.']).replace('.', "");
        let is_exact = |float: &f64| {
            let is_plain_zero = digits.is_empty() && float.is_sign_positive();
            digits.len() <= EXACT_DIGITS && float.abs() < LARGEST_NUMBER && (float.is_normal() || is_plain_zero)
        };
        let exact = source.parse().ok().filter(is_exact);
        exact.map_or_else(|| Unknown::new(Type::Number, []).into(), |float| Data::Number(float).into())
    }

    pub fn tuple(items: Vec<Self>) -> Self {
        Self::sequence(items, None)
    }

    pub(super) fn list(element: Type, items: Vec<Self>) -> Self {
        Self::sequence(items, Some(Type::List(element.into())))
    }

    pub(super) fn sequence(items: Vec<Self>, ty: Option<Type>) -> Self {
        let size = Size::of(items.iter().map(|item| (0, item)));
        Data::Sequence(Collection { items, ty, size }.into()).into()
    }

    pub fn object<K: Into<Arc<str>>>(entries: impl IntoIterator<Item = (K, Self)>) -> Self {
        Self::mapping(entries.into_iter().map(|(key, value)| (key.into(), value)).collect(), None)
    }

    pub(super) fn mapping(items: Entries, ty: Option<Type>) -> Self {
        let size = Size::of(items.iter().map(|(key, value)| (key.len(), value)));
        Data::Mapping(Collection { items, ty, size }.into()).into()
    }

    /// With this origin, unless it has one.
    pub fn from_origin(self, origin: Option<Origin>) -> Self {
        Self { origin: self.origin.or(origin), ..self }
    }

    /// As if it had been written at `origin`, wherever it was written outside it.
    pub fn claimed_by(&self, origin: Origin) -> Self {
        let claim = |child: &Self| child.claimed_by(origin);
        let value = match &self.data {
            Data::Sequence(all) => Self::sequence(all.items.iter().map(claim).collect(), all.ty.clone()),
            Data::Mapping(all) => {
                Self::mapping(all.items.iter().map(|(key, item)| (key.clone(), claim(item))).collect(), all.ty.clone())
            }
            other => other.clone().into(),
        };
        value.from_origin(self.origin.filter(|own| origin.contains(*own)).or(Some(origin)))
    }

    fn size(&self) -> Size {
        let plain = Size { weight: NODE_BYTES, depth: 0, is_known: true };
        match &self.data {
            Data::Sequence(all) => all.size,
            Data::Mapping(all) => all.size,
            Data::Text(text) => Size { weight: NODE_BYTES + text.len(), ..plain },
            Data::Unknown(_) if let Some(inner) = self.unconverted() => Size { is_known: false, ..inner.size() },
            Data::Unknown(_) => Size { is_known: false, ..plain },
            Data::Null(_) | Data::Bool(_) | Data::Number(_) => plain,
        }
    }

    /// Roughly the bytes that it would take if it shared nothing.
    pub fn weight(&self) -> usize {
        self.size().weight
    }

    pub fn depth(&self) -> usize {
        self.size().depth
    }

    /// No part of it is unknown.
    pub fn is_known(&self) -> bool {
        self.size().is_known
    }

    pub fn is_null(&self) -> bool {
        matches!(self.data, Data::Null(_))
    }

    pub fn is_set(&self) -> bool {
        matches!(&self.data, Data::Sequence(all) if matches!(all.ty, Some(Type::Set(_))))
    }

    /// What is known of it, if it is unknown as a whole.
    pub fn unknown(&self) -> Option<&Unknown> {
        if let Data::Unknown(unknown) = &self.data { Some(unknown) } else { None }
    }

    pub(super) fn unconverted(&self) -> Option<&Self> {
        if let Hint::Unconverted(inner) = &self.unknown()?.hint { Some(inner) } else { None }
    }

    /// For a place that converts it to a type of its own, where a doubt about its present type does not matter.
    pub fn before_conversion(&self) -> Self {
        self.unconverted().unwrap_or(self).clone().from_origin(self.origin)
    }

    pub fn as_text(&self) -> Option<&Arc<str>> {
        if let Data::Text(text) = &self.data { Some(text) } else { None }
    }

    pub fn ty(&self) -> Type {
        match &self.data {
            Data::Null(ty) => ty.clone(),
            Data::Bool(_) => Type::Bool,
            Data::Number(_) => Type::Number,
            Data::Text(_) => Type::String,
            Data::Unknown(unknown) => unknown.ty.clone(),
            Data::Sequence(all) => {
                all.ty.clone().unwrap_or_else(|| Type::Tuple(all.items.iter().map(Self::ty).collect()))
            }
            Data::Mapping(all) => all
                .ty
                .clone()
                .unwrap_or_else(|| Type::object(all.items.iter().map(|(key, item)| (key.clone(), item.ty())))),
        }
    }

    /// Whether it is a list, a set or a map of this very type, and that has no attribute which could take a default.
    pub fn has_plain_type(&self, ty: &Type) -> bool {
        let is_plain =
            matches!(ty, Type::List(element) | Type::Set(element) | Type::Map(element) if element.is_primitive());
        let own = match &self.data {
            Data::Sequence(all) => all.ty.as_ref(),
            Data::Mapping(all) => all.ty.as_ref(),
            _ => None,
        };
        is_plain && own == Some(ty)
    }

    pub fn children(&self) -> impl Iterator<Item = &Self> {
        let items = if let Data::Sequence(all) = &self.data { all.items.as_slice() } else { &[] };
        let entries = if let Data::Mapping(all) = &self.data { Some(all.items.values()) } else { None };
        items.iter().chain(entries.into_iter().flatten())
    }

    /// Whether it, or anything in it, passes the test.
    pub fn holds(&self, test: &impl Fn(&Self) -> bool) -> bool {
        test(self) || self.children().any(|child| child.holds(test))
    }

    fn refuse<T>(&self, wanted: &'static str) -> Outcome<T> {
        Err(match self.data {
            Data::Unknown(_) => Stop::Unknown,
            Data::Null(_) => Stop::Fails("a value is null"),
            _ => Stop::Fails(wanted),
        })
    }

    /// This and the next four convert it as Terraform converts an operand.
    pub fn text(&self) -> Outcome<Arc<str>> {
        match &self.unconverted().unwrap_or(self).data {
            Data::Text(text) => Ok(text.clone()),
            Data::Bool(flag) => Ok(flag.to_string().into()),
            Data::Number(number) => Ok(number.to_string().into()),
            _ => self.refuse("a value is not text"),
        }
    }

    pub fn float(&self) -> Outcome<f64> {
        let is_decimal = |text: &str| text.bytes().all(|byte| byte.is_ascii_digit() || b"-.".contains(&byte));
        // Go also reads exponents, hexadecimal and infinity.
        let may_be_number = |text: &str| {
            text.bytes().all(|byte| byte.is_ascii_hexdigit() || b"+-._xXpPoO".contains(&byte))
                && text.contains(char::is_numeric)
                || text.to_lowercase().ends_with("inf")
        };
        match &self.unconverted().unwrap_or(self).data {
            Data::Number(number) => Ok(*number),
            Data::Text(text) if is_decimal(text) && text.parse::<f64>().is_ok() => Self::number(text).float(),
            Data::Text(text) if may_be_number(text) => Err(Stop::Unknown),
            _ => self.refuse("a value is not a number"),
        }
    }

    pub fn whole(&self) -> Outcome<i64> {
        Some(self.float()?).filter(|number| number.fract() == 0.0).map(|number| number as i64).ok_or(Stop::Unknown)
    }

    pub fn flag(&self) -> Outcome<bool> {
        match &self.unconverted().unwrap_or(self).data {
            Data::Bool(flag) => Ok(*flag),
            Data::Text(text) if ["true", "1", "false", "0"].contains(&&**text) => Ok(["true", "1"].contains(&&**text)),
            _ => self.refuse("a value is not true or false"),
        }
    }

    pub fn items(&self) -> Outcome<&[Self]> {
        if let Data::Sequence(all) = &self.data { Ok(&all.items) } else { self.refuse("a value is not a list") }
    }

    pub fn entries(&self) -> Outcome<&Entries> {
        if let Data::Mapping(all) = &self.data { Ok(&all.items) } else { self.refuse("a value is not a map") }
    }

    /// The keys and values, as `for` and `dynamic` take them.
    pub fn pairs(&self) -> Outcome<Vec<(Self, Self)>> {
        let pair = |key: Self, item: &Self| {
            let item = item.clone().from_origin(self.origin);
            (key.from_origin(item.origin), item)
        };
        Ok(match &self.data {
            Data::Mapping(all) => {
                all.items.iter().map(|(key, item)| pair(Data::Text(key.clone()).into(), item)).collect()
            }
            _ if self.is_set() => self.children().map(|item| pair(item.clone(), item)).collect(),
            _ => self.items()?.iter().enumerate().map(|(index, item)| pair(index.into(), item)).collect(),
        })
    }

    /// `None` if a part is unknown, or if a key would be mistaken for a marker. A set becomes a list.
    pub fn to_json(&self) -> Option<Json> {
        match &self.data {
            Data::Null(_) => Some(Json::Null),
            Data::Bool(flag) => Some((*flag).into()),
            Data::Number(number) if number.fract() == 0.0 => Some((*number as i64).into()),
            Data::Number(number) => Some((*number).into()),
            Data::Text(text) => Some((&**text).into()),
            Data::Sequence(all) => all.items.iter().map(Self::to_json).collect(),
            Data::Mapping(all) if all.items.keys().any(|key| is_marker(key)) => None,
            Data::Mapping(all) => all.items.iter().map(|(key, item)| Some((&**key, item.to_json()?))).collect(),
            Data::Unknown(_) => None,
        }
    }

    /// As an expression that may stand anywhere in another, if one can give it with its very type.
    pub fn to_tree(&self) -> Option<Expression> {
        let typed = |tree: Expression, ty: &Option<Type>| {
            let (function, element) = match ty {
                None => return Some(tree),
                Some(Type::List(element)) => ("tolist", element),
                Some(Type::Set(element)) => ("toset", element),
                Some(Type::Map(element)) => ("tomap", element),
                Some(_) => return None,
            };
            let is_shown = self.children().next().map_or(Type::Any, Self::ty) == **element;
            is_shown.then(|| Expression::Call(Call { name: function.into(), arguments: vec![tree], expands: false }))
        };
        match &self.data {
            Data::Null(Type::Any) => Some(Expression::Null),
            Data::Bool(flag) => Some(Expression::Bool(*flag)),
            Data::Number(number) if *number < 0.0 => {
                Some(Expression::Parenthesis(Expression::Number(number.to_string()).into()))
            }
            Data::Number(number) => Some(Expression::Number(number.to_string())),
            Data::Text(text) => Some(Expression::Text(text.to_string())),
            Data::Sequence(all) => {
                let items = all.items.iter().map(Self::to_tree).collect::<Option<_>>()?;
                typed(Expression::List(items, Vec::new()), &all.ty)
            }
            Data::Mapping(all) => {
                let entry = |(key, item): (&Arc<str>, &Self)| {
                    Some((Key::Expression(Expression::Text(key.to_string())), item.to_tree()?))
                };
                typed(Expression::Object(all.items.iter().map(entry).collect::<Option<_>>()?, Vec::new()), &all.ty)
            }
            Data::Null(_) | Data::Unknown(_) => None,
        }
    }
}
