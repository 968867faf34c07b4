//! Every write to a stack: read its history, plan, lock it, commit.

use std::sync::Arc;

use super::{Error, Service, check_revision, offload};
use crate::CATALOG;
use crate::engine::write::Plan;
use crate::engine::{Applied, ChangeSet, History, Outcome, Refusal, Snapshot, write};
use crate::server::auth::{Caller, Permission};
use crate::server::store::{Head, Stamp};

#[derive(Clone, Debug)]
pub struct WriteOptions {
    pub caller: Arc<Caller>,
    pub stamp: Stamp,
    pub dry_run: bool,
}

#[derive(Debug)]
pub struct Written {
    pub before: Arc<Snapshot>,
    /// What the write left or, for a dry run, would leave.
    pub after: Arc<Snapshot>,
    /// Where the stack stood before.
    pub head: Head,
    /// The pools that it put.
    pub pools: Vec<String>,
    pub outcome: Outcome,
}

impl Service {
    pub async fn write(&self, stack: &str, changes: ChangeSet, options: &WriteOptions) -> Result<Written, Error> {
        options.caller.may(Permission::to_make(&changes), Some(stack))?;
        let _queue = if options.dry_run { None } else { Some(self.writers.wait_for(stack).await?) };
        let (mut head, changes) = (self.store.head(stack).await?, Arc::new(changes));
        let _permit = self.reserve_memory(stack, &[head.applied, Some(head.revision)]).await?;
        // Planned before the lock is taken, as on SQLite that holds up every stack.
        let (mut before, mut plan) = self.plan(stack, head, &changes, &options.stamp).await?;
        if plan.revision.is_some() && !options.dry_run {
            let writer = self.store.lock(stack).await?;
            if writer.head != head {
                head = writer.head;
                (before, plan) = self.plan(stack, head, &changes, &options.stamp).await?;
            }
            if let Some(revision) = &plan.revision {
                writer.commit(revision, &options.stamp).await?;
                if head.applied != Some(head.revision) {
                    self.snapshots.remove(&(stack.to_owned(), head.revision));
                }
                self.findings.remove(&(stack.to_owned(), head.revision));
                self.snapshots.insert((stack.to_owned(), revision.snapshot.revision), revision.snapshot.clone());
            }
        }
        let after = plan.revision.map_or_else(|| before.clone(), |revision| revision.snapshot);
        Ok(Written { before, after, head, pools: plan.pools, outcome: plan.outcome })
    }

    async fn plan(
        &self,
        stack: &str,
        head: Head,
        changes: &Arc<ChangeSet>,
        stamp: &Stamp,
    ) -> Result<(Arc<Snapshot>, Plan), Error> {
        let refused = |refusal| match refusal {
            Refusal::NoSuchStack => Error::no_stack(stack),
            other => Error::Refused(other),
        };
        let before = self.snapshot(stack, head.revision).await?;
        let (stored, given) = (before.clone(), changes.clone());
        let submission = offload(move || given.read(&History::new(&stored, head.exists(), None, &CATALOG)))
            .await?
            .map_err(refused)?;

        let applied = if head.applied.is_some() { self.applied(stack).await? } else { None };
        let adopting = submission.named_pools().filter(|pool| pool.terraform.import_id.is_some());
        let adopting: Vec<String> = adopting.map(|pool| pool.name.clone()).collect();
        let past_imports = match head.applied.filter(|_| !adopting.is_empty()) {
            Some(applied) => self.store.past_imports(stack, &adopting, applied).await?,
            None => Vec::new(),
        };
        let reported =
            if past_imports.is_empty() { Default::default() } else { self.store.ever_applied(stack).await? };

        let (stored, changes, now) = (before.clone(), changes.clone(), stamp.at.clone());
        let plan = offload(move || {
            let history =
                History { past_imports, reported, ..History::new(&stored, head.exists(), applied.as_ref(), &CATALOG) };
            write::plan(&history, &changes, submission, &now)
        });
        Ok((before, plan.await?.map_err(refused)?))
    }

    pub async fn report_applied(&self, stack: &str, revision: i64, stamp: &Stamp) -> Result<(), Error> {
        let head = self.existing_head(stack).await?;
        check_revision(stack, head, revision)?;
        let _queue = self.writers.wait_for(stack).await?;
        let _permit = self.reserve_memory(stack, &[head.applied, Some(revision)]).await?;
        let writer = self.store.lock(stack).await?;
        let (previous, snapshot) = (self.applied(stack).await?, self.snapshot(stack, revision).await?);
        let applied = offload(move || Applied::after(previous.as_ref(), &snapshot, &CATALOG)).await?;
        Ok(writer.mark_applied(revision, &applied.running.live, stamp).await?)
    }
}
