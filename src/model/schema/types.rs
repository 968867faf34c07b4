use std::fmt;

use serde::Deserialize;

/// An argument's type, written as Terraform would: `string`, `set(string)`, `block`, `list(block)`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(try_from = "String")]
pub struct Type {
    pub nesting: Nesting,
    pub element: Element,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Nesting {
    #[default]
    One,
    List,
    /// Written as a list, but order and repeats mean nothing.
    Set,
    Map,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Element {
    String,
    Number,
    Bool,
    Any,
    #[default]
    Block,
}

impl Type {
    pub const fn one(element: Element) -> Self {
        Self { nesting: Nesting::One, element }
    }

    pub fn is_sequence(self) -> bool {
        matches!(self.nesting, Nesting::List | Nesting::Set)
    }
}

impl TryFrom<String> for Type {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let nestings = [Nesting::One, Nesting::List, Nesting::Set, Nesting::Map];
        let elements = [Element::String, Element::Number, Element::Bool, Element::Any, Element::Block];
        let mut all = nestings.into_iter().flat_map(|nesting| elements.map(|element| Self { nesting, element }));
        all.find(|ty| ty.to_string() == text).ok_or_else(|| format!("{text} is not a type"))
    }
}

impl fmt::Display for Type {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let element = match self.element {
            Element::String => "string",
            Element::Number => "number",
            Element::Bool => "bool",
            Element::Any => "any",
            Element::Block => "block",
        };
        match self.nesting {
            Nesting::One => formatter.write_str(element),
            Nesting::List => write!(formatter, "list({element})"),
            Nesting::Set => write!(formatter, "set({element})"),
            Nesting::Map => write!(formatter, "map({element})"),
        }
    }
}
