//! One view of Terraform's two syntaxes. JSON does not tell a block from a value, so the caller says which it expects.

use std::collections::HashSet;
use std::ops::Range;

use super::notes::Location;
use crate::base::hcl::{Attribute, Content, Entry, Key, Part};
use crate::base::{Budget, Expression, Json, Malformed, counted, hcl, limits, print};

/// A file, as far as its parts need to know it.
#[derive(Clone, Copy)]
pub struct File<'a> {
    pub file: usize,
    pub parsing: &'a Budget,
}

impl File<'_> {
    fn at(self, span: Range<usize>) -> Location {
        Location { file: self.file, span }
    }
}

#[derive(Clone)]
pub struct Block<'a> {
    pub labels: Vec<String>,
    pub at: Location,
    within: File<'a>,
    body: Body<'a>,
}

#[derive(Clone, Copy)]
pub enum Body<'a> {
    Native(&'a [Entry]),
    Json(Json<'a>),
}

/// An argument or a nested block.
#[derive(Clone)]
pub struct Item<'a> {
    pub name: String,
    pub at: Location,
    within: File<'a>,
    content: Written<'a>,
}

#[derive(Clone, Copy)]
enum Written<'a> {
    Native(&'a Content),
    Json(Json<'a>),
}

/// What a string means in JSON, which depends on where it stands.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Strings {
    AreTemplates,
    AreText,
}

/// Why an item cannot be read as it was asked for. Never quotes a value.
#[derive(Debug, PartialEq)]
pub struct Cause {
    pub text: String,
    pub is_too_deep: bool,
}

impl From<String> for Cause {
    fn from(text: String) -> Self {
        Self { text, is_too_deep: false }
    }
}

impl From<&str> for Cause {
    fn from(text: &str) -> Self {
        text.to_owned().into()
    }
}

impl From<Malformed> for Cause {
    fn from(malformed: Malformed) -> Self {
        match malformed {
            Malformed::Syntax { cause, .. } => cause.into(),
            other => Self { text: other.to_string(), is_too_deep: other == Malformed::TooDeep },
        }
    }
}

impl<'a> Block<'a> {
    pub fn file(within: File<'a>, body: Body<'a>) -> Self {
        Self { labels: Vec::new(), at: within.at(0..0), within, body }
    }

    pub fn items(&self) -> Box<dyn Iterator<Item = Item<'a>> + 'a> {
        let within = self.within;
        let item = move |name: String, span, content| Item { name, at: within.at(span), within, content };
        match self.body {
            Body::Native(body) => Box::new(
                body.iter().map(move |one| item(one.name.clone(), one.span.clone(), Written::Native(&one.content))),
            ),
            Body::Json(json) => Box::new(
                (members(json).filter(|(name, _)| name != "//"))
                    .map(move |(name, value)| item(name, value.entry_span(), Written::Json(value))),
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
    /// Known to be a block without a schema.
    pub fn is_native_block(&self) -> bool {
        matches!(self.content, Written::Native(Content::Block { .. }))
    }

    pub fn blocks(&self, labels: usize) -> Result<Vec<Block<'a>>, Cause> {
        match self.content {
            Written::Native(Content::Attribute(_)) => {
                Err("it is a block, and is written here as an argument with =".into())
            }
            Written::Native(Content::Block { labels: given, body }) if given.len() == labels => Ok(vec![Block {
                labels: given.clone(),
                at: self.at.clone(),
                within: self.within,
                body: Body::Native(body),
            }]),
            Written::Native(_) => Err(format!("it takes {}", counted(labels, "label")).into()),
            Written::Json(json) => {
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
                self.within.parsing.spend(size).ok_or(Malformed::TooLarge)?;
                let at = self.within.at(one.entry_span());
                blocks.push(Block { labels: labels.clone(), at, within: self.within, body: Body::Json(one) });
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

    pub fn attribute(&self, strings: Strings) -> Result<Attribute, Cause> {
        if self.at.span.len() > limits::POOL_BYTES {
            return Err(format!("it is larger than {} MiB", limits::POOL_BYTES >> 20).into());
        }
        match self.content {
            Written::Native(Content::Attribute(attribute)) => Ok(attribute.clone()),
            Written::Native(_) => Err("it is an argument, and is written here as a block. Put = after its name".into()),
            Written::Json(json) => Ok(Attribute { value: self.tree_of(json, strings, 0)?, is_exact: true }),
        }
    }

    pub fn expression(&self, strings: Strings) -> Result<Expression, Cause> {
        Ok(self.attribute(strings)?.value)
    }

    fn tree_of(&self, json: Json, strings: Strings, depth: usize) -> Result<Expression, Cause> {
        if depth > limits::NESTING {
            return Err(Malformed::TooDeep.into());
        }
        let inner = |json| self.tree_of(json, strings, depth + 1);
        let spans = || json.children().map(|(_, part)| part.entry_span()).collect();
        let entry = |(key, value): (String, _)| {
            let key = match self.string(key, strings)? {
                quoted @ (Expression::Text(_) | Expression::Template(_)) => quoted,
                computed => Expression::Parenthesis(computed.into()),
            };
            Ok((Key::Expression(key), inner(value)?))
        };
        Ok(match json.source() {
            _ if json.is_array() => Expression::List(json.items().map(inner).collect::<Result<_, _>>()?, spans()),
            _ if json.is_object() => {
                let mut keys = HashSet::new();
                if !json.members().all(|(key, _)| keys.insert(key)) {
                    return Err("it repeats a key, which Terraform refuses in JSON".into());
                }
                Expression::Object(json.members().map(entry).collect::<Result<_, Cause>>()?, spans())
            }
            "null" => Expression::Null,
            flag @ ("true" | "false") => Expression::Bool(flag == "true"),
            number if !number.starts_with('"') => Expression::Number(number.into()),
            _ => self.string(json.text().ok_or("it holds half of a Unicode surrogate pair")?, strings)?,
        })
    }

    fn string(&self, text: String, strings: Strings) -> Result<Expression, Cause> {
        if strings == Strings::AreText || !(text.contains("${") || text.contains("%{")) {
            return Ok(Expression::Text(text));
        }
        match hcl::parse_template(&text, self.within.parsing) {
            Err(Malformed::Syntax { .. }) => Err("a ${ } or %{ } in it does not parse".into()),
            Ok(Expression::Template(ref parts)) if let [Part::Text(only)] = parts.as_slice() => {
                Ok(Expression::Text(only.clone()))
            }
            parsed => Ok(parsed?),
        }
    }

    /// An address, a type or a keyword. JSON writes those as text, and so did Terraform 0.11.
    pub fn bare(&self) -> Result<String, Cause> {
        Ok(bare_source(&self.expression(Strings::AreText)?))
    }
}

pub fn bare_source(tree: &Expression) -> String {
    tree.as_text().map_or_else(|| print::expression(tree), Into::into)
}
