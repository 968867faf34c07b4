//! Holds a write to the stack's guardrails.
//!
//! A pool that the write changes must keep to them. One that it leaves alone may break them, as after they were
//! tightened, and a total that is over its bound only must not rise.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde_json::Value;

use super::destroy_protection::Assessment;
use super::{History, Snapshot};
use crate::base::Pointer;
use crate::engine::capacity::guardrails::{Doubts, MAX_NODES, MAX_VCPUS, Views, check};
use crate::engine::capacity::{Guardrails, Summary};
use crate::model::{Finding, Pool, Report, Rule, Stack};

#[derive(Default)]
pub struct Verdict {
    /// By pool, what stops the write.
    pub refusals: BTreeMap<String, Vec<Finding>>,
    /// What is out of bounds, but not by this write's doing.
    pub standing: Vec<Finding>,
}

/// How a stored pool breaks its stack's guardrails. `live` is what it has beyond its spec.
pub fn breaches(guardrails: &Guardrails, pool: &Pool, live: Option<&Value>) -> Vec<Finding> {
    if guardrails.is_empty() { Vec::new() } else { check(guardrails, &Views::new(pool, live), Doubts::Refuse) }
}

/// By pool, what would stop a stack that is stored nowhere from being stored.
pub fn standalone_breaches(stack: &Stack) -> BTreeMap<String, Vec<Finding>> {
    let stored = &Snapshot::default();
    let history = History { exists: false, stored, applied: None, destroyed_imports: BTreeMap::new() };
    let named: Vec<&str> = stack.pools.keys().map(String::as_str).collect();
    Inspection { history: &history, next: stack, assessment: None }.verdict(&named, false, Doubts::Refuse).refusals
}

/// A bound on the whole stack.
struct Total {
    rule: &'static Rule,
    setting: &'static str,
    unit: &'static str,
    limit: fn(&Guardrails) -> Option<u64>,
    share: fn(&Summary) -> Option<u64>,
}

const TOTALS: [Total; 2] = [
    Total {
        rule: &MAX_NODES,
        setting: "max_nodes",
        unit: "nodes",
        limit: |set| set.max_nodes,
        share: |pool| pool.max_nodes,
    },
    Total {
        rule: &MAX_VCPUS,
        setting: "max_vcpus",
        unit: "vCPUs",
        limit: |set| set.max_vcpus,
        share: |pool| pool.max_vcpus,
    },
];

pub struct Inspection<'a> {
    pub history: &'a History<'a>,
    pub next: &'a Stack,
    /// `None` if nothing runs, or the write is refused anyway.
    pub assessment: Option<&'a Assessment<'a>>,
}

impl<'a> Inspection<'a> {
    /// `named` are the pools that the write puts or removes. A write of the settings reports on all pools.
    pub fn verdict(&self, named: &[&str], writes_settings: bool, doubts: Doubts) -> Verdict {
        let (guardrails, mut verdict) = (&self.next.settings.guardrails, Verdict::default());
        if guardrails.is_empty() {
            return verdict;
        }
        let pools: Vec<_> = match writes_settings {
            true => self.next.pools.values().collect(),
            false => named.iter().filter_map(|name| self.next.pools.get(*name)).collect(),
        };
        for pool in pools {
            let findings = check(guardrails, &self.after(pool), doubts);
            if self.is_unchanged(pool) {
                verdict
                    .standing
                    .extend(findings.into_iter().map(|finding| Finding { pool: Some(pool.name.clone()), ..finding }));
            } else {
                verdict.refusals.insert(pool.name.clone(), findings);
            }
        }
        TOTALS.iter().for_each(|total| self.check_total(total, named, writes_settings, &mut verdict));
        verdict
    }

    fn check_total(&self, total: &Total, named: &[&str], writes_settings: bool, verdict: &mut Verdict) {
        let Some(limit) = (total.limit)(&self.next.settings.guardrails) else { return };
        let share_after = |pool: &Arc<Pool>| self.after(pool).most(total.share);
        let shares: Vec<(&str, u64, u64)> = named
            .iter()
            .map(|name| {
                let before =
                    self.history.stored.stack().pools.get(*name).map(|pool| self.before(pool).most(total.share));
                (*name, before.unwrap_or(0), self.next.pools.get(*name).map_or(0, share_after))
            })
            .collect();
        let rises =
            shares.iter().map(|(_, _, after)| after).sum::<u64>() > shares.iter().map(|(_, before, _)| before).sum();
        if !rises && !writes_settings {
            return;
        }
        let sum: u64 = self.next.pools.values().map(share_after).sum();
        if sum <= limit {
            return;
        }
        let (unit, mut report) = (total.unit, Report::default());
        if !rises {
            let message = format!(
                "The stack can have {sum} {unit}, which is over {limit}. Until it is back in bounds, no write may add any."
            );
            verdict
                .standing
                .push(report.add(total.rule, &Pointer::new("/guardrails").key(total.setting), message).clone());
            return;
        }
        for (name, _, after) in shares.into_iter().filter(|(_, before, after)| after > before) {
            let message = format!("With this pool's {after} the stack could have {sum} {unit}, and it allows {limit}.");
            let finding = report.add(total.rule, self.after(&self.next.pools[name]).size_pointer(), message).clone();
            verdict.refusals.entry(name.into()).or_default().push(finding);
        }
    }

    fn is_unchanged(&self, pool: &Arc<Pool>) -> bool {
        self.history.stored.stack().pools.get(&pool.name).is_some_and(|stored| Arc::ptr_eq(stored, pool))
    }

    /// A stored pool, before the write.
    fn before(&self, pool: &'a Pool) -> Views<'a> {
        let applied = self.history.applied.zip(self.assessment);
        let since_applied = applied.and_then(|(applied, assessment)| applied.running.kept(pool, &assessment.pending));
        let stored = self.history.stored.running.live.get(&pool.name).map(|live| &**live);
        Views::new(pool, stored.into_iter().chain(&since_applied))
    }

    /// What runs may be what is stored or what was last reported, so a pool can keep values from either.
    fn after<'p>(&self, pool: &'p Pool) -> Views<'p> {
        let specs = self.assessment.into_iter().flat_map(|assessment| {
            let applied = self.history.applied.and_then(|applied| applied.running.kept(pool, &assessment.from_applied));
            assessment.assumed.kept(pool, &assessment.from_stored).into_iter().chain(applied)
        });
        Views::new(pool, &specs.collect::<Vec<_>>())
    }
}
