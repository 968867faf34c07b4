//! Turns a pool's attributes, before and after, into specs in normal form.
//!
//! What is sensitive, or unknown until the apply, becomes a numbered expression. Two have one number only if they are equal.

use std::collections::{BTreeSet, HashMap};

use serde_json::{Map, Value, json};

use super::records::Record;
use crate::base::{DYNAMIC, Pointer, expr};
use crate::model::{Argument, Nesting, Presence};

const SENSITIVE: &str = "masked(";
const UNKNOWN: &str = "after_apply(";

/// Either side is null if the pool is not there.
pub struct Specs {
    pub before: Value,
    pub after: Value,
    /// The places in `after` that the configuration sets, or may set, and that the plan does not know yet.
    pub unknown: Vec<Pointer>,
    pub sensitive: Vec<Pointer>,
    /// The computed arguments that keep their value and that the configuration may not set, each with whether it may.
    pub inherited: Vec<(Pointer, bool)>,
}

/// One place in a plan: the value on this side and on the other, and the marks on them.
#[derive(Clone, Copy)]
struct Place<'v> {
    value: &'v Value,
    other: &'v Value,
    unknown: &'v Value,
    sensitive: [&'v Value; 2],
}

impl Place<'_> {
    fn step(self, key: impl serde_json::value::Index + Copy) -> Self {
        let mark = |marks| if Value::is_boolean(marks) { marks } else { &marks[key] };
        Self {
            value: &self.value[key],
            other: &self.other[key],
            unknown: mark(self.unknown),
            sensitive: self.sensitive.map(mark),
        }
    }

    fn is_unknown(self) -> bool {
        *self.unknown == true
    }

    fn keys(self) -> BTreeSet<String> {
        [self.value, self.unknown].into_iter().filter_map(Value::as_object).flat_map(Map::keys).cloned().collect()
    }
}

#[derive(Default)]
struct Builder {
    /// Each sensitive value, with its number. The elements of a set may change places, and only some of them be marked.
    secrets: HashMap<String, usize>,
    unknown: Vec<Pointer>,
    sensitive: Vec<Pointer>,
    inherited: Vec<(Pointer, bool)>,
}

impl Specs {
    pub fn of(record: &Record) -> Self {
        let (change, schema, mut builder) = (&record.change, record.kind.spec(), Builder::default());
        let sensitive = [&change.before_sensitive, &change.after_sensitive];
        let mut side = |value: &Value, other, unknown| {
            (builder.sensitive, builder.inherited) = Default::default();
            let place = Place { value, other, unknown, sensitive };
            let mut spec = if value.is_object() {
                builder.block(place, schema, record.configured, &schema.pointer)
            } else {
                Value::Null
            };
            if let Some((inline, cluster)) = record.inline {
                inline.complete(&mut spec, |attribute| expr::wrap(format!("{cluster}.{attribute}")));
            }
            spec
        };
        let before = side(&change.before, &change.after, &Value::Null);
        let after = side(&change.after, &change.before, &change.after_unknown);
        let is_new = !change.is("update") && !change.is("no-op");
        builder.inherited.retain(|_| !is_new);
        Self { before, after, unknown: builder.unknown, sensitive: builder.sensitive, inherited: builder.inherited }
    }
}

impl Builder {
    fn block(&mut self, place: Place, block: &Argument, configured: Option<&Value>, at: &Pointer) -> Value {
        let mut spec = Map::new();
        for name in place.keys() {
            let (inner, pointer, written) =
                (place.step(name.as_str()), at.key(&name), configured.map(|all| all.get(&name)));
            let Some(argument) = block.arguments.get(&name) else {
                spec.extend((!inner.value.is_null()).then(|| (name, self.value(inner, false, &pointer))));
                continue;
            };
            let is_computed = argument.presence == Presence::Computed;
            // tags_all is the provider's sum of tags and its own default tags.
            let is_sum = name.strip_suffix("_all").is_some_and(|own| block.arguments.contains_key(own));
            // A dynamic block is not in the plan's configuration.
            let is_left_out = written == Some(None) && !argument.is_block();
            if argument.presence == Presence::Output || is_sum || (inner.is_unknown() && is_computed && is_left_out) {
                continue;
            }
            let is_constant = written.flatten().is_some_and(|written| !written["constant_value"].is_null());
            if is_computed
                && !argument.is_block()
                && !is_constant
                && inner.value == inner.other
                && !inner.value.is_null()
            {
                self.inherited.push((pointer.clone(), !is_left_out));
            }
            let unknown_before = self.unknown.len();
            let value = match argument.is_block() {
                true => self.blocks(inner, argument, written.flatten(), &pointer),
                false => self.value(inner, argument.sensitive, &pointer),
            };
            // The provider marks all that it will fill in, whether or not anyone set it.
            if inner.is_unknown() && (is_computed || argument.is_block()) && written.flatten().is_none() {
                self.unknown.truncate(unknown_before);
            }
            spec.extend((!value.is_null()).then_some((name, value)));
        }
        spec.into()
    }

