//! The one check. Every route and command that judges pools calls `check`, with its own context.

pub mod adoption;
pub mod expressions;
mod guardrails;
mod lifecycle;
pub mod schema;
mod secrets;
mod siblings;
mod terraform;
mod totals;
pub mod variables;

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;
use serde_json::Value;

pub use self::expressions::TOO_DEEP;
use crate::base::{Document, Pointer, closest, limits, quoted};
use crate::engine::{Naming, ParsedPool, Submission, read_pool, reread};
use crate::model::{Catalog, Check, Context, Example, Level, Operation, Pool, Report, Reporter, Rule, Siblings, Stack};

pub const RULES: &[&[&Rule]] = &[
    schema::RULES,
    expressions::RULES,
    terraform::RULES,
    lifecycle::RULES,
    &[&WAIVER],
    siblings::RULES,
    secrets::RULES,
    variables::RULES,
    adoption::RULES,
    guardrails::RULES,
];

/// What is known of a stack besides its pools and settings.
pub struct StackContext<'a> {
    pub catalog: &'a Catalog,
    /// What has just come in. The stack's other pools are taken as stored.
    pub submission: Option<&'a Submission>,
    /// By pool, the specs that it may be running with, where it keeps values that its own spec does not show.
    pub kept: BTreeMap<String, Vec<Value>>,
    /// The stored pools that the submission replaces or removes, each with the same.
    pub replaced: Vec<(&'a Pool, Vec<Value>)>,
    /// Of the stored pools, check only these.
    pub only: Option<&'a [String]>,
    /// A command uses every core, and keeps every finding. A server shares its cores and memory between requests.
    pub is_command: bool,
}

impl<'a> StackContext<'a> {
    pub fn new(catalog: &'a Catalog) -> Self {
        Self { catalog, submission: None, kept: BTreeMap::new(), replaced: Vec::new(), only: None, is_command: false }
    }

    /// For a stack that is stored nowhere.
    pub fn submitted(submission: &'a Submission, catalog: &'a Catalog) -> Self {
        Self { submission: Some(submission), ..Self::new(catalog) }
    }

    fn kept(&self, pool: &Pool) -> &[Value] {
        self.kept.get(&pool.name).map_or(&[], Vec::as_slice)
    }
}

#[derive(Debug, Default)]
pub struct StackReport {
    pub settings: Report,
    /// For each of the submission's pools, in its order. They point into the input.
    pub submitted: Vec<Report>,
    /// For those of the other pools that have findings.
    pub stored: BTreeMap<String, Report>,
}

pub fn check(stack: &Stack, context: &StackContext) -> StackReport {
    let (nothing, found) = (Submission::default(), AtomicUsize::new(0));
    let (submission, siblings) = (context.submission.unwrap_or(&nothing), Siblings::new(stack, context.catalog));
    let mut settings = submission.settings.as_ref().map(|parsed| parsed.report.clone()).unwrap_or_default();
    secrets::check_settings(&siblings, &mut settings);
    let over_total = totals::check(stack, context, &mut settings);
    settings.settle();
    submission.settings.iter().for_each(|parsed| parsed.relocate(settings.findings_mut()));

    let complete = |pool: Option<&Pool>, mut report: Report| {
        if let Some(pool) = pool {
            check_pool(pool, &siblings, context.kept(pool), &mut report);
            report.extend(over_total.get(&pool.name).into_iter().flatten().cloned());
        }
        report.settle();
        if found.fetch_add(report.findings().len(), Ordering::Relaxed) > limits::FINDINGS_IN_BATCH
            && !context.is_command
        {
            report.abridge();
        }
        report
    };
    let of_input = |parsed: &ParsedPool| {
        let mut report = complete(parsed.value.as_deref(), parsed.report.clone());
        parsed.relocate(report.findings_mut());
        report
    };
    let pools = &submission.pools;
    let submitted = if context.is_command {
        pools.par_iter().map(of_input).collect()
    } else {
        pools.iter().map(of_input).collect()
    };

    let mut others: BTreeMap<&String, &Pool> = stack.pools.iter().map(|(name, pool)| (name, &**pool)).collect();
    submission.named_pools().for_each(|pool| _ = others.remove(&pool.name));
    if let Some(only) = context.only {
        others = only.iter().filter_map(|name| others.remove_entry(name)).collect();
    }
    let stored =
        others.into_iter().map(|(name, pool)| (name.clone(), complete(Some(pool), reread(pool, context.catalog))));
    StackReport { settings, submitted, stored: stored.filter(|(_, report)| !report.findings().is_empty()).collect() }
}

/// `report` holds what reading the pool found.
fn check_pool(pool: &Pool, siblings: &Siblings, kept: &[Value], report: &mut Report) {
    let uses = pool.uses();
    let context = Context { kept, is_partial: !report.is_valid(), ..Context::new(pool, &uses, siblings) };
    schema::check_spec(&context, report);
    for rule in pool.kind.rules().chain(siblings.catalog.general_rules.iter().copied()) {
        if let Check::Pool(check) = rule.check {
            check(&context, &mut Reporter::new(rule, report));
        }
    }
    if pool.adopts() {
        report.excuse_running_pool();
    }
}

/// Reads and checks a pool as the only one in its stack. The result's report has all the findings.
pub fn check_alone(document: Document, catalog: &Catalog) -> ParsedPool {
    let mut submission = Submission::new(vec![read_pool(document, Naming::Optional, catalog)], None);
    let mut checked = check(&submission.to_stack(catalog), &StackContext::submitted(&submission, catalog));
    let mut parsed = submission.pools.remove(0);
    parsed.report = checked.submitted.remove(0);
    parsed
}

/// Whether the input is past a limit, as against merely wrong.
pub fn exceeds_limits(report: &Report) -> bool {
    report.findings().iter().any(|finding| finding.rule == TOO_DEEP.id)
}

const WAIVER: Rule = Rule {
    id: "waiver",
    level: Level::Warning,
    reason: "A waiver of a rule that does not exist, or of a type, safety or guardrail rule, does nothing.",
    remedy: "Correct the id or remove it.",
    source: "Poolsmith",
    example: Example::Pool(r#"{"waive": ["wrong-type"]}"#),
    check: Check::Pool(waivers),
};

fn waivers(&Context { pool, siblings, .. }: &Context, report: &mut Reporter) {
    for (index, id) in pool.waive.iter().enumerate().take(limits::FINDINGS + 1) {
        let pointer = Pointer::new("/waive").index(index);
        match siblings.catalog.rule(id) {
            Some(rule) if !rule.level.is_waivable() => {
                report.at(&pointer, format!("The rule {id} cannot be waived.")).fix(Operation::remove(&pointer));
            }
            Some(_) => {}
            None => {
                let meant = closest(id, siblings.catalog.rules().into_iter().map(|rule| rule.id));
                let advice =
                    meant.map_or("See /v1/rules for the ids.".into(), |meant| format!("Did you mean {meant}?"));
                let finding = report.at(&pointer, format!("There is no rule {}. {advice}", quoted(id)));
                finding.suggest(meant);
            }
        }
    }
}
