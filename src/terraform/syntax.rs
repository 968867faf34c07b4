//! One view of Terraform's two syntaxes. JSON does not tell a block from a value, so the caller says which it expects.

use std::ops::Range;

use hcl_edit::Span;
use hcl_edit::expr::Expression;
use hcl_edit::structure::{self, Structure};

use super::budget::{Budget, Mode, cost_of_keys};
use super::heredoc;
use super::json::Json;
use super::notes::Location;
use crate::base::expr::print;
use crate::base::expr::text::quoted;
use crate::base::expr::text::{shield_markers, unshield_markers};
use crate::base::{expr, limits};

pub const TOO_INTRICATE: &str = "it has more values, or larger objects, than one import can take";

/// A file, as far as its parts need to know it.
#[derive(Clone, Copy)]
pub struct Origin<'a> {
    pub file: usize,
    /// What the parser was given.
    pub text: &'a str,
    pub parsing: &'a Budget,
}

impl Origin<'_> {
    fn at(self, span: Option<Range<usize>>) -> Location {
        Location { file: self.file, span: span.unwrap_or_default() }
    }
}

#[derive(Clone)]
pub struct Block<'a> {
    pub labels: Vec<String>,
    pub at: Location,
    origin: Origin<'a>,
    body: Body<'a>,
}

#[derive(Clone, Copy)]
pub enum Body<'a> {
    Native(&'a structure::Body),
    Json(Json<'a>),
}

/// An argument or a nested block.
#[derive(Clone)]
pub struct Item<'a> {
    pub name: String,
    pub at: Location,
    origin: Origin<'a>,
    content: Content<'a>,
}

#[derive(Clone, Copy)]
enum Content<'a> {
    Attribute(&'a Expression),
    Block(&'a structure::Block),
    Json(Json<'a>),
}

/// What a string means in JSON, which depends on where it stands.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Strings {
    AreTemplates,
    AreText,
}

/// Why an item cannot be read as it was asked for. Never quotes a value.
pub type Cause = String;

pub struct Parsed {
    pub tree: Expression,
    /// False for a heredoc whose white space may differ from Terraform's.
    pub is_exact: bool,
}

impl<'a> Block<'a> {
    pub fn file(origin: Origin<'a>, body: Body<'a>) -> Self {
        Self { labels: Vec::new(), at: origin.at(None), origin, body }
    }

    pub fn items(&self) -> Box<dyn Iterator<Item = Item<'a>> + 'a> {
        let origin = self.origin;
        let item = move |name: String, span, content| Item { name, at: origin.at(span), origin, content };
        match self.body {
            Body::Native(body) => Box::new(body.iter().map(move |structure| match structure {
                Structure::Attribute(one) => {
                    // An attribute in a one-line block has no span of its own.
                    let span = one.key.span().zip(one.value.span()).map(|(key, value)| key.start..value.end);
                    item(one.key.as_str().into(), one.span().or(span), Content::Attribute(&one.value))
                }
                Structure::Block(one) => item(one.ident.as_str().into(), one.span(), Content::Block(one)),
            })),
            Body::Json(json) => Box::new(
                (members(json).filter(|(name, _)| name != "//"))
                    .map(move |(name, value)| item(name, Some(value.entry_span()), Content::Json(value))),
            ),
        }
    }

    pub fn get(&self, name: &str) -> Option<Item<'a>> {
        self.items().find(|item| item.name == name)
    }
}

/// Wherever JSON has an object of names, it may have an array of such objects.
fn members(json: Json<'_>) -> impl Iterator<Item = (String, Json<'_>)> {
    json.members().chain(json.items().flat_map(Json::members))
}

impl<'a> Item<'a> {
    /// Known to be a block without a description.
    pub fn is_native_block(&self) -> bool {
        matches!(self.content, Content::Block(_))
    }

