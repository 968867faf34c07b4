//! What a kind's `write` builds the new spec with. It keeps account of where each value came from.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use super::{APPROXIMATED, IMPOSSIBLE, NEEDS_INPUT};
use crate::base::{Pointer, all_of, expr, quoted};
use crate::model::{Argument, Fact, Kind, Pool, PoolFacts, Report, State};

/// Paths are dotted, through single blocks. A fact that no call carries is reported as dropped.
pub struct Writer<'a> {
    pub(super) source: &'a Pool,
    pub(super) to: &'static Kind,
    /// What the target's rules refused in an earlier round.
    pub(super) refused: &'a BTreeMap<Pointer, String>,
    variables: Vec<String>,
    pub(super) caps: BTreeMap<&'static str, usize>,
    pub(super) draft: Draft,
}

#[derive(Default)]
pub struct Draft {
    pub pool: Value,
    /// Places in the source.
    pub carried: BTreeSet<Pointer>,
    /// By place in the new pool.
    origins: BTreeMap<Pointer, Origin>,
    pub report: Report,
}

pub struct Origin {
    pub at: Pointer,
    /// The pool is of use without it.
    pub is_optional: bool,
}

impl Draft {
    /// Where the value at or around a place in the new pool came from.
    pub fn origin(&self, place: &Pointer) -> Option<&Origin> {
        let upwards =
            std::iter::successors(Some(place.clone()), |place| (*place != Pointer::ROOT).then(|| place.parent()));
        upwards.filter_map(|place| self.origins.get(&place)).next()
    }
}

/// What a kind's pool names may be, beyond lower-case letters and digits with a letter first.
#[derive(Clone, Copy, Debug)]
pub struct NameForm {
    pub longest: usize,
    pub hyphens: bool,
}

impl<'a> Writer<'a> {
    pub fn new(source: &'a Pool, to: &'static Kind, refused: &'a BTreeMap<Pointer, String>) -> Self {
        let pool = json!({"name": source.name, "kind": to.name, "description": source.description, "spec": {}});
        let carried = ["/name", "/description"].map(Pointer::new).into();
        Self {
            source,
            to,
            refused,
            variables: Vec::new(),
            caps: BTreeMap::new(),
            draft: Draft { pool, carried, ..Draft::default() },
        }
    }

    pub fn finish(mut self, from: &PoolFacts) -> Draft {
        let terraform = serde_json::to_value(&self.source.terraform).unwrap_or_default();
        for path in ["count", "for_each", "lifecycle.prevent_destroy"] {
            if let Some(value) = path.split('.').try_fold(&terraform, |block, name| block.get(name)) {
                *slot(&mut self.draft.pool["terraform"], path) = value.clone();
                self.draft.carried.insert(path.split('.').fold(Pointer::new("/terraform"), |at, name| at.key(name)));
            }
        }
        // Where the new pool scales and has no count for Terraform to reset, its autoscaler owns the size anyway.
        if from.size.autoscaled.holds() && self.draft.carried.contains(&from.size.max.at) {
            self.draft.carried.insert(Pointer::new("/autoscaler_owns_size"));
        }
        if from.windows.holds() && !self.draft.carried.contains(&from.windows.at) {
            self.impossible(&from.windows, format!("No {} can run Windows.", self.to.title()));
        }
        let message = format!("The new pool reads {}, which you must give Terraform.", all_of(&self.variables));
        self.draft.report.add(&NEEDS_INPUT, &from.cluster.at, message);
        self.draft
    }

    pub fn set(&mut self, path: &str, value: impl Into<Value>) {
        *self.slot(path) = value.into();
    }

    /// States a limit on a number, or on a collection's items, that is in a rule's code and not in the schema.
    pub fn at_most(&mut self, path: &'static str, most: usize) {
        self.caps.insert(path, most);
    }

    /// An expression for what only the user can know.
    pub fn variable(&mut self, name: &str) -> Value {
        self.variables.push(format!("var.{name}"));
        expr::wrap(format!("var.{name}"))
    }

    /// Sets an argument to a variable.
    pub fn ask(&mut self, path: &str, variable: &str) {
        *self.slot(path) = self.variable(variable);
    }

