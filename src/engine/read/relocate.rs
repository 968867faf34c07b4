//! Checks see the normal form, but a pointer and a fix must fit the document as it was sent.

use serde_json::{Value, json};

use crate::base::Pointer;
use crate::model::{Finding, Operation};

pub fn to_input(finding: &mut Finding, input: &Value) {
    finding.pointer = locate(&finding.pointer, input).pointer;
    for operation in &mut finding.fix {
        match operation {
            Operation::Replace { path, .. } | Operation::Remove { path } => *path = locate(path, input).pointer,
            Operation::Move { from, path } => {
                (*from, *path) = (locate(from, input).pointer, locate(path, input).pointer)
            }
            Operation::Add { path, value } => {
                let Place { pointer, missing } = locate(path, input);
                *path = pointer;
                // A patch cannot add beneath what is not there, so add the outermost missing block whole.
                for _ in 1..missing {
                    *value = json!({ path.tokens().next_back().unwrap_or_default(): value.take() });
                    *path = path.parent();
                }
            }
        }
    }
}

struct Place {
    pointer: Pointer,
    /// How many of the last steps lead to nothing.
    missing: usize,
}

fn locate(normal: &Pointer, input: &Value) -> Place {
    let mut place = Place { pointer: Pointer::ROOT, missing: 0 };
    let mut here = Some(input);
    for token in normal.tokens() {
        let index = token.parse::<usize>().ok();
        match here {
            // A single block was sent as a one-element array.
            Some(Value::Array(items)) if index.is_none() && token != "-" && items.len() == 1 => {
                place.pointer = place.pointer.index(0);
                here = items.first();
            }
            // No block was sent as an empty array.
            Some(Value::Array(items)) if items.is_empty() && token != "-" => place.missing += 1,
            // A list was sent as its only element.
            Some(lone) if token == "0" && !lone.is_array() && !lone.is_null() && lone.get("0").is_none() => continue,
            _ => {}
        }
        place.pointer = place.pointer.key(&token);
        here = here.and_then(|value| if value.is_array() { value.get(index?) } else { value.get(&*token) });
        here = here.filter(|value| !value.is_null());
        place.missing += usize::from(here.is_none());
    }
    place
}
