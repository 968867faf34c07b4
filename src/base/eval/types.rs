//! Terraform's types, and the one that it chooses for values that must share one.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::{Evaluator, Origin, Value, Work, convert};
use crate::base::hcl::Key;
use crate::base::{Expr, Expression, hcl};

#[derive(Clone, Debug, PartialEq)]
pub enum Type {
    /// In a constraint, any type. Of a value, that of a bare `null` and of the elements of `tolist([])`.
    Any,
    /// Terraform knows it, and we do not.
    Unknown,
    String,
    Number,
    Bool,
    List(Arc<Self>),
    Set(Arc<Self>),
    Map(Arc<Self>),
    Tuple(Arc<[Self]>),
    Object(Arc<BTreeMap<Arc<str>, Attribute>>),
}

#[derive(Clone, Debug)]
pub struct Attribute {
    pub ty: Type,
    /// For an optional one in a constraint: its default, or null.
    pub default: Option<Value>,
}

impl PartialEq for Attribute {
    fn eq(&self, other: &Self) -> bool {
        self.ty == other.ty
    }
}

impl Type {
    pub(super) fn object(attributes: impl Iterator<Item = (Arc<str>, Self)>) -> Self {
        Self::Object(Arc::new(attributes.map(|(name, ty)| (name, Attribute { ty, default: None })).collect()))
    }

    /// Reads the type of a stack's variable.
    pub fn parse(source: &str) -> Option<Self> {
        Self::of_variable(&hcl::parse_expression(source).ok().filter(Self::is_inert)?, None)
    }

    /// Whether it is a type that calls nothing and reads nothing, not even for the defaults inside `optional`.
    pub fn is_inert(tree: &Expression) -> bool {
        let is_type_word = |word: &str| ["any", "string", "number", "bool", "list", "map"].contains(&word);
        let is_constructor = |word: &str| ["list", "set", "map", "tuple", "object", "optional"].contains(&word);
        Expr::of_tree(tree).is_ok_and(|expr| {
            expr.references.iter().all(|reference| is_type_word(&reference.root) && reference.attributes.is_empty())
                && expr.functions.iter().all(|function| is_constructor(function))
        }) && Self::of_variable(tree, None).is_some()
    }

    /// A variable's type may also be a bare `list` or `map`. `origin` is for its defaults.
    pub fn of_variable(tree: &Expression, origin: Option<Origin>) -> Option<Self> {
        match tree.as_name() {
            Some("list") => Some(Self::List(Self::Any.into())),
            Some("map") => Some(Self::Map(Self::Any.into())),
            _ => Self::from_tree(tree, origin),
        }
    }

    pub fn from_tree(tree: &Expression, origin: Option<Origin>) -> Option<Self> {
        let inner = |tree| Self::from_tree(tree, origin);
        let call = match tree {
            Expression::Call(call) => call,
            Expression::Parenthesis(tree) => return inner(tree),
            _ => {
                let words =
                    [("any", Self::Any), ("string", Self::String), ("number", Self::Number), ("bool", Self::Bool)];
                return words.into_iter().find(|(word, _)| tree.as_name() == Some(word)).map(|(_, ty)| ty);
            }
        };
        match (call.name.as_str(), call.arguments.as_slice()) {
            ("list", [element]) => Some(Self::List(inner(element)?.into())),
            ("set", [element]) => Some(Self::Set(inner(element)?.into())),
            ("map", [element]) => Some(Self::Map(inner(element)?.into())),
            ("tuple", [Expression::List(elements, _)]) => {
                elements.iter().map(inner).collect::<Option<_>>().map(Self::Tuple)
            }
            ("object", [Expression::Object(attributes, spans)]) => {
                let attribute = |(index, (key, tree)): (usize, &(Key, Expression))| {
                    let Key::Name(name) = key else { return None };
                    let origin = origin.map(|origin| spans.get(index).map_or(origin, |span| origin.at(span)));
                    Some((name.as_str().into(), Attribute::from_tree(tree, origin)?))
                };
                Some(Self::Object(Arc::new(attributes.iter().enumerate().map(attribute).collect::<Option<_>>()?)))
            }
            _ => None,
        }
    }

    fn parts(&self) -> Vec<&Self> {
        match self {
            Self::List(element) | Self::Set(element) | Self::Map(element) => vec![element],
            Self::Tuple(elements) => elements.iter().collect(),
            Self::Object(attributes) => attributes.values().map(|attribute| &attribute.ty).collect(),
            _ => Vec::new(),
        }
    }

    pub fn holds(&self, part: &Self) -> bool {
        self == part || self.parts().into_iter().any(|inner| inner.holds(part))
    }

    pub(super) fn is_primitive(&self) -> bool {
        matches!(self, Self::String | Self::Number | Self::Bool)
    }

