//! Judges a write against what is running, and stops one that would destroy a pool by accident.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use super::draft::Draft;
use super::{AllowDestroy, History};
use crate::engine::{Impact, Running, compare_stacks};
use crate::model::{Change, Finding, Pool, Stack};

type Impacts = BTreeMap<String, Impact>;

pub struct Assessment<'a> {
    /// What runs if all that is stored has been applied.
    pub assumed: Cow<'a, Running>,
    /// What the write does if all that is stored has been applied.
    pub from_stored: Impacts,
    /// What the next apply will do, to the pools of the applied revision.
    pub from_applied: Impacts,
    /// What it would have done without this write.
    pub pending: Impacts,
    applied_pools: BTreeSet<String>,
    is_protected: bool,
}

impl<'a> Assessment<'a> {
    pub fn new(history: &History<'a>, draft: &Draft) -> Self {
        let (stored, next) = (history.stored.stack(), &draft.stack);
        let assumed = assumed_running(history, draft);
        let mut assessment = Self {
            from_stored: compare_stacks(&assumed, next, history.catalog),
            assumed,
            from_applied: Impacts::new(),
            pending: Impacts::new(),
            applied_pools: BTreeSet::new(),
            // A write cannot lift the protection and destroy in one go.
            is_protected: [stored, next].iter().any(|stack| stack.settings.is_protected(history.applied.is_some())),
        };
        if let Some(running) = history.applied.map(|applied| &applied.running) {
            assessment.from_applied = compare_stacks(running, next, history.catalog);
            assessment.pending = compare_stacks(running, stored, history.catalog);
            let moved = next.pools.values().filter(|pool| running.predecessor(pool).is_some()).map(|pool| &pool.name);
            assessment.applied_pools = running.stack.pools.keys().chain(moved).cloned().collect();
        }
        assessment
    }

    /// The impact on each pool that the write names or affects.
    pub fn impacts(&self, draft: &Draft) -> Impacts {
        let differing = self.from_applied.iter().filter(|(name, impact)| self.pending.get(*name) != Some(impact));
        let affected = differing.map(|(name, _)| name).filter(|name| self.applied_pools.contains(*name));
        let names = draft.fates.keys().chain(self.from_stored.keys()).chain(affected);
        let impact = |name: &String| {
            // A pool that is newer than the applied revision is judged against what is stored.
            let impacts = if self.applied_pools.contains(name) { &self.from_applied } else { &self.from_stored };
            (name.clone(), impacts.get(name).cloned().unwrap_or_default())
        };
        names.map(impact).collect()
    }

    /// What runs may be what is stored or what was last reported, so after the write a pool can keep values from either.
    pub fn kept_after(&self, history: &History, next: &Stack, pool: &Pool) -> Vec<Value> {
        let applied = history.applied.and_then(|applied| applied.running.kept(pool, next, &self.from_applied));
        self.assumed.kept(pool, next, &self.from_stored).into_iter().chain(applied).collect()
    }

    /// The same for a stored pool, without the write.
    pub fn kept_before(&self, history: &History, pool: &Pool) -> Vec<Value> {
        let applied =
            history.applied.and_then(|applied| applied.running.kept(pool, history.stored.stack(), &self.pending));
        history.stored.running.live.get(&pool.name).map(|live| Value::clone(live)).into_iter().chain(applied).collect()
    }

    /// Whether the write gives a pool other values for sure. A variable's default is no such value.
    pub fn changes_values_of(&self, pool: &str) -> bool {
        let is_sure = |change: &Change| {
            !change.unsure || !crate::base::expr::holds_marker(&change.to) || change.from != change.to
        };
        self.from_stored.get(pool).is_some_and(|impact| impact.changes.iter().any(is_sure))
    }

    pub fn was_pending(&self, pool: &str, finding: &Finding) -> bool {
        self.pending.get(pool).is_some_and(|impact| impact.findings.contains(finding))
    }

    /// The pools that this write newly destroys and that `allow_destroy` does not name.
    pub fn blocked(&self, impacts: &Impacts, allow: &AllowDestroy) -> Vec<String> {
        let is_blocked =
            |name: &str, impact: &Impact| impact.destructive && !allow.allows(name) && !self.was_allowed(name, impact);
        impacts
            .iter()
            .filter(|(name, impact)| self.is_protected && is_blocked(name, impact))
            .map(|(name, _)| name.clone())
            .collect()
    }

    /// An earlier write brought all of this destruction.
    fn was_allowed(&self, pool: &str, impact: &Impact) -> bool {
        let Some(pending) = self.pending.get(pool).filter(|pending| pending.destructive) else { return false };
        let step: Vec<&Change> = self.from_stored.get(pool).into_iter().flat_map(Impact::destructive_changes).collect();
        let is_pending = |change: &Change| {
            pending.destructive_changes().any(|earlier| match step.iter().find(|own| own.pointer == change.pointer) {
                None => earlier.pointer == change.pointer,
                // Behind an expression, two changes that read alike can destroy different things.
                Some(own) => earlier == change && !own.unsure,
            })
        };
        impact.is_deletion() == pending.is_deletion() && impact.destructive_changes().all(is_pending)
    }
}

/// What is stored, with any pool that the write brings back before its release is known to be applied.
fn assumed_running<'a>(history: &History<'a>, draft: &Draft) -> Cow<'a, Running> {
    let mut running = Cow::Borrowed(&history.stored.running);
    for (name, pool) in &history.stored.stack().released {
        if draft.stack.pools.contains_key(name) && !history.is_release_applied(name) {
            running.to_mut().stack.pools.insert(name.clone(), pool.clone());
        }
    }
    running
}
