//! The stack as a write would leave it, and the findings on that.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::{History, Outcome, Proposal, Refusal, returning};
use crate::base::{Pointer, limits};
use crate::engine::check;
use crate::engine::check::{Checked, StackReport, check_stack};
use crate::engine::impact::Impact;
use crate::model::{Check, Example, Finding, Level, Pool, Report, Rule, Settings, Stack};

pub struct Draft {
    pub stack: Stack,
    /// The pools that the write puts, deletes or releases.
    pub named: BTreeSet<String>,
    put: Vec<Checked<Pool>>,
    settings: Checked<Settings>,
    /// Findings that the write causes in pools that it does not put.
    others: BTreeMap<String, Report>,
    is_readable: bool,
}

impl Draft {
    pub fn new(history: &History<'_>, proposal: &mut Proposal) -> Result<Self, Refusal> {
        let stored = history.stored.stack();
        let stack = if proposal.deletes_stack { remains(history) } else { stored.clone() };
        let mut draft = Self {
            settings: proposal.settings.clone().unwrap_or_else(|| Checked::clean(stack.settings.clone())),
            stack,
            named: BTreeSet::new(),
            put: std::mem::take(&mut proposal.put),
            others: BTreeMap::new(),
            is_readable: false,
        };
        draft.remove_pools(stored, proposal)?;
        draft.put_pools(history);
        if let Some(settings) = &draft.settings.value {
            draft.stack.settings = settings.clone();
        }
        draft.stack.note_providers();
        draft.is_readable =
            draft.settings.report.is_valid() && draft.put.iter().all(|checked| checked.report.is_valid());
        if !proposal.deletes_stack {
            draft.check_together(history);
        }
        Ok(draft)
    }

    fn remove_pools(&mut self, stored: &Stack, proposal: &Proposal) -> Result<(), Refusal> {
        let releases = proposal.release.iter().map(|name| (name, true));
        for (name, is_kept) in proposal.delete.iter().map(|name| (name, false)).chain(releases) {
            let pool = stored.pools.get(name).ok_or_else(|| Refusal::NoSuchPool(name.clone()))?;
            self.stack.pools.remove(name);
            self.named.insert(name.clone());
            // Terraform forgets a data source by itself.
            if is_kept && !pool.kind.is_data_source() {
                self.stack.released.insert(name.clone(), pool.clone());
            }
        }
        Ok(())
    }

    fn put_pools(&mut self, history: &History<'_>) {
        check::report_repeated_names(&mut self.put);
        for checked in &mut self.put {
            let Some(pool) = checked.value.as_mut().filter(|pool| !pool.name.is_empty()) else { continue };
            let mut report = Report::waiving(&pool.waive);
            if !self.named.insert(pool.name.clone()) && !self.stack.pools.contains_key(&pool.name) {
                report.add(
                    &check::POOL_NAME,
                    &Pointer::new("/name"),
                    "The batch both puts and removes this pool. Do one.",
                );
            }
            returning::check(history, pool, &mut report);
            if history.applied.is_some_and(|applied| applied.running.predecessor(pool).is_some()) {
                checked.report.excuse_running_pool();
            }
            if self.stack.pools.get(&pool.name).is_none_or(|stored| **stored != *pool) {
                self.stack.released.remove(&pool.name);
                self.stack.pools.insert(pool.name.clone(), Arc::new(pool.clone()));
            }
            checked.extend(report.into_findings());
        }
    }

