//! What a running pool has that its spec no longer says: computed values that were left out, and ignored ones.

use serde_json::{Map, Value};

use super::diff::keeps_its_value;
use super::{Action, Impact};
use crate::base::{Address, DYNAMIC, EXPR, Step};
use crate::engine::capacity;
use crate::model::{Argument, IgnoreChanges, Nesting, Pool};

/// The spec that `pool` has once an edit with this impact is applied to one that had `live`. `None` if that is
/// simply its own spec.
pub fn live_spec(live: &Value, pool: &Pool, impact: &Impact) -> Option<Value> {
    if impact.action == Action::Replace || pool.kind.is_data_source() {
        return None;
    }
    let mut spec = with_ignored(live, pool);
    keep_computed(live, &mut spec, pool.kind.spec());
    if let Some(count) = count_left_by_autoscaler(live, &spec, pool) {
        // `null` reads as unknown.
        spec[count] = Value::Null;
    }
    Some(spec).filter(|spec| *spec != pool.spec)
}

/// A pool that stops scaling, and whose count Terraform does not set, stays at whatever size it had reached.
fn count_left_by_autoscaler(live: &Value, next: &Value, pool: &Pool) -> Option<&'static str> {
    let count = pool.kind.spec().arguments.get(pool.kind.schema().live_size.as_ref()?)?;
    let is_fixed = |spec| capacity::read_running(pool, Some(spec)).size.is_fixed();
    let is_left_alone = pool.spec.get(&count.name).is_none() || pool.ignores_live_size();
    (is_left_alone && is_fixed(next) && !is_fixed(live)).then_some(&count.name)
}

fn keep_computed(live: &Value, spec: &mut Value, block: &Argument) {
    let (Value::Object(live), Value::Object(spec)) = (live, spec) else { return };
    if live.contains_key(DYNAMIC) || spec.contains_key(DYNAMIC) {
        return;
    }
    for (argument, kept) in live.iter().filter_map(|(name, kept)| Some((block.arguments.get(name)?, kept))) {
        if keeps_its_value(argument, spec.get(&argument.name)) {
            spec.insert(argument.name.clone(), kept.clone());
        } else if let Some(written) = spec.get_mut(&argument.name).filter(|_| argument.is_block()) {
            match (kept, written) {
                (Value::Array(kept), Value::Array(written)) if argument.ty.nesting == Nesting::List => {
                    kept.iter().zip(written).for_each(|(kept, written)| keep_computed(kept, written, argument));
                }
                (kept, written) => keep_computed(kept, written, argument),
            }
        }
    }
}

/// The pool's spec as Terraform plans it: with the live value wherever changes are ignored.
pub fn with_ignored(live: &Value, pool: &Pool) -> Value {
    let IgnoreChanges::Listed(paths) = pool.ignored() else { return live.clone() };
    let mut spec = pool.spec.clone();
    for address in paths.iter().filter_map(|path| Address::parse(path)) {
        if !reads_map_by_name(&address, pool.kind.spec()) {
            restore(Some(live), &mut spec, &address.0);
        }
    }
    spec
}

/// Terraform accepts `tags.team`, but ignores nothing for it. Only `tags["team"]` names a key.
fn reads_map_by_name(address: &Address, spec: &Argument) -> bool {
    let names = address.names();
    let holder = names.split_last().and_then(|(_, above)| spec.find(&above.join(".")));
    holder.is_some_and(|holder| holder.ty.nesting == Nesting::Map)
}

fn restore(live: Option<&Value>, spec: &mut Value, steps: &[Step]) {
    let is_opaque = |value: &Value| value.get(EXPR).or(value.get(DYNAMIC)).is_some();
    let Some((step, rest)) = steps.split_first().filter(|_| !is_opaque(spec) && !live.is_some_and(is_opaque)) else {
        return;
    };
    match (step, spec) {
        (Step::Name(key) | Step::Key(key), Value::Object(entries)) => {
            restore_entry(live.and_then(|live| live.get(key)), entries, key, rest)
        }
        // A single block, which Terraform sees as a list of one.
        (Step::Index(0), block @ Value::Object(_)) if live.is_some() => match (live, rest) {
            (Some(live), []) => block.clone_from(live),
            _ => restore(live, block, rest),
        },
        (Step::Index(index), Value::Array(items)) => {
            let index = usize::try_from(*index).unwrap_or(usize::MAX);
            match (live.and_then(|live| live.get(index)), items.get_mut(index), rest) {
                (Some(live), Some(item), []) => item.clone_from(live),
                (Some(live), Some(item), _) => restore(Some(live), item, rest),
                _ => {}
            }
        }
        _ => {}
    }
}

fn restore_entry(live: Option<&Value>, entries: &mut Map<String, Value>, key: &str, rest: &[Step]) {
    match (live, rest) {
        (Some(live), []) => drop(entries.insert(key.into(), live.clone())),
        (None, []) => drop(entries.remove(key)),
        // An ignored key of a map outlives the rest of the map.
        (Some(_), [Step::Name(_) | Step::Key(_)]) => {
            restore(live, entries.entry(key).or_insert_with(|| Map::new().into()), rest)
        }
        _ => entries.get_mut(key).into_iter().for_each(|child| restore(live, child, rest)),
    }
}