    /// Notes that the new pool has the fact, as written or by default.
    pub fn carry<T>(&mut self, fact: &Fact<T>) {
        // A fact that no argument states stands at the spec itself.
        if fact.at.as_str() != "/spec"
            && self.draft.carried.insert(fact.at.clone())
            && let Some(caveat) = &fact.caveat
        {
            self.approximate(fact, caveat);
        }
    }

    /// Sets an argument that stands for a fact.
    pub fn put<T>(&mut self, path: &str, fact: &Fact<T>, value: impl Into<Value>) {
        self.set(path, value);
        self.note_origin(place(path), fact, false);
    }

    pub fn approximate<T>(&mut self, fact: &Fact<T>, message: impl Into<String>) {
        self.draft.report.add(&APPROXIMATED, &fact.at, message);
    }

    pub fn impossible<T>(&mut self, fact: &Fact<T>, message: impl Into<String>) {
        self.draft.report.add(&IMPOSSIBLE, &fact.at, message);
    }

    /// Whether to turn on a switch that is off by default. One that is unknown is dropped.
    pub fn wants(&mut self, switch: &Fact<bool>) -> bool {
        if switch.known().is_some() {
            self.carry(switch);
        }
        switch.holds()
    }

    /// For a switch that the target does not have. Off is carried, and on is not.
    pub fn lacks(&mut self, switch: &Fact<bool>) {
        if switch.known() == Some(&false) {
            self.carry(switch);
        }
    }

    /// Writes the name in the target's form. Each copy of the pool gets its own.
    pub fn name(&mut self, path: &str, name: &Fact<String>, form: NameForm) {
        if let State::Expression(source) = &name.state {
            self.put(path, name, expr::wrap(source));
            self.approximate(
                name,
                format!("The expression is kept, and must give a name that the {} allows.", self.to.title()),
            );
            return;
        }
        let terraform = &self.source.terraform;
        let suffix = match (&terraform.count, &terraform.for_each) {
            (Some(_), _) => Some("${count.index}"),
            (_, Some(_)) => Some("${substr(sha1(each.key), 0, 4)}"),
            _ => None,
        };
        let longest = form.longest - if suffix.is_some() { 4 } else { 0 };
        let fitted = fit_name(name.known().unwrap_or(&self.source.name), NameForm { longest, ..form });
        let shown = format!("{fitted}{}", suffix.unwrap_or_default());
        if name.known().is_some_and(|name| *name != shown) {
            self.approximate(name, format!("The name becomes {}.", quoted(&shown)));
        }
        self.put(path, name, if suffix.is_some() { expr::wrap(format!("\"{shown}\"")) } else { shown.into() });
    }

    pub(super) fn note_origin<T>(&mut self, place: Pointer, fact: &Fact<T>, is_optional: bool) {
        self.carry(fact);
        self.draft.origins.insert(place, Origin { at: fact.at.clone(), is_optional });
    }

    pub(super) fn slot(&mut self, path: &str) -> &mut Value {
        slot(&mut self.draft.pool["spec"], path)
    }

    pub(super) fn argument(&self, path: &str) -> Option<&'static Argument> {
        self.to.spec().find(path)
    }
}

fn slot<'v>(root: &'v mut Value, path: &str) -> &'v mut Value {
    path.split('.').fold(root, |block, name| &mut block[name])
}

pub(super) fn place(path: &str) -> Pointer {
    path.split('.').fold(Pointer::new("/spec"), |at, name| at.key(name))
}

fn fit_name(name: &str, form: NameForm) -> String {
    let lower = name.to_ascii_lowercase();
    let words: Vec<&str> =
        lower.split(|letter: char| !letter.is_ascii_alphanumeric()).filter(|word| !word.is_empty()).collect();
    let mut fitted = words.join(if form.hyphens { "-" } else { "" });
    if !fitted.starts_with(|first: char| first.is_ascii_alphabetic()) {
        fitted.insert_str(0, if fitted.is_empty() { "pool" } else { "p" });
    }
    fitted.truncate(form.longest);
    fitted.trim_end_matches('-').into()
}
