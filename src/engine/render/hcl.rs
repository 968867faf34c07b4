//! Prints Terraform's native syntax, laid out as `tofu fmt` would.

use serde_json::Value;

use super::Unrenderable;
use super::tree::{Block, Item, Term};
use crate::base::hcl::text;
use crate::base::{hcl, is_identifier};

const INDENT: &str = "  ";
const LONGEST_INLINE_LIST: usize = 80;

pub fn print(file: &[Block]) -> Result<String, Unrenderable> {
    let blocks = file.iter().map(|block| Ok(block_lines(block)?.join("\n") + "\n"));
    Ok(blocks.collect::<Result<Vec<_>, _>>()?.join("\n"))
}

fn block_lines(block: &Block) -> Result<Vec<String>, Unrenderable> {
    let labels: String = block.labels.iter().map(|label| format!(" {}", text::literal(label))).collect();
    let mut paragraphs: Vec<Vec<String>> = Vec::new();
    for run in block.body.chunk_by(|one, next| matches!((one, next), (Item::Attribute(..), Item::Attribute(..)))) {
        paragraphs.push(match run {
            [Item::Block(nested)] => block_lines(nested)?,
            [Item::Undescribed(name, _)] => return Err(Unrenderable::Undescribed((*name).into())),
            _ => assignments(run.iter().filter_map(|item| match item {
                Item::Attribute(name, term) => Some(((*name).to_owned(), term)),
                _ => None,
            })),
        });
    }
    Ok(enclosed(&format!("{}{labels} {{", block.name), paragraphs.join(&String::new()), "}"))
}

fn enclosed(opening: &str, inside: Vec<String>, closing: &str) -> Vec<String> {
    if inside.is_empty() {
        return vec![format!("{opening}{closing}")];
    }
    let indented = inside.into_iter().map(|line| if line.is_empty() { line } else { format!("{INDENT}{line}") });
    std::iter::once(opening.to_owned()).chain(indented).chain([closing.to_owned()]).collect()
}

/// `fmt` lines up the equals signs of neighbours that each fit on a line.
fn assignments<'t>(entries: impl Iterator<Item = (String, &'t Term<'t>)>) -> Vec<String> {
    let entries: Vec<(String, Vec<String>)> = entries.map(|(name, term)| (name, term_lines(term))).collect();
    let mut lines = Vec::new();
    for run in entries.chunk_by(|(_, one), (_, next)| one.len() == 1 && next.len() == 1) {
        let width = run.iter().map(|(name, _)| name.len()).max().unwrap_or_default();
        for (name, value) in run {
            lines.push(format!("{name}{} = {}", " ".repeat(width - name.len()), value[0]));
            lines.extend_from_slice(&value[1..]);
        }
    }
    lines
}

fn term_lines(term: &Term) -> Vec<String> {
    match term {
        Term::Plain(value) => term_lines(&plain(value)),
        // `fmt` measures a key in graphemes. On one line there is nothing to line up.
        Term::Object(entries) if entries.iter().all(|(key, _)| key.is_ascii()) => {
            enclosed("{", assignments(entries.iter().map(|(key, term)| (object_key(key), term))), "}")
        }
        Term::List(items) if inline(term).len() > LONGEST_INLINE_LIST => {
            enclosed("[", items.iter().map(|item| inline(item) + ",").collect(), "]")
        }
        _ => vec![inline(term)],
    }
}

/// A term on one line.
pub fn inline(term: &Term) -> String {
    match term {
        Term::Scalar(value) => value.to_string(),
        Term::Text(text) => text::literal(text),
        Term::Bare(source) => source.clone(),
        Term::Plain(value) => inline(&plain(value)),
        // `fmt` rewrites `"${x}"` as `x`.
        Term::Expression(source) => hcl::parse_expression(source)
            .map_or_else(|_| source.clone(), |tree| hcl::print::expression(tree.unwrapped())),
        Term::List(items) => format!("[{}]", items.iter().map(inline).collect::<Vec<_>>().join(", ")),
        Term::Object(entries) if entries.is_empty() => "{}".into(),
        Term::Object(entries) => {
            let entries = entries.iter().map(|(key, term)| format!("{} = {}", object_key(key), inline(term)));
            format!("{{ {} }}", entries.collect::<Vec<_>>().join(", "))
        }
    }
}

/// Native syntax has templates everywhere, so a plain value is escaped like any other.
fn plain(value: &Value) -> Term<'_> {
    match value {
        Value::String(text) => Term::Text(text),
        Value::Array(items) => Term::List(items.iter().map(plain).collect()),
        Value::Object(entries) => {
            Term::Object(entries.iter().map(|(key, value)| (key.as_str(), plain(value))).collect())
        }
        scalar => Term::Scalar(scalar),
    }
}

fn object_key(key: &str) -> String {
    if is_identifier(key) && !["for", "null", "true", "false"].contains(&key) { key.into() } else { text::literal(key) }
}
