//! Renders what is stored.

use std::sync::Arc;
use std::sync::atomic::{AtomicI64, Ordering};

use bytes::Bytes;
use quick_cache::Weighter;
use sha2::{Digest, Sha256};

use super::states::Scope;
use super::{ByMemory, Error, Service, check_revision, offload};
use crate::CATALOG;
use crate::engine::Mark;
use crate::engine::render::{Options, Unrenderable, render};
use crate::model::{Finding, Stack};
use crate::server::store::{Head, SettingsRecord};

/// How often a fetch starts again because another replica wrote meanwhile.
const MOST_TRIES: usize = 20;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct RenderRequest {
    pub stack: String,
    /// One that the stack has had.
    pub revision: i64,
    /// `None` for the whole stack.
    pub pool: Option<String>,
    pub options: Options,
}

/// A request for a stored file.
pub struct Fetch {
    pub stack: String,
    pub pool: Option<String>,
    pub options: Options,
    /// The newest by default.
    pub revision: Option<i64>,
    pub allows_empty: bool,
    /// The file is only looked at, so it does not count as something that may be running.
    pub is_preview: bool,
}

#[derive(Debug)]
pub struct File {
    pub content: Bytes,
    pub digest: String,
    pub is_empty: bool,
    /// The stack's `exposures` when the file was last found harmless, and its fetch recorded.
    cleared_at: AtomicI64,
}

impl File {
    pub fn of(stack: &Stack, options: Options) -> Result<Self, Unrenderable> {
        let content = render(stack, options, &CATALOG)?.into_bytes().into_boxed_slice();
        let digest = hex::encode(&Sha256::digest(&content)[..16]);
        Ok(Self { content: content.into(), digest, is_empty: stack.is_empty(), cleared_at: AtomicI64::new(-1) })
    }
}

impl Weighter<RenderRequest, Arc<File>> for ByMemory {
    fn weight(&self, _: &RenderRequest, file: &Arc<File>) -> u64 {
        512 + file.content.len() as u64
    }
}

impl Service {
    /// Gives the file with its revision. It is recorded as fetched before anyone gets it.
    pub async fn fetch(&self, fetch: Fetch) -> Result<(RenderRequest, Arc<File>), Error> {
        let Fetch { stack, pool, options, revision: pinned, .. } = fetch;
        let (mut request, mut queue) = (RenderRequest { stack, revision: 0, pool, options }, None);
        for _ in 0..MOST_TRIES {
            let (stack, head) = (&request.stack, self.heads.get(&self.store, &request.stack).await?);
            request.revision = match pinned {
                Some(revision) => check_revision(stack, head, revision)?,
                None => head.exists().then_some(head.revision).ok_or_else(|| Error::no_stack(stack))?,
            };
            let file = self.renders.get_or_insert_async(&request, self.render_afresh(&request)).await?;
            if file.is_empty && !fetch.allows_empty && !self.is_known_empty(stack, head).await? {
                return Err(Error::Empty);
            }
            if fetch.is_preview || file.cleared_at.load(Ordering::Relaxed) == head.exposures {
                return Ok((request, file));
            }
            self.check_harm(&request, head).await?;
            if (file.is_empty && head.exposures == 0)
                || self.store.is_fetched(stack, request.pool.as_deref(), request.revision).await?
            {
                file.cleared_at.store(head.exposures, Ordering::Relaxed);
                return Ok((request, file));
            }
            if queue.is_none() {
                // Behind this replica's writers the stack holds still, and the first to arrive records for all.
                queue = Some(self.writers.wait_for(stack).await?);
                continue;
            }
            let writer = self.store.lock(stack).await?;
            // A write that came in between took this revision to be one that nobody has.
            if writer.head.revision == head.revision {
                writer
                    .mark(&[(request.pool.clone().unwrap_or_default(), Mark::Fetched)], request.revision, None)
                    .await?;
                return Ok((request, file));
            }
        }
        Err(Error::Busy)
    }

    /// The reported state has no pool, so an empty file destroys nothing that was not deleted with consent.
    async fn is_known_empty(&self, stack: &str, head: Head) -> Result<bool, Error> {
        let Some(applied) = head.applied else { return Ok(false) };
        Ok(self.snapshot(stack, applied).await?.stack().pools.is_empty())
    }

    async fn check_harm(
        &self,
        RenderRequest { stack, revision, pool, .. }: &RenderRequest,
        head: Head,
    ) -> Result<(), Error> {
        if !self.store.has_returning_pool(stack, [head.applied.unwrap_or(0), *revision]).await? {
            return Ok(());
        }
        let _permit = self.reserve_memory(stack, &[head.applied, Some(*revision)]).await?;
        let (target, applied) = (self.snapshot(stack, *revision).await?, self.applied(stack).await?);
        let states = self.states(&Scope { stack, head, target: &target, pools: None }, applied.as_ref()).await?;
        let pools = target.stack().pools.values().filter(|one| pool.as_ref().is_none_or(|name| *name == one.name));
        let findings = pools.filter_map(|pool| Some(states.forgetting(pool)?.in_pool(Some(&pool.name))));
        let errors: Vec<_> = findings.filter(Finding::is_error).collect();
        if errors.is_empty() { Ok(()) } else { Err(Error::Harmful(errors)) }
    }

    async fn render_afresh(&self, request: &RenderRequest) -> Result<Arc<File>, Error> {
        let RenderRequest { ref stack, revision, options, .. } = *request;
        let file = if let Some(name) = &request.pool {
            let version = self.store.pool(stack, name, Some(revision)).await?;
            let pool = version.ok_or_else(|| Error::no_pool(stack, name, Some(revision)))?.pool;
            let SettingsRecord { settings, constraints, .. } = self.store.settings(stack, revision).await?;
            let finished_imports = match pool.terraform.import_id {
                Some(_) => self.store.finished_imports(stack, revision, Some(name)).await?,
                None => Default::default(),
            };
            offload(move || {
                File::of(&Stack { finished_imports, ..Stack::of_one(pool, settings, constraints, &CATALOG) }, options)
            })
            .await?
        } else {
            let permit = self.reserve_memory(stack, &[Some(revision)]).await?;
            let snapshot = self.snapshot(stack, revision).await?;
            offload(move || (File::of(snapshot.stack(), options), permit)).await?.0
        };
        Ok(Arc::new(file?))
    }
}
