//! Prints Terraform's JSON syntax.

use foldhash::fast::RandomState;
use indexmap::IndexMap;
use serde::ser::{Serialize, SerializeMap, Serializer};

use super::tree::{Block, Item, Term};
use crate::base::hcl::text::json_template;

pub fn print(file: &[Block]) -> String {
    serde_json::to_string_pretty(&Groups::by(file.iter(), 0)).expect("every key is text") + "\n"
}

/// Blocks under the keys that JSON nests them by: at depth 0 their name, then each label in turn.
struct Groups<'b, 'a> {
    groups: IndexMap<&'a str, Vec<&'b Block<'a>>, RandomState>,
    depth: usize,
}

impl<'b, 'a> Groups<'b, 'a> {
    fn by(blocks: impl Iterator<Item = &'b Block<'a>>, depth: usize) -> Self {
        let mut groups: IndexMap<&str, Vec<&Block<'_>>, _> = IndexMap::default();
        for block in blocks {
            groups.entry(if depth == 0 { block.name } else { block.labels[depth - 1] }).or_default().push(block);
        }
        Self { groups, depth }
    }

    fn write<M: SerializeMap>(&self, key: &str, map: &mut M) -> Result<(), M::Error> {
        match self.groups[key].as_slice() {
            blocks @ [first, ..] if first.labels.len() > self.depth => {
                map.serialize_entry(key, &Groups::by(blocks.iter().copied(), self.depth + 1))
            }
            [only] if !only.is_repeatable => map.serialize_entry(key, only),
            blocks => map.serialize_entry(key, blocks),
        }
    }
}

impl Serialize for Groups<'_, '_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        self.groups.keys().try_for_each(|key| self.write(key, &mut map))?;
        map.end()
    }
}

impl Serialize for Block<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let blocks = self.body.iter().filter_map(|item| if let Item::Block(block) = item { Some(block) } else { None });
        let nested = Groups::by(blocks, 0);
        let mut map = serializer.serialize_map(None)?;
        for item in &self.body {
            match item {
                Item::Attribute(name, term) | Item::Undescribed(name, term) => map.serialize_entry(name, term)?,
                Item::Block(block) if block.name != "dynamic" && std::ptr::eq(nested.groups[block.name][0], block) => {
                    nested.write(block.name, &mut map)?;
                }
                Item::Block(_) => {}
            }
        }
        // Terraform takes blocks in the order of the file, and plain ones always precede dynamic ones of their name.
        if nested.groups.contains_key("dynamic") {
            nested.write("dynamic", &mut map)?;
        }
        map.end()
    }
}

impl Serialize for Term<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Scalar(value) => value.serialize(serializer),
            Self::Plain(value) => value.serialize(serializer),
            Self::Text(text) => serializer.serialize_str(&json_template(text)),
            Self::Expression(source) => serializer.serialize_str(&["${", source, "}"].concat()),
            Self::Bare(source) => serializer.serialize_str(source),
            Self::List(items) => serializer.collect_seq(items),
            Self::Object(entries) => {
                serializer.collect_map(entries.iter().map(|(key, term)| (json_template(key), term)))
            }
        }
    }
}