    fn blocks(&mut self, place: Place, block: &Argument, configured: Option<&Value>, at: &Pointer) -> Value {
        let unknown = |builder: &mut Self, at: &Pointer| json!({ DYNAMIC: {"for_each": builder.after_apply(at), "content": null} });
        let is_single = block.ty.nesting == Nesting::One;
        // Only in a list does a block keep the position that it has in the configuration.
        let written =
            |index: usize| configured.and_then(|all| all.get(index)).filter(|_| block.ty.nesting != Nesting::Set);
        let one = |builder: &mut Self, index: usize, at: &Pointer| match place.step(index) {
            inner if inner.is_unknown() => unknown(builder, at),
            inner => builder.block(inner, block, written(index), at),
        };
        match place.value {
            _ if place.is_unknown() && is_single => unknown(self, at),
            _ if place.is_unknown() => vec![unknown(self, at)].into(),
            Value::Object(_) => self.block(place, block, configured, at),
            Value::Array(all) if all.len() == 1 && is_single => one(self, 0, at),
            Value::Array(all) if !all.is_empty() => {
                // A set's marks go by position, which differs between the sides, so a mark on any holds for all.
                let is_marked = block.ty.nesting == Nesting::Set
                    && place.sensitive.iter().any(|marks| expr::holds(marks, |mark| *mark == true));
                let masked = |index: usize| Place { sensitive: [&Value::Bool(true); 2], ..place.step(index) };
                let each = |index: usize| {
                    if is_marked {
                        self.block(masked(index), block, None, &at.index(index))
                    } else {
                        one(self, index, &at.index(index))
                    }
                };
                (0..all.len()).map(each).collect()
            }
            _ => Value::Null,
        }
    }

    fn value(&mut self, place: Place, is_secret: bool, at: &Pointer) -> Value {
        let is_marked =
            |marks: &&Value| **marks == true || (place.value.is_array() && expr::holds(marks, |mark| *mark == true));
        match place.value {
            _ if place.is_unknown() => self.after_apply(at),
            Value::Null => Value::Null,
            _ if is_secret && *place.value == "" => Value::Null,
            _ if is_secret || place.sensitive.iter().any(is_marked) => {
                self.sensitive.push(at.clone());
                let count = self.secrets.len();
                expr::wrap(format!("{SENSITIVE}{})", self.secrets.entry(place.value.to_string()).or_insert(count)))
            }
            Value::Array(items) => {
                (0..items.len()).map(|index| self.value(place.step(index), false, &at.index(index))).collect()
            }
            // Such a key would be taken for a marker.
            Value::Object(entries) if entries.keys().any(|key| expr::is_marker(key)) => self.value(place, true, at),
            Value::Object(_) => {
                let entries = place
                    .keys()
                    .into_iter()
                    .map(|key| (self.value(place.step(key.as_str()), false, &at.key(&key)), key));
                entries.filter(|(value, _)| !value.is_null()).map(|(value, key)| (key, value)).collect()
            }
            plain => plain.clone(),
        }
    }

    fn after_apply(&mut self, at: &Pointer) -> Value {
        self.unknown.push(at.clone());
        let count = self.secrets.len();
        self.secrets.insert(format!("unknown {count}"), count);
        expr::wrap(format!("{UNKNOWN}{count})"))
    }
}

/// A value as a review shows it, with Terraform's own words for what it does not.
pub fn shown(value: &Value) -> Value {
    match value {
        _ if value.get(DYNAMIC).is_some() => "(known after apply)".into(),
        _ if let Some(source) = expr::source_of(value) => {
            if source.starts_with(SENSITIVE) { "(sensitive)" } else { "(known after apply)" }.into()
        }
        Value::Array(items) => items.iter().map(shown).collect(),
        Value::Object(entries) => entries.iter().map(|(key, inner)| (key.clone(), shown(inner))).collect(),
        plain => plain.clone(),
    }
}

pub fn holds_unknown(value: &Value) -> bool {
    expr::holds(value, |inner| expr::source_of(inner).is_some_and(|source| source.starts_with(UNKNOWN)))
}
