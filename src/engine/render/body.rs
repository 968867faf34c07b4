//! Turns a spec, or a provider's settings, into the body of a block.

use serde_json::Value;

use super::Unrenderable;
use super::tree::{Block, Item, Term};
use crate::base::{DYNAMIC, expr};
use crate::model::{Argument, Nesting};

/// The arguments of `values` in the order of their schema, then any that it does not cover.
pub fn body<'a>(values: &'a Value, block: Option<&'a Argument>) -> Result<Vec<Item<'a>>, Unrenderable> {
    let described = |name: &str| block.and_then(|block| block.arguments.get_full(name));
    let mut given: Vec<_> =
        values.as_object().into_iter().flatten().map(|(name, value)| (described(name), name, value)).collect();
    given.sort_by_key(|(described, ..)| described.map_or(usize::MAX, |(position, ..)| position));

    let mut items = Vec::with_capacity(given.len());
    for (described, name, value) in given {
        match described.map(|(.., argument)| argument) {
            Some(argument) if argument.is_block() => items.extend(blocks(name, value, Some(argument))?),
            None if expr::holds(value, |inner| inner.get(DYNAMIC).is_some()) => {
                items.extend(blocks(name, value, None)?)
            }
            None if expr::holds(value, is_plain_object) => {
                items.push(Item::Undescribed(name, Term::from_value(value)?))
            }
            _ => items.push(Item::Attribute(name, Term::from_value(value)?)),
        }
    }
    Ok(items)
}

fn blocks<'a>(name: &'a str, value: &'a Value, argument: Option<&'a Argument>) -> Result<Vec<Item<'a>>, Unrenderable> {
    let is_ordered = argument.is_none_or(|argument| argument.ty.nesting == Nesting::List);
    let mut follows_dynamic = false;
    let one = |block: &'a Value| {
        let (mut head, content) = match block.get(DYNAMIC) {
            Some(dynamic) => {
                follows_dynamic = true;
                let mut head = vec![Item::Attribute("for_each", Term::from_value(&dynamic["for_each"])?)];
                head.extend(
                    dynamic["iterator"]
                        .as_str()
                        .map(|iterator| Item::Attribute("iterator", Term::Bare(iterator.into()))),
                );
                (head, &dynamic["content"])
            }
            // JSON groups plain blocks apart from dynamic ones, so only another dynamic block keeps this one's place.
            None if follows_dynamic && is_ordered => {
                let once = Item::Attribute("for_each", Term::Plain(vec![1].into()));
                (vec![once, Item::Attribute("iterator", Term::Bare("_once".into()))], block)
            }
            None => {
                return Ok(Item::Block(Block {
                    is_repeatable: value.is_array(),
                    ..Block::new(name, &[], body(block, argument)?)
                }));
            }
        };
        head.push(Item::Block(Block::new("content", &[], body(content, argument)?)));
        Ok(Item::Block(Block::new("dynamic", &[name], head)))
    };
    value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice).iter().map(one).collect()
}

fn is_plain_object(value: &Value) -> bool {
    value.is_object() && expr::source_of(value).is_none()
}
