//! The notation of the tables in this folder. Each `assert_` reports all its wrong rows at once.
//!
//! A patch is the inside of a YAML flow map, merged into the spec of a kind's example:
//!
//! | Written | Means |
//! |---|---|
//! | `a.b: 1, c: null` | Sets `b` in the block `a`, and removes `c`. |
//! | `.b: 1` | Sets `b` in the block given to [`Example::within`]. |
//! | `/waive: [a]` | Sets a field of the pool, outside its spec. |
//! | `x*3` | `xxx` |
//! | `$UNKNOWN` | An expression. |
//! | `$WORD` | The text given to [`Example::with_words`]. |
//!
//! A verdict is the ids of the rules that fire, in order, with `?` after a warning.

use std::collections::HashSet;
use std::ops::Range;
use std::sync::LazyLock;

use indexmap::IndexMap;
use poolsmith::CATALOG;
use poolsmith::engine::impact;
use poolsmith::engine::impact::{Action, Impact};
use poolsmith::model::{Effect, Finding, Machine};
use regex::{Captures, Regex};
use serde_json::{Value, json};

use crate::support::pools;

/// A kind's example, which every row starts from.
#[derive(Clone, Copy)]
pub struct Example<'a> {
    kind: &'a str,
    block: &'a str,
    words: &'a [(&'a str, &'a str)],
    ignored: Option<&'a str>,
}

impl<'a> Example<'a> {
    pub const fn of(kind: &'a str) -> Self {
        Self { kind, block: "", words: &[], ignored: None }
    }

    pub const fn within(self, block: &'a str) -> Self {
        Self { block, ..self }
    }

    pub const fn with_words(self, words: &'a [(&'a str, &'a str)]) -> Self {
        Self { words, ..self }
    }

    /// Leaves out of the verdicts a rule that fires on every row.
    pub const fn ignoring(self, rule: &'a str) -> Self {
        Self { ignored: Some(rule), ..self }
    }

    pub fn pool(&self, patch: &str) -> Value {
        self.patched(pools::example(self.kind, &json!({})), patch)
    }

    /// A row is a patch and its verdict. Every fix on offer must work, too.
    #[track_caller]
    pub fn assert_specs(&self, rows: &[(&str, &str)]) {
        assert_rows(rows, |&(patch, expected)| {
            let pool = self.pool(patch);
            pools::assert_fixes_work(&pool);
            mismatch(patch, expected, &self.verdict(findings(&pool)))
        });
    }

    /// A row is a faulty patch and what the fix of its first finding changes, which is nothing if it has no fix.
    /// A fix must leave no finding.
    #[track_caller]
    pub fn assert_fixes(&self, rows: &[(&str, &str)]) {
        assert_rows(rows, |&(patch, change)| {
            let pool = self.pool(patch);
            let Some(finding) = findings(&pool).into_iter().next() else { return Some(format!("{patch}: no finding")) };
            let fixed = (!finding.fix.is_empty()).then(|| pools::fixed(&pool, &finding));
            let meant = (!change.is_empty()).then(|| self.patched(pool, change));
            mismatch(patch, &json!(meant).to_string(), &json!(fixed).to_string())
                .or_else(|| mismatch(&format!("{patch}, once fixed"), "", &self.verdict(findings(&fixed?))))
        });
    }

    /// A row is the patches for before and after, the worst effect, and the verdict on the edit. The plan must be
    /// the one for that effect, and a fix must leave no error.
    #[track_caller]
    pub fn assert_edits(&self, rows: &[(&str, &str, Effect, &str)]) {
        assert_rows(rows, |&(before, after, effect, expected)| {
            let (row, from, to) = (format!("{before} -> {after}"), self.pool(before), self.pool(after));
            let Impact { action, nodes_cycled, changes, findings, .. } = compare(&from, &to);
            let worst = changes.iter().map(|change| change.effect).max().unwrap_or_default();
            let mut fixed = findings.iter().filter(|one| !one.fix.is_empty()).map(|one| pools::fixed(&to, one));
            let stays_refused = fixed.any(|to| compare(&from, &to).findings.iter().any(Finding::is_error));
            mismatch(&row, &format!("{:?}", (effect, plan(effect))), &format!("{:?}", (worst, (action, nodes_cycled))))
                .or_else(|| mismatch(&row, expected, &self.verdict(findings)))
                .or_else(|| stays_refused.then(|| format!("{row}: a fix leaves an error")))
        });
    }

