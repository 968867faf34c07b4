//! What a rule is, and the catalog of them all. Each rule is declared beside the code that checks it.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use crate::catalog::{clouds, kinds, kubernetes};
use crate::engine::{capacity, check, impact, write};
use crate::model::{Finding, Kind, Pool, Report, Severity, SpecValue};
use crate::terraform;

#[derive(Debug)]
pub struct Rule {
    /// Stable: users name it in `waive`.
    pub id: &'static str,
    pub level: Level,
    /// What goes wrong without the rule.
    pub reason: &'static str,
    pub remedy: &'static str,
    /// Where the fact comes from.
    pub source: &'static str,
    pub example: Example,
    pub check: Check,
}

impl Rule {
    /// The kinds that it is for. Empty if it is for all.
    pub fn kinds(&self) -> Vec<&'static Kind> {
        let is_general = general().any(|rule| rule.id == self.id);
        kinds::ALL.iter().copied().filter(|kind| !is_general && kind.uses(self)).collect()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Level {
    /// An error that cannot be waived: types, safety and guardrails.
    Unwaivable,
    Error,
    /// An error only for a pool that is yet to be created. One that is adopted or applied gets a warning.
    ErrorOnCreate,
    Warning,
}

impl Level {
    pub fn severity(self) -> Severity {
        if self == Self::Warning { Severity::Warning } else { Severity::Error }
    }
}

#[derive(Debug)]
pub enum Check {
    /// Reads the whole spec of each kind that lists the rule.
    Spec(fn(&SpecValue<'_>, &mut Reporter<'_>)),
    /// The same, for a rule that also needs the pool's other fields.
    Pool(fn(&Pool, &mut Reporter<'_>)),
    /// Reads the whole spec beside its provider's settings, in a stack that has any.
    Configured(fn(&SpecValue<'_>, &SpecValue<'_>, &mut Reporter<'_>)),
    /// Reads one known value, wherever a description has `rule: ID`. It gets each block of a repeatable
    /// block (the content of a dynamic one too), each element of a list, and a map as a whole.
    Value(fn(&SpecValue<'_>, &mut Reporter<'_>)),
    /// Reads an edit to a pool of each kind that lists the rule.
    Edit(fn(&impact::Edit<'_>, &mut Reporter<'_>)),
    /// Given as limits in a description, or raised by the code that the rule stands beside.
    Inline,
}

/// Input that breaks a rule; a test proves that it does. Pools are JSON Merge Patches on the example of the
/// patch's `kind`, or else of the first kind that uses the rule.
#[derive(Debug)]
pub enum Example {
    Spec(&'static str),
    Pool(&'static str),
    /// A pool before and after.
    Edit(&'static str, &'static str),
    /// `{"settings": {...}, "pools": [...], "released": [...]}`.
    Stack(&'static str),
    /// A request body, as it is.
    Text(&'static str),
    /// A file to import.
    Terraform(&'static str),
    /// A pool, and the kind to convert it to.
    Conversion(&'static str, &'static str),
    /// A history of writes, told in words. The API tests play it out.
    Story(&'static str),
}

/// A report as one rule sees it.
pub struct Reporter<'a> {
    rule: &'a Rule,
    report: &'a mut Report,
}

impl<'a> Reporter<'a> {
    pub fn new(rule: &'a Rule, report: &'a mut Report) -> Self {
        Self { rule, report }
    }

    pub fn at(&mut self, node: &SpecValue<'_>, message: impl Into<String>) -> &mut Finding {
        self.report.add(self.rule, node.pointer(), message)
    }
}

/// The rules that hold for every kind.
pub fn general() -> impl Iterator<Item = &'static Rule> {
    let listed = [impact::RULES, terraform::RULES, write::RULES].into_iter().flatten().copied();
    check::rules().chain(listed).chain(capacity::rules())
}

fn declared() -> impl Iterator<Item = &'static Rule> {
    let of_providers = clouds::PROVIDERS.iter().flat_map(|provider| provider.rules);
    let of_kinds = kinds::ALL.iter().flat_map(|kind| kind.rules());
    general().chain(kubernetes::RULES.iter().chain(of_providers).copied()).chain(of_kinds)
}

static CATALOGUE: LazyLock<BTreeMap<&str, &Rule>> = LazyLock::new(|| {
    let mut rules: BTreeMap<&str, &Rule> = BTreeMap::new();
    for rule in declared() {
        assert!(rules.insert(rule.id, rule).is_none_or(|twin| twin.reason == rule.reason), "two rules are {}", rule.id);
    }
    rules
});

/// Every rule, by id.
pub fn all() -> impl Iterator<Item = &'static Rule> {
    CATALOGUE.values().copied()
}

pub fn find(id: &str) -> Option<&'static Rule> {
    CATALOGUE.get(id).copied()
}
