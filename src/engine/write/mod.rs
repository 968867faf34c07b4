//! Decides whether a write may happen and what it stores. Every path that writes comes through `plan`.
//!
//! Pure: the service reads the history, holds the lock, and commits the result.

mod change_set;
mod destroy_protection;
mod draft;
mod outcome;
mod returning;
mod snapshot;

use std::collections::BTreeSet;

pub use self::change_set::{AllowDestroy, ChangeSet, PoolChange, Precondition, Revisions, StackChange};
use self::destroy_protection::Assessment;
use self::draft::Draft;
pub use self::outcome::Outcome;
pub use self::returning::{PastImport, pending_impact};
pub use self::snapshot::{Applied, Checked, NewVersion, Origin, PoolAction, Revision, Snapshot};
use crate::base::limits;
use crate::engine::Submission;
use crate::model::{Catalog, Finding, Rule};

pub const RULES: &[&Rule] =
    &[&draft::STACK_SIZE, &returning::RELEASED, &returning::DESTROYED, &returning::ALIAS_IN_USE];

/// What is known of a stack before a write.
pub struct History<'a> {
    pub catalog: &'a Catalog,
    pub exists: bool,
    pub stored: &'a Snapshot,
    pub applied: Option<&'a Applied>,
    /// Of the pools that the write adopts and whose deletion is in the applied revision.
    pub past_imports: Vec<PastImport>,
    /// Each revision that CI has reported, if there are such imports.
    pub reported: BTreeSet<i64>,
}

impl<'a> History<'a> {
    pub fn new(stored: &'a Snapshot, exists: bool, applied: Option<&'a Applied>, catalog: &'a Catalog) -> Self {
        Self { catalog, exists, stored, applied, past_imports: Vec::new(), reported: BTreeSet::new() }
    }

    fn is_release_applied(&self, pool: &str) -> bool {
        self.applied
            .zip(self.stored.origins.get(pool))
            .is_some_and(|(applied, release)| applied.revision >= release.revision)
    }
}

#[derive(Debug)]
pub struct Plan {
    /// `None` if the write changes nothing.
    pub revision: Option<Revision>,
    /// The pools that it puts.
    pub pools: Vec<String>,
    pub outcome: Outcome,
}

#[derive(Debug)]
pub enum Refusal {
    NoSuchStack,
    NoSuchPool(String),
    /// The precondition does not hold. With the revision that there is, if any.
    Stale(Option<i64>),
    /// A patch gives the pool another name.
    Renamed,
    TooLarge(String),
    Invalid(Outcome),
    Conflict(Conflict, String),
    Destructive {
        pools: Vec<String>,
        outcome: Outcome,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Conflict {
    PoolExists,
    PoolInUse,
    StackHasPools,
    ReleaseNotApplied,
}

/// `submission` is what `changes.read` gave. `now` becomes the `created_at` of new pools.
pub fn plan(history: &History, changes: &ChangeSet, mut submission: Submission, now: &str) -> Result<Plan, Refusal> {
    let draft = Draft::new(history, changes, &mut submission)?;
    let assessment = submission.is_whole().then(|| Assessment::new(history, &draft));
    let (mut outcome, standing) = Outcome::of(history, &draft, &submission, assessment.as_ref());
    let Some(assessment) = assessment.filter(|_| !outcome.findings.iter().any(Finding::is_error)) else {
        return Err(Refusal::Invalid(outcome));
    };
    draft.check_conflicts(history, changes, &submission)?;
    let pools = assessment.blocked(&outcome.impacts, &changes.allow_destroy);
    if !pools.is_empty() {
        return Err(Refusal::Destructive { pools, outcome });
    }
    if draft.stack.memory() > limits::STACK_MEMORY.max(history.stored.stack().memory()) {
        let most = limits::STACK_MEMORY >> 20;
        return Err(Refusal::TooLarge(format!(
            "The stack's pools would take more than {most} MiB of memory. Split it."
        )));
    }
    outcome.findings.splice(0..0, standing);
    let pools = submission.named_pools().map(|pool| pool.name.clone()).collect();
    Ok(Plan { revision: Revision::after(history, draft, changes, &assessment, now), pools, outcome })
}
