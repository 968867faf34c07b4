//! Terraform expressions: what one reads and calls.

mod address;
mod functions;
mod inspect;

use serde_json::{Value, json};

pub use self::address::{Address, Step};
pub use self::functions::ALLOWED as ALLOWED_FUNCTIONS;
use crate::base::{Budget, Expression, Malformed, hcl, print};

pub const EXPR: &str = "$expr";
pub const DYNAMIC: &str = "$dynamic";

/// The source of `{"$expr": source}`.
pub fn source_of(value: &Value) -> Option<&str> {
    value.get(EXPR)?.as_str()
}

pub fn is_marker(key: &str) -> bool {
    key == EXPR || key == DYNAMIC
}

/// Whether the value, or anything in it, passes the test.
pub fn holds(value: &Value, test: fn(&Value) -> bool) -> bool {
    match value {
        _ if test(value) => true,
        Value::Object(entries) => entries.values().any(|inner| holds(inner, test)),
        Value::Array(items) => items.iter().any(|inner| holds(inner, test)),
        _ => false,
    }
}

pub fn holds_marker(value: &Value) -> bool {
    holds(value, |inner| inner.as_object().is_some_and(|entries| entries.keys().any(|key| is_marker(key))))
}

pub fn wrap(source: impl Into<String>) -> Value {
    json!({ EXPR: source.into() })
}

/// An expression that parses.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Expr {
    /// On one line, and safe to put between `${` and `}`.
    pub text: String,
    /// What it reads, without the names that its own `for` clauses bind.
    pub references: Vec<Reference>,
    pub functions: Vec<String>,
    /// It is one reference and nothing else.
    pub is_bare: bool,
}

/// `aws_subnet.private[0].id` has the root `aws_subnet` and the attributes `private` and `id`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Reference {
    pub root: String,
    /// Starts empty if the root is indexed or stands alone, which only an iterator may be.
    pub attributes: Vec<String>,
    /// For each index that may be text, how many attributes come before it. `a.b["c"]` can mean `a.b.c`.
    keys: Vec<usize>,
}

impl Reference {
    /// With `[*]` for each index that may name an attribute.
    pub fn with_keys(&self) -> String {
        let step = |(position, name): (usize, &String)| {
            format!("{}.{name}", "[*]".repeat(self.keys.iter().filter(|before| **before == position).count()))
        };
        std::iter::once(self.root.clone()).chain(self.attributes.iter().enumerate().map(step)).collect()
    }

    pub fn variable(&self) -> Option<&str> {
        self.attributes.first().filter(|_| self.root == "var").map(String::as_str)
    }

    pub fn local(&self) -> Option<&str> {
        self.attributes.first().filter(|_| self.root == "local").map(String::as_str)
    }

    /// Whether it reads something else from one value than from the other. Its first `named` attributes name the value.
    pub fn differs(&self, named: usize, [mut old, mut new]: [Option<&Value>; 2]) -> bool {
        for attribute in self.attributes.iter().skip(named).filter(|_| self.keys.is_empty()) {
            let (Some(Value::Object(before)), Some(Value::Object(after))) = (old, new) else { break };
            (old, new) = (before.get(attribute), after.get(attribute));
        }
        old != new
    }

    /// The resource or data source that this would be, going by its form.
    pub fn target(&self) -> Option<Target<'_>> {
        let (kind, name, attributes) = match (self.root.as_str(), self.attributes.as_slice()) {
            ("data" | "resource", [kind, name, rest @ ..]) => (kind.as_str(), name, rest),
            (kind, [name, rest @ ..]) => (kind, name, rest),
            _ => return None,
        };
        Some(Target { is_data_source: self.root == "data", kind, name, attributes })
    }
}

pub struct Target<'a> {
    pub is_data_source: bool,
    pub kind: &'a str,
    pub name: &'a str,
    /// What is read from it.
    pub attributes: &'a [String],
}

impl std::fmt::Display for Reference {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str(&self.root)?;
        self.attributes.iter().try_for_each(|attribute| write!(formatter, ".{attribute}"))
    }
}

impl Expr {
    pub fn parse(source: &str) -> Result<Self, Malformed> {
        let source = source.trim();
        if let Some(reference) = dotted_name(source) {
            return Ok(Self { text: source.into(), references: vec![reference], functions: Vec::new(), is_bare: true });
        }
        let tree = hcl::parse_expression(source)?;
        // Two parsers may disagree on where a comment, heredoc or escape ends. Terraform must read what was checked, so
        // such text is written afresh from the tree.
        let is_plain = !source.contains(|c: char| c.is_control() || matches!(c, '#' | '\\' | '\u{feff}'))
            && !["//", "/*", "<<", "$$", "%%", "%{"].iter().any(|mark| source.contains(mark))
            && !hcl::repeats_a_key(source);
        let found = inspect::inspect(&tree)?;
        Ok(Self { text: if is_plain { source.into() } else { print::expression(&tree) }, ..found })
    }

    /// What a tree reads and calls. It has no text.
    pub fn of_tree(tree: &Expression) -> Result<Self, Malformed> {
        inspect::inspect(tree)
    }

    /// The variable that the expression is, if it is no more than that.
    pub fn as_variable(&self) -> Option<&str> {
        self.references.first()?.variable().filter(|name| self.text.strip_prefix("var.") == Some(name))
    }

    /// The expression that means what `text` would mean as a Terraform template.
    pub fn from_template(text: &str) -> Option<Self> {
        Self::parse(&print::expression(&hcl::parse_template(text, &Budget::default()).ok()?)).ok()
    }
}

pub fn is_identifier(text: &str) -> bool {
    text.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
        && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'-')
}

/// Most expressions are like `var.cluster_name`, and need no parser.
fn dotted_name(source: &str) -> Option<Reference> {
    let (root, rest) = source.split_once('.')?;
    let is_reference = source.split('.').all(is_identifier) && !matches!(root, "true" | "false" | "null");
    let attributes = || rest.split('.').map(Into::into).collect();
    is_reference.then(|| Reference { root: root.into(), attributes: attributes(), keys: Vec::new() })
}

/// The references of a tree, or none if it is too deep.
pub fn references(tree: &Expression) -> Vec<Reference> {
    inspect::inspect(tree).map(|expr| expr.references).unwrap_or_default()
}
