//! Turns an instance's attributes into the arguments that plan no change against them.
//!
//! The providers write `""`, `0`, `false` and `[]` to state for what was never set, and plan no change between those
//! and an absent argument, unless the argument has a default. An argument that is computed keeps its value while it
//! is absent, so leaving one out never plans a change either.

use serde_json::{Map, Value};

use super::draft::{Draft, SecretVariables};
use super::rules::{NOT_CARRIED, UNCERTAIN};
use crate::base::expr::holds_marker;
use crate::base::{Json, Pointer, all_of, quoted};
use crate::engine::check_alone;
use crate::model::{Argument, Catalog, Finding, Kind, Nesting, Presence, is_zero};
use crate::terraform::notes::{Location, Notes};
use crate::terraform::snapshot::{Instance, is_within};

/// How many changes are tried to make a pool pass its rules. Each takes a whole check.
const MOST_TRIALS: usize = 8;

pub fn fill(
    draft: &mut Draft,
    kind: &Kind,
    instance: &Instance,
    secret_variables: &mut SecretVariables,
    notes: &mut Notes,
) {
    let Some(attributes) = instance.attributes else { return };
    let paths = kind.spec().descendants().into_iter().map(|argument| argument.path.as_str());
    let is_marked = |path: &&str| instance.sensitive.iter().any(|mark| is_within(mark, path) || is_within(path, mark));
    let marked = paths.filter(is_marked).collect();
    let mut filter =
        Filter { draft, instance, marked, secret_variables, notes, zeros: Vec::new(), computed: Vec::new() };
    let spec = filter.block(attributes, kind.spec(), &Pointer::new("/spec"));
    filter.draft.document.value["spec"] = spec.into();
    filter.prefer_prefix(kind, attributes);
    filter.settle();
}

struct Filter<'s, 'a> {
    draft: &'s mut Draft,
    instance: &'s Instance<'a>,
    /// The paths of the arguments that got their value from something sensitive.
    marked: Vec<&'s str>,
    secret_variables: &'s mut SecretVariables,
    notes: &'s mut Notes,
    /// The empty values that were left out, and could as well be there.
    zeros: Vec<(Pointer, Value)>,
    /// The computed values that were kept, and could as well be left out.
    computed: Vec<Pointer>,
}

impl Filter<'_, '_> {
    fn place(&mut self, pointer: &Pointer, json: Json) -> Location {
        let at = Location { file: self.instance.file, span: json.entry_span() };
        self.draft.places.insert(pointer.clone(), &at);
        at
    }

    fn block(&mut self, json: Json, block: &Argument, at: &Pointer) -> Map<String, Value> {
        let mut kept = Map::new();
        for (name, given) in json.members().filter(|(_, given)| !given.is_null()) {
            let pointer = at.key(&name);
            match block.arguments.get(&name) {
                Some(argument) if argument.presence == Presence::Output => {}
                // tags_all is the provider's sum of tags and its own default tags.
                Some(_) if name.strip_suffix("_all").is_some_and(|own| block.arguments.contains_key(own)) => {
                    self.note_provider_defaults(&name, given, json, &pointer);
                }
                Some(argument) if argument.drifts && given.source() != "\"\"" => {
                    self.place(&pointer, given);
                    let message =
                        format!("{name} is left out, as the cloud can move it. If your configuration sets it, add it.");
                    self.draft.note(self.notes, &UNCERTAIN, &pointer, message);
                }
                Some(argument) => kept.extend(self.argument(given, argument, &pointer).map(|value| (name, value))),
                None if given.value().is_some_and(|value| is_zero(&value)) => {}
                None => {
                    self.place(&pointer, given);
                    let message = format!(
                        "{} is from another version of the provider, and is left out. If the plan changes it, add it \
                         and waive unknown-argument.",
                        quoted(&name)
                    );
                    self.draft.note(self.notes, &UNCERTAIN, &pointer, message);
                }
            }
        }
        drop_conflicts(&mut kept, block);
        kept
    }

    fn argument(&mut self, json: Json, argument: &Argument, pointer: &Pointer) -> Option<Value> {
        let at = self.place(pointer, json);
        let value = if argument.is_block() { self.blocks(json, argument, pointer)? } else { json.value()? };
        let is_computed = argument.presence == Presence::Computed;
        // A block with nothing in it is still a block, unless the provider put it there.
        let is_empty = is_zero(&value) && (!argument.is_block() || is_computed || argument.name == "timeouts");
        if is_empty && argument.presence != Presence::Required && !argument.is_overridden_by(&value) {
            self.zeros.push((pointer.clone(), value));
            return None;
        }
        if is_computed {
            self.computed.push(pointer.clone());
        }
        if argument.is_block() {
            return Some(value);
        }
        if argument.sensitive || self.marked.contains(&argument.path.as_str()) {
            return Some(self.secret_variables.replace(&self.draft.name, pointer, &at, self.notes));
        }
        if holds_marker(&value) {
            self.draft.note(self.notes, &NOT_CARRIED, pointer, "A key here would be read as an expression.");
            return None;
        }
        Some(value)
    }

