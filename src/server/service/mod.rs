//! Joins the pure core to the store. Knows nothing of HTTP.
//!
//! It keeps nothing that another replica would need. Its caches hold what is read at a revision, which never
//! changes, and tokens for a moment.

mod findings;
mod heads;
mod permits;
mod renders;
mod snapshots;
mod states;
mod tokens;
mod writes;

use std::sync::Arc;

use quick_cache::sync::{Cache, DefaultLifecycle};
use quick_cache::{DefaultHashBuilder, OptionsBuilder, Weighter};

pub use self::permits::{MemoryBudget, Permit};
pub use self::renders::{Fetch, File, RenderRequest};
pub use self::writes::{WriteOptions, Written};
use crate::engine::render::Unrenderable;
use crate::engine::{Refusal, Snapshot};
use crate::server::auth::{Caller, Forbidden, Grant, Secret};
use crate::server::store;
use crate::server::store::{Head, Store};

const SNAPSHOT_CACHE_BYTES: u64 = 64 << 20;
const FINDINGS_CACHE_BYTES: u64 = 32 << 20;
const RENDER_CACHE_BYTES: u64 = 32 << 20;

pub struct Service {
    pub store: Store,
    /// The token from the environment: its hash, and who holds it.
    admin: Option<(String, Arc<Caller>)>,
    heads: heads::Heads,
    writers: permits::Queues,
    large_stacks: MemoryBudget,
    callers: Cache<String, tokens::Remembered>,
    snapshots: Cache<(String, i64), Arc<Snapshot>, ByMemory>,
    findings: Cache<(String, i64), Arc<findings::Reports>, ByMemory>,
    renders: Cache<RenderRequest, Arc<File>, ByMemory>,
}

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{0}")]
    NotFound(String),
    #[error(transparent)]
    Forbidden(#[from] Forbidden),
    #[error("{0}")]
    Invalid(String),
    #[error("The server is busy with other large requests. Try again shortly.")]
    Busy,
    #[error("the stack has no pool")]
    Empty,
    /// Applying the file is known to do harm.
    #[error("the render is refused")]
    Harmful(Vec<crate::model::Finding>),
    #[error("the write is refused")]
    Refused(Refusal),
    #[error(transparent)]
    Unrenderable(#[from] Unrenderable),
    #[error(transparent)]
    Store(#[from] store::Error),
    #[error("{0}")]
    Internal(String),
}

impl Error {
    pub fn no_stack(stack: &str) -> Self {
        Self::NotFound(format!("There is no stack {stack}."))
    }

    pub fn no_pool(stack: &str, name: &str, revision: Option<i64>) -> Self {
        Self::NotFound(match revision {
            Some(revision) => format!("The stack {stack} had no pool {name} at revision {revision}."),
            None => format!("The stack {stack} has no pool {name}."),
        })
    }
}

impl Service {
    pub fn new(store: Store, admin: Option<&Secret>) -> Self {
        Self {
            store,
            admin: admin.map(|secret| {
                (secret.hash(), Arc::new(Caller { id: "environment".into(), grant: Grant::admin("admin") }))
            }),
            heads: heads::Heads::default(),
            writers: permits::Queues::default(),
            large_stacks: MemoryBudget::new(snapshots::LARGE_STACKS_BYTES),
            callers: Cache::new(10_000),
            snapshots: cache(SNAPSHOT_CACHE_BYTES),
            findings: cache(FINDINGS_CACHE_BYTES),
            renders: cache(RENDER_CACHE_BYTES),
        }
    }

    pub async fn existing_head(&self, stack: &str) -> Result<Head, Error> {
        Some(self.heads.get(&self.store, stack).await?).filter(Head::exists).ok_or_else(|| Error::no_stack(stack))
    }

    /// The given revision if the stack has had it, or else the newest. History outlives a deleted stack.
    pub async fn revision(&self, stack: &str, pinned: Option<i64>) -> Result<i64, Error> {
        match pinned {
            Some(revision) => check_revision(stack, self.heads.get(&self.store, stack).await?, revision),
            None => Ok(self.existing_head(stack).await?.revision),
        }
    }
}

fn check_revision(stack: &str, head: Head, revision: i64) -> Result<i64, Error> {
    match head.revision {
        0 => Err(Error::no_stack(stack)),
        newest if (1..=newest).contains(&revision) => Ok(revision),
        newest => {
            Err(Error::NotFound(format!("The stack {stack} has no revision {revision}. Its newest is {newest}.")))
        }
    }
}

/// Runs long work where it holds up no other request.
pub async fn offload<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> Result<T, Error> {
    tokio::task::spawn_blocking(work).await.map_err(|failure| Error::Internal(failure.to_string()))
}

#[derive(Clone)]
struct ByMemory;

fn cache<K: Eq + std::hash::Hash, V: Clone>(bytes: u64) -> Cache<K, V, ByMemory>
where
    ByMemory: Weighter<K, V>,
{
    // One shard, as an entry must fit in its shard and a large stack is a good part of the whole.
    let options = OptionsBuilder::new().shards(1).estimated_items_capacity(4096).weight_capacity(bytes).build();
    Cache::with_options(
        options.expect("both capacities are set"),
        ByMemory,
        DefaultHashBuilder::default(),
        DefaultLifecycle::default(),
    )
}
