//! Pools as they were read, and their way through validation.

use std::collections::{BTreeMap, HashSet};

use serde_json::{Value, json};

use super::rules::SECRET;
use crate::base::{Document, Pointer, expr, limits};
use crate::engine::{Naming, ParsedPool, StackContext, StackReport, Submission, UNKNOWN_ARGUMENT, check, read_pool};
use crate::model::{Catalog, Kind, Pool, Report, Rule, Settings, Stack, Variable};
use crate::terraform::notes::{self, Location, Notes, Places};

pub struct Draft {
    pub name: String,
    pub document: Document,
    pub places: Places,
}

impl Draft {
    pub fn new(name: &str, kind: &Kind, at: &Location) -> Self {
        let mut places = Places::default();
        places.insert(Pointer::ROOT, at);
        let document = json!({"name": name, "kind": kind.name, "spec": {}, "terraform": {}}).into();
        Self { name: name.into(), document, places }
    }

    pub fn set_terraform(&mut self, key: &str, value: impl Into<Value>, at: &Location) {
        self.document.value["terraform"][key] = value.into();
        self.places.insert(Pointer::new("/terraform").key(key), at);
    }

    pub fn note(&self, notes: &mut Notes, rule: &Rule, pointer: &Pointer, message: impl Into<String>) {
        notes.push(notes::finding(rule, Some(&self.name), pointer, message), &self.places.nearest(pointer));
    }
}

/// The variables that stand in for secrets.
#[derive(Default)]
pub struct SecretVariables {
    pub variables: BTreeMap<String, Variable>,
    /// The names that the module has given away.
    pub taken: HashSet<String>,
    /// A secret of the pool in hand came from `each` or `count`.
    pub replaced_each: bool,
}

impl SecretVariables {
    /// The expression to put at `pointer`.
    pub fn replace(&mut self, pool: &str, pointer: &Pointer, at: &Location, notes: &mut Notes) -> Value {
        let argument = pointer.tokens().next_back().unwrap_or_default();
        let plain = identifier(&format!("{pool}_{argument}")).replace('-', "_");
        let name = unused_name(&plain, &mut self.taken);
        let message = format!(
            "{argument} is a secret, so var.{name} takes its place. Give Terraform the same value, as in TF_VAR_{name}. \
             With the fragment layout, declare that variable yourself."
        );
        notes.push(notes::finding(&SECRET, Some(pool), pointer, message), at);
        notes.hide(at);
        self.variables.insert(name.clone(), Variable { sensitive: Some(true), ..Variable::default() });
        expr::wrap(format!("var.{name}"))
    }
}

/// A name that Terraform takes, short enough to be a pool's with a number after it.
pub fn identifier(text: &str) -> String {
    let kept = text.chars().take(100).map(|c| if c.is_ascii_alphanumeric() || c == '-' { c } else { '_' });
    let name: String = kept.collect();
    if expr::is_identifier(&name) { name } else { format!("_{name}") }
}

pub fn unused_name(wanted: &str, taken: &mut HashSet<String>) -> String {
    // The first few numbers read best. The count is free at once however many there are.
    let numbered = (2..10).chain(taken.len() + 10..).map(|number| format!("{wanted}_{number}"));
    let name =
        std::iter::once(wanted.to_owned()).chain(numbered).find(|name| !taken.contains(name)).unwrap_or_default();
    taken.insert(name.clone());
    name
}

/// Whether one more pool fits, with a finding if not.
pub fn has_room(pools: usize, at: &Location, notes: &mut Notes) -> bool {
    if pools >= limits::POOLS_IN_STACK {
        notes.skip("The pool", at, format!("a stack holds at most {}", limits::POOLS_IN_STACK));
    }
    pools < limits::POOLS_IN_STACK
}

/// Checks the pools as one stack with the providers' versions in `settings`, and notes each finding at its place.
pub fn check(mut drafts: Vec<Draft>, settings: &Settings, notes: &mut Notes) -> Vec<(Pool, Places)> {
    let catalog = notes.catalog;
    let submission =
        Submission::new(drafts.iter_mut().map(|draft| read(&mut draft.document, settings, catalog)).collect(), None);
    let stack = Stack::standalone(submission.named_pools().cloned(), settings.clone(), catalog);
    let StackReport { submitted: reports, settings: of_settings, .. } =
        check::check(&stack, &StackContext::submitted(&submission, catalog));
    of_settings.into_findings().into_iter().for_each(|finding| notes.push(finding, &Location::default()));
    let one = |((draft, parsed), report): ((Draft, ParsedPool), Report)| {
        let is_valid = report.is_valid();
        notes.is_truncated |= report.is_truncated();
        for mut finding in report.into_findings() {
            finding.pool = Some(draft.name.clone());
            let at = draft.places.nearest(&finding.pointer);
            notes.push(finding, &at);
        }
        let mut pool = std::sync::Arc::unwrap_or_clone(parsed.value?);
        if !is_valid {
            restore(&mut pool.spec, &draft.document.value["spec"]);
        }
        Some((pool, draft.places))
    };
    drafts.into_iter().zip(submission.pools).zip(reports).filter_map(one).collect()
}

/// A kind describes its own provider's arguments. Another that it may use, such as google-beta, has more.
fn read(document: &mut Document, settings: &Settings, catalog: &Catalog) -> ParsedPool {
    let parsed = read_pool(document.clone(), Naming::Required, settings, catalog);
    let is_beta = parsed.value.as_ref().is_some_and(|pool| pool.provider().0.name != pool.kind.provider.name);
    if !is_beta || parsed.report.findings().iter().all(|finding| finding.rule != UNKNOWN_ARGUMENT.id) {
        return parsed;
    }
    document.value["waive"] = json!([UNKNOWN_ARGUMENT.id]);
    read_pool(document.clone(), Naming::Required, settings, catalog)
}

/// Puts back what the normal form could not hold, so that the pool cannot be saved without it by mistake, and so
/// that the fixes apply. Secrets are variables by now.
fn restore(normal: &mut Value, given: &Value) {
    match (normal, given) {
        (Value::Object(normal), Value::Object(given)) => {
            for (key, value) in given.iter().filter(|(_, value)| !value.is_null()) {
                restore(normal.entry(key).or_insert(Value::Null), value);
            }
        }
        (Value::Array(normal), Value::Array(given)) => {
            normal.iter_mut().zip(given).for_each(|(normal, given)| restore(normal, given));
        }
        (normal @ Value::Null, _) => *normal = given.clone(),
        _ => {}
    }
}