    fn patched(&self, mut pool: Value, patch: &str) -> Value {
        static WORD: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\$[A-Z_]+\b").unwrap());
        static REPEAT: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"(\w)\*([0-9]+)").unwrap());
        let text = WORD.replace_all(patch, |found: &Captures<'_>| {
            let mut words = self.words.iter().chain(&[("$UNKNOWN", "{$expr: var.x}")]);
            words.find(|(word, _)| *word == &found[0]).unwrap_or_else(|| panic!("no word {}", &found[0])).1
        });
        let text = REPEAT.replace_all(&text, |found: &Captures<'_>| found[1].repeat(found[2].parse().unwrap()));
        let pairs: IndexMap<String, Value> =
            serde_saphyr::from_str(&format!("{{{text}}}")).unwrap_or_else(|error| panic!("{patch}: {error}"));
        for (path, value) in pairs {
            let path = match path.strip_prefix('/') {
                Some(field) => field.to_owned(),
                None if path.starts_with('.') => format!("spec.{}{path}", self.block),
                None => format!("spec.{path}"),
            };
            let names = path.rsplit('.').filter(|name| !name.is_empty());
            json_patch::merge(&mut pool, &names.fold(value, |inner, name| json!({name: inner})));
        }
        pool
    }

    fn verdict(&self, mut findings: Vec<Finding>) -> String {
        findings.retain(|finding| Some(&*finding.rule) != self.ignored && !impact::is_about_size(finding));
        verdict(&findings)
    }
}

/// The items of a long list or map: `item` for each number, with the number in place of `#`.
pub fn many(item: &str, numbers: Range<u32>) -> String {
    numbers.map(|number| item.replace('#', &number.to_string())).collect::<Vec<_>>().join(", ")
}

pub fn findings(pool: &Value) -> Vec<Finding> {
    pools::findings(pool)
}

pub fn compare(from: &Value, to: &Value) -> Impact {
    impact::compare_pools(pools::read(from), pools::read(to), &CATALOG)
}

pub fn verdict(findings: &[Finding]) -> String {
    let marked = |finding: &Finding| format!("{}{}", finding.rule, if finding.is_error() { "" } else { "?" });
    findings.iter().map(marked).collect::<Vec<_>>().join(" ")
}

/// A row is a machine type and all that is known of it, as in `x86, 2 vCPU, 8 GiB, 0 GPU`.
#[track_caller]
pub fn assert_machines(lookup: fn(&str) -> Machine, rows: &[(&str, &str)]) {
    assert_rows(rows, |&(name, expected)| mismatch(name, expected, &facts(lookup(name)).join(", ")));
}

/// Each machine type is listed once, with all four facts, and as `lookup` tells them.
#[track_caller]
pub fn assert_catalogue(lookup: fn(&str) -> Machine, catalogue: &[(String, Machine)]) {
    let mut names = HashSet::new();
    assert_rows(catalogue, |(name, machine)| {
        let is_right = names.insert(name.clone()) && facts(*machine).len() == 4 && lookup(name) == *machine;
        (!is_right).then(|| format!("{name} is repeated, incomplete or not as looked up: {machine:?}"))
    });
}

fn facts(Machine { architecture, vcpus, memory_gib, gpus }: Machine) -> Vec<String> {
    let facts = [
        architecture.map(|architecture| architecture.to_string()),
        vcpus.map(|count| format!("{count} vCPU")),
        memory_gib.map(|size| format!("{size} GiB")),
        gpus.map(|count| format!("{count} GPU")),
    ];
    facts.into_iter().flatten().collect()
}

/// Terraform's action, and whether the nodes are cycled.
fn plan(worst: Effect) -> (Action, bool) {
    match worst {
        Effect::None => (Action::None, false),
        Effect::Create => (Action::Create, false),
        Effect::Update => (Action::Update, false),
        Effect::Cycle | Effect::Rebuild => (Action::Update, true),
        Effect::Destroy => (Action::Destroy, false),
        Effect::Replace => (Action::Replace, false),
    }
}

fn mismatch(row: &str, expected: &str, got: &str) -> Option<String> {
    (got != expected).then(|| format!("{row:.300}\n    expected: {expected}\n    got:      {got}"))
}

#[track_caller]
fn assert_rows<Row>(rows: &[Row], fault: impl FnMut(&Row) -> Option<String>) {
    let wrong: Vec<_> = rows.iter().filter_map(fault).collect();
    assert!(wrong.is_empty(), "{} of {} rows are wrong:\n{}", wrong.len(), rows.len(), wrong.join("\n"));
}
