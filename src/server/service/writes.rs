//! Every write to a stack: lock it, read its history, plan, commit.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::snapshots::memory;
use super::{Error, Service, check_revision, offload};
use crate::base::{limits, quoted};
use crate::engine::write;
use crate::engine::write::{AllowDestroy, Applied, History, Outcome, Proposal, Snapshot};
use crate::server::store::{Head, Stamp};

#[derive(Clone, Debug)]
pub struct WriteOptions {
    pub stamp: Stamp,
    pub dry_run: bool,
    pub allow_destroy: AllowDestroy,
}

#[derive(Debug)]
pub struct Written {
    pub before: Arc<Snapshot>,
    /// What the write left or, for a dry run, would leave.
    pub after: Arc<Snapshot>,
    /// Where the stack stood before.
    pub head: Head,
    pub outcome: Outcome,
}

impl Service {
    /// `propose` gets the stack as it stands, if it exists, while no one else can write to it.
    pub async fn write(
        &self,
        stack: &str,
        options: WriteOptions,
        propose: impl FnOnce(Option<&Snapshot>) -> Result<Proposal, Error> + Send + 'static,
    ) -> Result<Written, Error> {
        let _permit = if options.dry_run { None } else { Some(self.writers.wait_for(stack).await?) };
        let seen = self.store.head(stack).await?;
        let _permit = self.reserve_memory(stack, &[seen.applied, Some(seen.revision)]).await?;
        let writer = if options.dry_run { None } else { Some(self.store.lock(stack).await?) };
        let head = writer.as_ref().map_or(seen, |writer| writer.head);
        let before = self.snapshot(stack, head.revision).await?;

        let stored = before.clone();
        let proposal = offload(move || propose(head.exists().then_some(&stored))).await??;
        let applied = if head.applied.is_some() { self.applied(stack).await? } else { None };
        let adopting = proposal.put.iter().flat_map(|checked| &checked.value);
        let adopting: Vec<String> =
            adopting.filter(|pool| pool.terraform.import_id.is_some()).map(|pool| pool.name.clone()).collect();
        let destroyed_imports = match head.applied.filter(|_| !adopting.is_empty()) {
            Some(applied) => self.store.destroyed_imports(stack, &adopting, applied).await?,
            None => BTreeMap::new(),
        };

        let WriteOptions { stamp, allow_destroy, .. } = options;
        let (stored, now) = (before.clone(), stamp.at.clone());
        let plan = offload(move || {
            let history =
                History { exists: head.exists(), stored: &stored, applied: applied.as_ref(), destroyed_imports };
            check_pool_sizes(&proposal)?;
            let plan = write::plan(&history, proposal, &allow_destroy, &now)?;
            plan.revision.as_ref().map_or(Ok(()), |next| check_stack_size(&stored, &next.snapshot)).map(|()| plan)
        });
        let plan = plan.await??;

        if let (Some(writer), Some(revision)) = (writer, &plan.revision) {
            writer.commit(revision, &stamp).await?;
            if head.applied != Some(head.revision) {
                self.snapshots.remove(&(stack.to_owned(), head.revision));
            }
            self.snapshots.insert((stack.to_owned(), revision.snapshot.revision), revision.snapshot.clone());
        }
        let after = plan.revision.map_or_else(|| before.clone(), |revision| revision.snapshot);
        Ok(Written { before, after, head, outcome: plan.outcome })
    }

    pub async fn report_applied(&self, stack: &str, revision: i64, stamp: &Stamp) -> Result<(), Error> {
        let head = self.existing_head(stack).await?;
        check_revision(stack, head, revision)?;
        let _permit = self.writers.wait_for(stack).await?;
        let _permit = self.reserve_memory(stack, &[head.applied, Some(revision)]).await?;
        let writer = self.store.lock(stack).await?;
        let (previous, snapshot) = (self.applied(stack).await?, self.snapshot(stack, revision).await?);
        let applied = offload(move || Applied::after(previous.as_ref(), &snapshot)).await?;
        Ok(writer.mark_applied(revision, &applied.running.live, stamp).await?)
    }
}

/// A batch, or YAML's aliases, could bring in a pool that can be read but never sent back.
fn check_pool_sizes(proposal: &Proposal) -> Result<(), Error> {
    let mut pools = proposal.put.iter().flat_map(|checked| &checked.value);
    match pools.find(|pool| serde_json::to_vec(pool).is_ok_and(|json| json.len() > limits::POOL_BYTES)) {
        Some(pool) => Err(Error::TooLarge(format!(
            "The pool {} is larger than {} MiB.",
            quoted(&pool.name),
            limits::POOL_BYTES >> 20
        ))),
        None => Ok(()),
    }
}

fn check_stack_size(before: &Snapshot, after: &Snapshot) -> Result<(), Error> {
    let needed = memory(after.stack());
    if needed > limits::STACK_MEMORY && needed > memory(before.stack()) {
        let most = limits::STACK_MEMORY >> 20;
        return Err(Error::TooLarge(format!("The stack's pools would take more than {most} MiB of memory. Split it.")));
    }
    Ok(())
}