    fn check_together(&mut self, history: &History<'_>) {
        let stored = history.stored.stack();
        let StackReport { mut settings, pools: mut across } = check_stack(&self.stack);
        returning::check_aliases(history, &self.stack, &mut settings);
        if self.stack.pools.len() > limits::POOLS_IN_STACK.max(stored.pools.len()) {
            let message = format!(
                "The stack would have {} pools, and can have {}.",
                self.stack.pools.len(),
                limits::POOLS_IN_STACK
            );
            settings.add(&STACK_SIZE, &Pointer::ROOT, message);
        }

        // A clash is reported on each side of it. The side that was written is the one to tell.
        let mut told = BTreeSet::new();
        for checked in &mut self.put {
            if let Some(report) = checked.value.as_ref().and_then(|pool| across.remove(&pool.name)) {
                told.extend(
                    report.findings().iter().filter(|finding| finding.is_error()).map(|finding| finding.rule.clone()),
                );
                checked.extend(report.into_findings());
            }
        }
        if across.is_empty() && settings.findings().is_empty() {
            return;
        }
        // What was already wrong, as under a newer rule, does not stand in the way of other writes.
        let mut earlier = check_stack(stored);
        let news = |report: Report, earlier: Report| {
            let is_old = |finding: &Finding| {
                earlier.findings().iter().any(|old| (&old.rule, &old.pointer) == (&finding.rule, &finding.pointer))
            };
            report
                .into_findings()
                .into_iter()
                .filter(|finding| !told.contains(&finding.rule) && !is_old(finding))
                .collect::<Vec<_>>()
        };
        self.settings.extend(news(settings, std::mem::take(&mut earlier.settings)));
        for (name, report) in across {
            let findings = news(report, earlier.pools.remove(&name).unwrap_or_default());
            self.others.entry(name).or_default().extend(findings);
        }
    }

    /// Nothing in the input itself was wrong.
    pub fn is_readable(&self) -> bool {
        self.is_readable
    }

    /// `was_pending` tells a finding that an earlier write left, which only a write of that pool must answer for.
    pub fn add_edit_findings(
        &mut self,
        impacts: &BTreeMap<String, Impact>,
        was_pending: impl Fn(&str, &Finding) -> bool,
    ) {
        let mut left: BTreeMap<&str, &Impact> = impacts.iter().map(|(name, impact)| (name.as_str(), impact)).collect();
        for checked in &mut self.put {
            if let Some(impact) = checked.value.as_ref().and_then(|pool| left.remove(pool.name.as_str())) {
                checked.extend(impact.findings.clone());
            }
        }
        for (name, impact) in left {
            let news = impact.findings.iter().filter(|finding| !was_pending(name, finding));
            self.others.entry(name.into()).or_default().extend(news.cloned());
        }
    }

    /// Takes findings by the name of a pool that the write puts.
    pub fn refuse(&mut self, mut refusals: BTreeMap<String, Vec<Finding>>) {
        for checked in self.put.iter_mut().rev() {
            if let Some(findings) = checked.value.as_ref().and_then(|pool| refusals.remove(&pool.name)) {
                checked.extend(findings);
            }
        }
    }

    pub fn outcome(&mut self, impacts: BTreeMap<String, Impact>) -> Outcome {
        let mut outcome = Outcome { impacts, ..Outcome::default() };
        outcome.gather(None, std::mem::take(&mut self.settings.report));
        for (position, checked) in std::mem::take(&mut self.put).into_iter().enumerate() {
            let name = checked.name().unwrap_or_else(|| format!("put[{position}]"));
            outcome.gather(Some(&name), checked.report);
        }
        for (name, report) in std::mem::take(&mut self.others) {
            outcome.gather(Some(&name), report);
        }
        outcome
    }

    pub fn into_stack(self) -> Stack {
        self.stack
    }
}

/// What a deleted stack keeps. Should it come back, Terraform needs the providers of the pools that it has yet to destroy.
fn remains(history: &History<'_>) -> Stack {
    let Stack { settings, constraints, pools, .. } = history.stored.stack().clone();
    let Settings { layout, providers, variables, .. } = settings;
    if history.applied.is_some_and(|applied| !applied.running.stack.pools.is_empty()) {
        let settings = Settings { layout, providers, variables, ..Settings::default() };
        Stack { settings, constraints, pools, ..Stack::default() }
    } else {
        Stack { pools, ..Stack::default() }
    }
}

pub const STACK_SIZE: Rule = Rule {
    id: "stack-size",
    level: Level::Unwaivable,
    reason: "A stack is checked and rendered whole, and one Terraform state of that size is slow to plan.",
    remedy: "Split the stack.",
    source: "Poolsmith",
    example: Example::Story("A write that would leave a stack with more than 5,000 pools."),
    check: Check::Inline,
};
