//! Joins what the provider says of its arguments (`shape.json`) to what we say of them.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::{Argument, Limits, Presence, Type};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Shape {
    #[serde(rename = "type")]
    ty: Type,
    presence: Presence,
    max_items: Option<usize>,
    #[serde(default)]
    sensitive: bool,
    #[serde(default)]
    deprecated: bool,
}

/// Names the arguments beneath `root` and hands down what they inherit. With `shapes`, the two must describe
/// the very same arguments, apart from those that only a later provider has.
pub fn load_arguments(root: &mut Argument, shapes: Option<&str>) -> Result<(), String> {
    let mut shapes = shapes.map(serde_json::from_str).transpose().map_err(|error| error.to_string())?;
    complete(root, &mut shapes, false)?;
    match shapes.filter(|left| !left.is_empty()) {
        Some(left) => Err(format!("these arguments are not described: {:?}", left.keys())),
        None => Ok(()),
    }
}

fn complete(block: &mut Argument, shapes: &mut Option<BTreeMap<String, Shape>>, is_recent: bool) -> Result<(), String> {
    for (name, argument) in &mut block.arguments {
        argument.name.clone_from(name);
        argument.path = if block.path.is_empty() { name.clone() } else { format!("{}.{name}", block.path) };
        argument.pointer = block.pointer.key(name);
        argument.edit = argument.edit.or(block.edit);
        argument.literal |= block.literal;
        let is_recent = is_recent || argument.versions.since.is_some();
        match shapes.as_mut().map(|shapes| shapes.remove(&argument.path)) {
            Some(Some(shape)) => adopt(shape, argument),
            Some(None) if !is_recent => return Err(format!("the provider has no argument {}", argument.path)),
            _ => {}
        }
        complete(argument, shapes, is_recent)?;
    }
    Ok(())
}

fn adopt(shape: Shape, argument: &mut Argument) {
    argument.ty = shape.ty;
    argument.sensitive |= shape.sensitive;
    argument.deprecated |= shape.deprecated;
    // The schema cannot say that a block is computed, and calls some attributes optional that cannot be set.
    if argument.presence == Presence::Optional {
        argument.presence = shape.presence;
    }
    if shape.max_items.is_some() {
        argument.checks.push(Limits { max_items: shape.max_items, ..Limits::default() });
    }
}