    pub fn blocks(&self, labels: usize) -> Result<Vec<Block<'a>>, Cause> {
        match self.content {
            Content::Attribute(_) => Err("it is a block, and is written here as an argument with =".into()),
            Content::Block(block) if block.labels.len() == labels => {
                let labels = block.labels.iter().map(|label| unshield_markers(label)).collect();
                Ok(vec![Block { labels, at: self.at.clone(), origin: self.origin, body: Body::Native(&block.body) }])
            }
            Content::Block(_) => Err(format!("it takes {}", crate::base::wording::counted(labels, "label"))),
            Content::Json(json) => {
                let mut blocks = Vec::new();
                self.gather(json, &mut Vec::new(), labels, &mut blocks)?;
                Ok(blocks)
            }
        }
    }

    fn gather(
        &self,
        json: Json<'a>,
        labels: &mut Vec<String>,
        wanted: usize,
        blocks: &mut Vec<Block<'a>>,
    ) -> Result<(), Cause> {
        // Null is no block, but in an array it is an empty one.
        let lone = Some(json).filter(|json| !json.is_array() && !json.is_null());
        for one in lone.into_iter().chain(json.items()) {
            if !one.is_object() && !one.is_null() {
                return Err("it is a block, which takes an object or a list of objects".into());
            }
            if labels.len() == wanted {
                let size = 4 * size_of::<Block<'_>>() + labels.iter().map(String::len).sum::<usize>();
                self.origin.parsing.spend(size).ok_or(TOO_INTRICATE)?;
                let at = self.origin.at(Some(one.entry_span()));
                blocks.push(Block { labels: labels.clone(), at, origin: self.origin, body: Body::Json(one) });
                continue;
            }
            for (label, inside) in one.members() {
                labels.push(label);
                self.gather(inside, labels, wanted, blocks)?;
                labels.pop();
            }
        }
        Ok(())
    }

    /// The value as a syntax tree, in which escaped markers are shielded.
    pub fn expression(&self, strings: Strings) -> Result<Parsed, Cause> {
        if self.at.span.len() > limits::POOL_BYTES {
            return Err(format!("it is larger than {} MiB", limits::POOL_BYTES >> 20));
        }
        match self.content {
            Content::Block(_) => Err("it is an argument, and is written here as a block. Put = after its name".into()),
            Content::Attribute(tree) => {
                let mut tree = tree.clone();
                let is_exact = heredoc::mend(&mut tree, self.origin.text);
                Ok(Parsed { tree, is_exact })
            }
            Content::Json(json) => {
                let source = self.native_source(json, strings, 0)?;
                self.afford(&source, Mode::Code(0))?;
                let tree = expr::with_syntax_tree(&source, Expression::clone);
                let cause = |malformed| match malformed {
                    expr::Malformed::Syntax { cause, .. } => cause,
                    other => other.to_string(),
                };
                Ok(Parsed { tree: tree.map_err(cause)?, is_exact: true })
            }
        }
    }

    fn afford(&self, source: &str, mode: Mode<'_>) -> Result<(), Cause> {
        Ok(self.origin.parsing.spend(cost_of_keys(&shield_markers(source), mode)).ok_or(TOO_INTRICATE)?)
    }

    fn native_source(&self, json: Json<'_>, strings: Strings, depth: usize) -> Result<String, Cause> {
        if depth > limits::NESTING {
            return Err(expr::Malformed::TooDeep.to_string());
        }
        let inner = |json| self.native_source(json, strings, depth + 1);
        if json.is_array() {
            Ok(format!("[{}]", json.items().map(inner).collect::<Result<Vec<_>, _>>()?.join(", ")))
        } else if json.is_object() {
            let entries = json.members().map(|(key, value)| {
                let source = self.string_source(&key, strings)?;
                let key = if source.starts_with('"') { source } else { format!("({source})") };
                Ok(format!("{key} = {}", inner(value)?))
            });
            Ok(format!("{{ {} }}", entries.collect::<Result<Vec<_>, Cause>>()?.join(", ")))
        } else if json.source().starts_with('"') {
            self.string_source(&json.text().ok_or("it holds half of a Unicode surrogate pair")?, strings)
        } else {
            Ok(json.source().into())
        }
    }

    fn string_source(&self, text: &str, strings: Strings) -> Result<String, Cause> {
        if strings == Strings::AreText || !(text.contains("${") || text.contains("%{")) {
            return Ok(quoted(text));
        }
        self.afford(text, Mode::Template(None))?;
        let template = hcl_edit::parser::parse_template(&shield_markers(text));
        template.map(|template| print::template(&template)).map_err(|_| "a ${ } or %{ } in it does not parse".into())
    }

    /// An address, a type or a keyword. JSON writes those as text, and so did Terraform 0.11.
    pub fn bare(&self) -> Result<String, Cause> {
        Ok(bare_source(&self.expression(Strings::AreText)?.tree))
    }

    /// Where the elements or entries of the value are, by their tokens in a JSON Pointer.
    pub fn parts(&self) -> Vec<(String, Location)> {
        let at = |span| self.origin.at(span);
        match self.content {
            Content::Json(json) => json.children().map(|(token, part)| (token, at(Some(part.entry_span())))).collect(),
            Content::Attribute(Expression::Array(items)) => {
                items.iter().enumerate().map(|(index, item)| (index.to_string(), at(item.span()))).collect()
            }
            Content::Attribute(Expression::Object(entries)) => (entries.iter())
                .filter_map(|(key, value)| {
                    let name = key.as_ident().map(|name| name.as_str()).or_else(|| key.as_expr()?.as_str())?;
                    Some((unshield_markers(name), at(Some(key.span()?.start..value.expr().span()?.end))))
                })
                .collect(),
            _ => Vec::new(),
        }
    }
}

pub fn bare_source(tree: &Expression) -> String {
    tree.as_str().map_or_else(|| print::expression(tree), unshield_markers)
}