    fn blocks(&mut self, json: Json, argument: &Argument, pointer: &Pointer) -> Option<Value> {
        let given: Vec<_> = json.items().chain(json.is_object().then_some(json)).collect();
        match given[..] {
            [] => None,
            [only] if argument.ty.nesting == Nesting::One => Some(self.block(only, argument, pointer).into()),
            _ => Some(Value::from_iter(given.iter().enumerate().map(|(index, one)| {
                self.place(&pointer.index(index), *one);
                self.block(*one, argument, &pointer.index(index))
            }))),
        }
    }

    /// What `tags_all` has beyond `tags` came from the provider's block, which state does not hold.
    fn note_provider_defaults(&mut self, name: &str, all: Json, block: Json, pointer: &Pointer) {
        let Some(own_name) = name.strip_suffix("_all") else { return };
        let own = block.get(own_name).and_then(Json::value).unwrap_or_default();
        let inherited = all.members().filter(|(key, _)| own.get(key).is_none());
        let keys: Vec<_> = inherited.take(20).map(|(key, _)| quoted(&key)).collect();
        if !keys.is_empty() {
            self.place(pointer, all);
            let message = format!(
                "The pool has {} from its provider's default {own_name}. Set those for the provider again, or the plan \
                 removes them.",
                all_of(keys)
            );
            self.draft.note(self.notes, &UNCERTAIN, pointer, message);
        }
    }

    /// A name that was made from a prefix must be made anew for a replacement.
    fn prefer_prefix(&mut self, kind: &Kind, attributes: Json) {
        let Some((identity, name)) = kind.schema().identity.as_ref().and_then(|it| Some((it, it.prefix.as_ref()?)))
        else {
            return;
        };
        let is_shown = ![name, &identity.name].iter().any(|path| self.marked.contains(&path.as_str()));
        let (prefix, own) =
            (attributes.text_at(name).unwrap_or_default(), attributes.text_at(&identity.name).unwrap_or_default());
        let pool = &mut self.draft.document.value;
        if let Some(spec) =
            pool["spec"].as_object_mut().filter(|_| is_shown && !prefix.is_empty() && own.starts_with(&prefix))
        {
            spec.remove(&identity.name);
            spec.insert(name.clone(), prefix.into());
            self.computed.retain(|pointer| *pointer != Pointer::new("/spec").key(name));
            if kind.schema().import_id.as_ref().is_some_and(|form| form.unread.contains(name)) {
                pool["terraform"]["lifecycle"]["ignore_changes"] = vec![name.as_str()].into();
            }
        }
    }

    /// State holds what no configuration may, such as a disk size beside a launch template, and a zero may be
    /// demanded by its neighbour. The kind's rules tell where, and both remedies plan no change.
    fn settle(&mut self) {
        let mut faults = errors(&self.draft.document.value, self.notes.catalog);
        let mut tried = Vec::new();
        while tried.len() < MOST_TRIALS {
            let zero = |pointer: &Pointer| self.zeros.iter().find(|(at, _)| at == pointer).map(|(_, zero)| zero);
            let is_open = |at: &&Pointer| !tried.contains(*at) && (zero(at).is_some() || self.computed.contains(at));
            let Some(pointer) = faults.iter().map(|fault| &fault.pointer).find(is_open).cloned() else { return };
            tried.push(pointer.clone());

            let mut trial = self.draft.document.value.clone();
            let name = pointer.tokens().next_back().unwrap_or_default().into_owned();
            let Some(block) = trial.pointer_mut(pointer.parent().as_str()).and_then(Value::as_object_mut) else {
                continue;
            };
            let is_dropped = block.remove(&name).is_some();
            block.extend(zero(&pointer).map(|zero| (name.clone(), zero.clone())));
            let left = errors(&trial, self.notes.catalog);
            if left.len() >= faults.len() {
                continue;
            }
            if let Some(fault) = faults.iter().find(|fault| is_dropped && fault.pointer == pointer) {
                let message = format!(
                    "{name} is left out, as it would break the rule {}. The running pool keeps its value.",
                    fault.rule
                );
                self.draft.note(self.notes, &UNCERTAIN, &pointer, message);
            }
            (self.draft.document.value, faults) = (trial, left);
        }
    }
}

fn errors(pool: &Value, catalog: &Catalog) -> Vec<Finding> {
    let findings = check_alone(pool.clone().into(), catalog).report.into_findings();
    // A choice that is newer than the schema is what the pool runs on, and calls for a waiver.
    findings.into_iter().filter(|finding| finding.is_error() && finding.rule != "allowed-value").collect()
}

/// State has arguments that exclude each other, such as a template's ID and its name. The first of those stays.
fn drop_conflicts(kept: &mut Map<String, Value>, block: &Argument) {
    let is_computed = |name: &&String| block.find(name).is_some_and(|argument| argument.presence == Presence::Computed);
    for group in block.checks.iter().flat_map(|limits| [&limits.at_most_one_of, &limits.exactly_one_of]) {
        let (computed, others): (Vec<_>, Vec<_>) =
            group.iter().filter(|name| kept.contains_key(*name)).partition(is_computed);
        for name in computed.into_iter().skip(usize::from(others.is_empty())) {
            kept.remove(name);
        }
    }
}
