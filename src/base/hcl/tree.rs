//! HCL as a syntax tree. Its text is the text that Terraform reads, with every escape resolved.

use std::ops::Range;

pub use hcl_edit::expr::{BinaryOperator, UnaryOperator};
pub use hcl_edit::template::Strip;

/// An argument or a block in a file.
pub struct Entry {
    pub name: String,
    pub span: Range<usize>,
    pub content: Content,
}

pub enum Content {
    Attribute(Attribute),
    Block { labels: Vec<String>, body: Vec<Entry> },
}

#[derive(Clone)]
pub struct Attribute {
    pub value: Expression,
    /// False if it has a heredoc whose white space may differ from Terraform's.
    pub is_exact: bool,
}

#[derive(Clone, Debug)]
pub enum Expression {
    Null,
    Bool(bool),
    /// As it is written.
    Number(String),
    Text(String),
    /// Quoted, or a heredoc.
    Template(Vec<Part>),
    Name(String),
    Traversal(Box<Self>, Vec<Accessor>),
    Call(Call),
    List(Vec<Self>, Spans),
    Object(Vec<(Key, Self)>, Spans),
    Parenthesis(Box<Self>),
    Unary(UnaryOperator, Box<Self>),
    Binary(BinaryOperator, Box<[Self; 2]>),
    Conditional(Box<[Self; 3]>),
    For(Box<For>),
}

/// Where in its file each element or entry is. Empty if that is not known.
pub type Spans = Vec<Range<usize>>;

#[derive(Clone, Debug)]
pub enum Accessor {
    Attribute(String),
    Index(Expression),
    /// `.0`
    LegacyIndex(u64),
    /// `[*]`
    Splat,
    /// `.*`
    AttributeSplat,
}

#[derive(Clone, Debug)]
pub struct Call {
    /// With its namespace, if any.
    pub name: String,
    pub arguments: Vec<Expression>,
    /// `...` follows the last argument.
    pub expands: bool,
}

#[derive(Clone, Debug)]
pub enum Key {
    Name(String),
    Expression(Expression),
}

/// `for key, value in collection`
#[derive(Clone, Debug)]
pub struct Loop {
    pub names: Vec<String>,
    pub collection: Expression,
}

#[derive(Clone, Debug)]
pub struct For {
    pub head: Loop,
    /// It makes an object.
    pub key: Option<Expression>,
    pub value: Expression,
    pub groups: bool,
    pub condition: Option<Expression>,
}

/// A piece of a template. Each `Strip` is the `~` marks of one `${ }` or `%{ }`.
#[derive(Clone, Debug)]
pub enum Part {
    Text(String),
    Interpolation(Expression, Strip),
    If { condition: Expression, then: Vec<Part>, otherwise: Option<(Strip, Vec<Part>)>, strips: [Strip; 2] },
    For { head: Loop, body: Vec<Part>, strips: [Strip; 2] },
}

impl Expression {
    pub fn as_name(&self) -> Option<&str> {
        if let Self::Name(name) = self { Some(name) } else { None }
    }

    pub fn as_text(&self) -> Option<&str> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }

    /// The arguments, if this calls `function` without `...`.
    pub fn arguments_of(&self, function: &str) -> Option<&[Self]> {
        match self {
            Self::Call(Call { name, arguments, expands: false }) if name == function => Some(arguments),
            _ => None,
        }
    }

    /// The expressions directly inside it, apart from those in a template.
    pub fn children(&self) -> Vec<&Self> {
        match self {
            Self::List(items, _) | Self::Call(Call { arguments: items, .. }) => items.iter().collect(),
            Self::Object(entries, _) => entries.iter().map(|(_, value)| value).collect(),
            Self::Parenthesis(inner) | Self::Unary(_, inner) | Self::Traversal(inner, _) => vec![inner],
            Self::Binary(_, sides) => sides.iter().collect(),
            Self::Conditional(choice) => choice.iter().collect(),
            Self::For(each) => vec![&each.head.collection, &each.value],
            _ => Vec::new(),
        }
    }

    /// Where its elements or entries are, by index or key.
    pub fn parts(&self) -> Vec<(String, Range<usize>)> {
        match self {
            Self::List(_, spans) => (0..).map(|index: usize| index.to_string()).zip(spans.clone()).collect(),
            Self::Object(entries, spans) => {
                let named = entries.iter().zip(spans.clone());
                named.filter_map(|((key, _), span)| Some((key.as_text()?.into(), span))).collect()
            }
            _ => Vec::new(),
        }
    }

    /// `x` for `"${x}"`, which keeps its type. Anything else as it is.
    pub fn unwrapped(&self) -> &Self {
        match self {
            Self::Template(parts) if let [Part::Interpolation(only, _)] = parts.as_slice() => only.unwrapped(),
            _ => self,
        }
    }
}

impl Key {
    /// The key, if it is written out.
    pub fn as_text(&self) -> Option<&str> {
        match self {
            Self::Name(name) => Some(name),
            Self::Expression(key) => key.as_text(),
        }
    }
}

impl Part {
    /// Text or an interpolation: no directive, and no `~` that strips white space.
    pub fn is_simple(&self) -> bool {
        matches!(self, Self::Text(_) | Self::Interpolation(_, Strip::None))
    }
}
