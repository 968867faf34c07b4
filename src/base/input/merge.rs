use serde_json::{Map, Value};

use crate::base::{DYNAMIC, EXPR};

/// JSON Merge Patch (RFC 7396), except that an expression or dynamic block is never blended with a plain object.
pub fn merge_patch(target: &mut Value, patch: Value) {
    let patch = match patch {
        // A single block, written as a one-element array.
        Value::Array(mut only)
            if target.is_object() && only.len() == 1 && only[0].is_object() && target.get(EXPR).is_none() =>
        {
            only.remove(0)
        }
        other => other,
    };
    let Value::Object(changes) = patch else {
        *target = patch;
        return;
    };
    let is_marked = |entries: &Map<String, Value>, marker| entries.get(marker).is_some_and(|value| !value.is_null());
    let is_same_sort = |entries: &Map<String, Value>| {
        [EXPR, DYNAMIC].iter().all(|marker| is_marked(entries, *marker) == is_marked(&changes, *marker))
    };
    let mut merged = match target.take() {
        Value::Object(entries) if changes.is_empty() || is_same_sort(&entries) => entries,
        _ => Map::new(),
    };
    for (key, change) in changes {
        if change.is_null() {
            merged.remove(&key);
        } else {
            merge_patch(merged.entry(key).or_insert(Value::Null), change);
        }
    }
    *target = merged.into();
}