    /// False where no value of this type converts to the other, not even a null or an empty one.
    pub(super) fn may_become(&self, other: &Self) -> bool {
        let all = |own: &Self, element: &Self| own.parts().into_iter().all(|part| part.may_become(element));
        match (self, other) {
            (Self::Any | Self::Unknown, _) | (_, Self::Any | Self::Unknown) => true,
            (Self::Number, Self::Bool) | (Self::Bool, Self::Number) => false,
            (Self::List(_) | Self::Set(_) | Self::Tuple(_), Self::List(element) | Self::Set(element))
            | (Self::Map(_) | Self::Object(_), Self::Map(element)) => all(self, element),
            (Self::List(_) | Self::Set(_) | Self::Tuple(_), Self::Tuple(_))
            | (Self::Map(_) | Self::Object(_), Self::Object(_)) => true,
            _ => self.is_primitive() && other.is_primitive(),
        }
    }

    /// The type of an unknown value that meets this constraint.
    pub fn as_promised(&self) -> Self {
        if self.holds(&Self::Any) { Self::Unknown } else { self.clone() }
    }

    /// The one type that Terraform converts all of these to. `Unknown` wherever that is not sure, and where it has none.
    pub(super) fn unify(types: &[&Self]) -> Self {
        let unified = Self::unify_parts(types);
        // Where the parts have no common type, Terraform tries other shapes for the whole.
        let is_in_doubt = unified.holds(&Self::Unknown) && !types.iter().any(|ty| ty.holds(&Self::Unknown));
        if is_in_doubt { Self::Unknown } else { unified }
    }

    fn unify_parts(types: &[&Self]) -> Self {
        let typed: Vec<&Self> = types.iter().copied().filter(|ty| **ty != Self::Any).collect();
        let all = |test: fn(&Self) -> bool| typed.iter().all(|ty| test(ty));
        let of_all_parts = || Arc::new(Self::unify_parts(&typed.iter().flat_map(|ty| ty.parts()).collect::<Vec<_>>()));
        let Some(&first) = typed.first() else { return Self::Any };
        // Terraform unifies a collection and a bare null in more than one way.
        if typed.len() < types.len() && !all(Self::is_primitive) {
            return Self::Unknown;
        }
        if typed.iter().all(|ty| *ty == first) {
            return first.clone();
        }
        if typed.iter().all(|ty| ty.has_the_parts_of(first)) {
            let parts: Vec<_> = typed.iter().map(|ty| ty.parts()).collect();
            let mut unified =
                (0..).map(|index| Self::unify_parts(&parts.iter().map(|parts| parts[index]).collect::<Vec<_>>()));
            return match first {
                Self::Object(attributes) => Self::object(attributes.keys().cloned().zip(unified)),
                _ => Self::Tuple(unified.by_ref().take(parts[0].len()).collect()),
            };
        }
        let has_set = typed.iter().any(|ty| matches!(ty, Self::Set(_)));
        match () {
            () if all(Self::is_primitive) && typed.contains(&&Self::String) => Self::String,
            () if all(|ty| matches!(ty, Self::Object(_) | Self::Map(_))) => Self::Map(of_all_parts()),
            () if all(|ty| matches!(ty, Self::Tuple(_) | Self::List(_))) => Self::List(of_all_parts()),
            () if all(|ty| matches!(ty, Self::Set(_))) => Self::Set(of_all_parts()),
            // A tuple goes into a set as the set is, with no common type for their elements.
            () if has_set && all(|ty| matches!(ty, Self::Set(_) | Self::Tuple(_))) => {
                let unified = Self::Set(of_all_parts());
                if typed.iter().all(|ty| matches!(ty, Self::Tuple(_)) || **ty == unified) {
                    unified
                } else {
                    Self::Unknown
                }
            }
            () => Self::Unknown,
        }
    }

    fn has_the_parts_of(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Tuple(one), Self::Tuple(other)) => one.len() == other.len(),
            (Self::Object(one), Self::Object(other)) => one.keys().eq(other.keys()),
            _ => false,
        }
    }

    /// Whether Terraform may be able to convert the value to it.
    pub fn admits(&self, value: &serde_json::Value) -> bool {
        convert(&value.into(), self).is_ok()
    }
}

impl Attribute {
    fn from_tree(tree: &Expression, origin: Option<Origin>) -> Option<Self> {
        let (ty, default) = match tree.arguments_of("optional") {
            Some([ty]) => (ty, Some(Value::NULL)),
            Some([ty, default]) => (ty, Some(Evaluator::new(&(), &Work::default()).value_at(default, origin))),
            _ => (tree, None),
        };
        Some(Self { ty: Type::from_tree(ty, origin)?, default })
    }
}
