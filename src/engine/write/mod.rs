//! Decides whether a write may happen and what it stores. Every path that writes comes through `plan`.
//!
//! Pure: the service reads the history, holds the lock, and commits the result.

mod destroy_protection;
mod draft;
mod guardrails;
mod merge;
mod returning;
mod snapshot;

use std::collections::BTreeMap;

use serde_json::Value;

pub use self::destroy_protection::AllowDestroy;
use self::draft::Draft;
use self::guardrails::Inspection;
pub use self::guardrails::{breaches, standalone_breaches};
pub use self::merge::patched;
pub use self::returning::note_forgotten;
pub use self::snapshot::{Applied, NewVersion, Origin, PoolAction, Revision, Snapshot};
use crate::engine::capacity::guardrails::Doubts;
use crate::engine::check::Checked;
use crate::engine::impact::Impact;
use crate::model::{Finding, Pool, Report, Rule, Settings};

pub const RULES: &[&Rule] =
    &[&draft::STACK_SIZE, &returning::RELEASED, &returning::DESTROYED, &returning::ALIAS_IN_USE];

/// What is known of a stack before a write.
pub struct History<'a> {
    pub exists: bool,
    pub stored: &'a Snapshot,
    pub applied: Option<&'a Applied>,
    /// Each `import_id` that a pool had whose deletion is in the applied revision.
    pub destroyed_imports: BTreeMap<String, Vec<Value>>,
}

#[derive(Debug, Default)]
pub struct Proposal {
    pub put: Vec<Checked<Pool>>,
    /// A pool to put must not exist yet.
    pub only_creates: bool,
    pub delete: Vec<String>,
    pub release: Vec<String>,
    pub settings: Option<Checked<Settings>>,
    pub deletes_stack: bool,
}

#[derive(Debug, Default)]
pub struct Outcome {
    /// For each pool that the write names or affects.
    pub impacts: BTreeMap<String, Impact>,
    /// Each names its pool, unless it is about the settings.
    pub findings: Vec<Finding>,
    pub findings_truncated: bool,
}

impl Outcome {
    fn gather(&mut self, pool: Option<&str>, mut report: Report) {
        report.settle();
        self.findings_truncated |= report.is_truncated();
        let named = report.into_findings().into_iter().map(|finding| Finding { pool: pool.map(Into::into), ..finding });
        self.findings.extend(named);
    }
}

#[derive(Debug)]
pub struct Plan {
    /// `None` if the write changes nothing.
    pub revision: Option<Revision>,
    pub outcome: Outcome,
}

#[derive(Debug, thiserror::Error)]
pub enum Refusal {
    #[error("There is no pool {0} in this stack.")]
    NoSuchPool(String),
    #[error("The result would be larger than {} MiB.", crate::base::limits::POOL_BYTES >> 20)]
    TooLarge,
    #[error("The write breaks a rule.")]
    Invalid(Outcome),
    #[error("{0}")]
    Conflict(String),
    #[error("The write would destroy running pools.")]
    Destructive { pools: Vec<String>, outcome: Outcome },
}

/// `now` becomes the `created_at` of new pools.
pub fn plan(history: &History<'_>, mut proposal: Proposal, allow: &AllowDestroy, now: &str) -> Result<Plan, Refusal> {
    let mut draft = Draft::new(history, &mut proposal)?;
    // Impact needs pools that could be read whole.
    let assessment = draft.is_readable().then(|| destroy_protection::Assessment::new(history, &draft));
    let impacts = assessment.as_ref().map(|assessment| assessment.impacts(&draft)).unwrap_or_default();
    if let Some(assessment) = &assessment {
        draft.add_edit_findings(&impacts, |name, finding| assessment.was_pending(name, finding));
    }
    let named: Vec<&str> = draft.named.iter().map(String::as_str).collect();
    let inspection = Inspection { history, next: &draft.stack, assessment: assessment.as_ref() };
    let doubts = if assessment.is_some() { Doubts::Refuse } else { Doubts::Skip };
    let verdict = inspection.verdict(&named, proposal.settings.is_some(), doubts);
    draft.refuse(verdict.refusals);
    let mut outcome = draft.outcome(impacts);
    let Some(assessment) = assessment.filter(|_| !outcome.findings.iter().any(Finding::is_error)) else {
        return Err(Refusal::Invalid(outcome));
    };
    destroy_protection::conflicts(history, &draft, &proposal)?;
    let pools = assessment.blocked(&outcome.impacts, allow);
    if !pools.is_empty() {
        return Err(Refusal::Destructive { pools, outcome });
    }
    outcome.findings.splice(0..0, verdict.standing);
    let revision = Revision::after(history, draft.into_stack(), &proposal, &assessment, now);
    Ok(Plan { revision, outcome })
}
