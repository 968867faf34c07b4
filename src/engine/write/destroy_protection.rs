//! Judges a write against what is running, and stops one that would destroy a pool by accident.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};

use super::draft::Draft;
use super::{History, Proposal, Refusal};
use crate::engine::impact::{Change, Impact, Running, compare_stacks};
use crate::model::Finding;

/// Which pools a write to a protected stack may destroy.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum AllowDestroy {
    #[default]
    Nothing,
    Pools(BTreeSet<String>),
    Anything,
}

impl AllowDestroy {
    /// `true`, `false`, or pool names between commas.
    pub fn parse(text: &str) -> Self {
        match text {
            "true" => Self::Anything,
            "false" => Self::Nothing,
            names => Self::Pools(names.split(',').map(|name| name.trim().to_owned()).collect()),
        }
    }

    fn allows(&self, pool: &str) -> bool {
        *self == Self::Anything || matches!(self, Self::Pools(names) if names.contains(pool))
    }
}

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
            from_stored: compare_stacks(&assumed, next),
            assumed,
            from_applied: Impacts::new(),
            pending: Impacts::new(),
            applied_pools: BTreeSet::new(),
            // A write cannot lift the protection and destroy in one go.
            is_protected: [stored, next].iter().any(|stack| stack.settings.is_protected(history.applied.is_some())),
        };
        if let Some(running) = history.applied.map(|applied| &applied.running) {
            assessment.from_applied = compare_stacks(running, next);
            assessment.pending = compare_stacks(running, stored);
            let moved = next.pools.values().filter(|pool| running.predecessor(pool).is_some()).map(|pool| &pool.name);
            assessment.applied_pools = running.stack.pools.keys().chain(moved).cloned().collect();
        }
        assessment
    }

    /// The impact on each pool that the write names or affects.
    pub fn impacts(&self, draft: &Draft) -> Impacts {
        let differing = self.from_applied.iter().filter(|(name, impact)| self.pending.get(*name) != Some(impact));
        let affected = differing.map(|(name, _)| name).filter(|name| self.applied_pools.contains(*name));
        let names = draft.named.iter().chain(self.from_stored.keys()).chain(affected);
        let impact = |name: &String| {
            // A pool that is newer than the applied revision is judged against what is stored.
            let impacts = if self.applied_pools.contains(name) { &self.from_applied } else { &self.from_stored };
            (name.clone(), impacts.get(name).cloned().unwrap_or_default())
        };
        names.map(impact).collect()
    }

    pub fn was_pending(&self, pool: &str, finding: &Finding) -> bool {
        self.pending.get(pool).is_some_and(|impact| impact.findings.contains(finding))
    }

    /// The pools that this write newly destroys without leave.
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
        if draft.stack.pools.contains_key(name) && !is_release_applied(history, name) {
            running.to_mut().stack.pools.insert(name.clone(), pool.clone());
        }
    }
    running
}

fn is_release_applied(history: &History<'_>, pool: &str) -> bool {
    history
        .applied
        .zip(history.stored.origins.get(pool))
        .is_some_and(|(applied, release)| applied.revision >= release.revision)
}

/// The conflicts that no flag overrides.
pub fn conflicts(history: &History<'_>, draft: &Draft, proposal: &Proposal) -> Result<(), Refusal> {
    let stored = history.stored.stack();
    let conflict = |message: String| Err(Refusal::Conflict(message));
    if let Some(name) = draft.named.iter().find(|name| proposal.only_creates && stored.pools.contains_key(*name)) {
        return conflict(format!("The pool {name} exists already. Use PUT to replace it."));
    }
    if proposal.deletes_stack {
        if !stored.pools.is_empty() {
            return conflict("The stack still has pools. Delete or release them first.".into());
        }
        if let Some(name) = stored.released.keys().find(|name| !is_release_applied(history, name)) {
            return conflict(format!(
                "The release of {name} has not been applied. Apply the stack and report it first."
            ));
        }
    }
    for pool in draft.stack.pools.values().filter(|_| !proposal.delete.is_empty() || !proposal.release.is_empty()) {
        for (pointer, reference) in pool.dependencies() {
            if let Some((gone, _)) =
                stored.resolve(&reference).filter(|(read, _)| !draft.stack.pools.contains_key(&read.name))
            {
                return conflict(format!(
                    "The pool {} refers to {} at {pointer}. Change that first.",
                    pool.name, gone.name
                ));
            }
        }
    }
    Ok(())
}
