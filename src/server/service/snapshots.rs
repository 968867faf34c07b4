//! Whole stacks at a revision.

use std::collections::BTreeSet;
use std::sync::Arc;

use quick_cache::Weighter;

use super::{ByMemory, Error, Permit, Service, offload};
use crate::engine::{Applied, Running, Snapshot};

/// In stored JSON: the size from which work on a stack waits its permit, and how much is worked on at once.
const LARGE_STACK_BYTES: usize = 256 << 10;
pub const LARGE_STACKS_BYTES: usize = 8 << 20;

impl Weighter<(String, i64), Arc<Snapshot>> for ByMemory {
    fn weight(&self, _: &(String, i64), snapshot: &Arc<Snapshot>) -> u64 {
        snapshot.stack().memory() as u64
    }
}

impl Service {
    /// Waits until there is memory to work on a whole stack at these revisions. A small one does not wait.
    pub(super) async fn reserve_memory(&self, stack: &str, revisions: &[Option<i64>]) -> Result<Option<Permit>, Error> {
        let mut bytes = 0;
        for revision in revisions.iter().flatten().collect::<BTreeSet<_>>() {
            bytes += self.store.stored_bytes(stack, *revision).await?;
        }
        let bytes = usize::try_from(bytes).unwrap_or(usize::MAX);
        if bytes < LARGE_STACK_BYTES { Ok(None) } else { self.large_stacks.wait_for(bytes).await.map(Some) }
    }

    /// Takes a revision that the stack has had, or 0.
    pub async fn snapshot(&self, stack: &str, revision: i64) -> Result<Arc<Snapshot>, Error> {
        if revision == 0 {
            return Ok(Arc::default());
        }
        let load = async {
            // Parsing thousands of pools would hold up the other requests of this thread.
            let (store, stack, runtime) = (self.store.clone(), stack.to_owned(), tokio::runtime::Handle::current());
            Ok(Arc::new(offload(move || runtime.block_on(store.snapshot(&stack, revision))).await??))
        };
        self.snapshots.get_or_insert_async(&(stack.to_owned(), revision), load).await
    }

    pub(super) async fn applied(&self, stack: &str) -> Result<Option<Applied>, Error> {
        let Some((revision, live)) = self.store.applied(stack).await? else { return Ok(None) };
        let stack = self.snapshot(stack, revision).await?.stack().clone();
        Ok(Some(Applied { revision, running: Running { stack, live } }))
    }
}
