//! Renders what is stored.

use std::sync::Arc;

use bytes::Bytes;
use quick_cache::Weighter;
use sha2::{Digest, Sha256};

use super::{ByMemory, Error, Service, offload};
use crate::CATALOG;
use crate::engine::render::{Options, Unrenderable, render};
use crate::model::Stack;
use crate::server::store::SettingsRecord;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct RenderRequest {
    pub stack: String,
    /// One that the stack has had.
    pub revision: i64,
    /// `None` for the whole stack.
    pub pool: Option<String>,
    pub options: Options,
}

#[derive(Debug)]
pub struct File {
    pub content: Bytes,
    pub digest: String,
    pub is_empty: bool,
}

impl File {
    pub fn of(stack: &Stack, options: Options) -> Result<Self, Unrenderable> {
        let content = render(stack, options, &CATALOG)?.into_bytes().into_boxed_slice();
        let digest = hex::encode(&Sha256::digest(&content)[..16]);
        Ok(Self { content: content.into(), digest, is_empty: stack.is_empty() })
    }
}

impl Weighter<RenderRequest, Arc<File>> for ByMemory {
    fn weight(&self, _: &RenderRequest, file: &Arc<File>) -> u64 {
        512 + file.content.len() as u64
    }
}

impl Service {
    pub async fn render(&self, request: &RenderRequest) -> Result<Arc<File>, Error> {
        self.renders.get_or_insert_async(request, self.render_afresh(request)).await
    }

    async fn render_afresh(&self, request: &RenderRequest) -> Result<Arc<File>, Error> {
        let RenderRequest { ref stack, revision, options, .. } = *request;
        let file = if let Some(name) = &request.pool {
            let version = self.store.pool(stack, name, Some(revision)).await?;
            let pool = version.ok_or_else(|| Error::no_pool(stack, name, Some(revision)))?.pool;
            let SettingsRecord { settings, constraints, .. } = self.store.settings(stack, revision).await?;
            offload(move || File::of(&Stack::of_one(pool, settings, constraints, &CATALOG), options)).await?
        } else {
            let permit = self.reserve_memory(stack, &[Some(revision)]).await?;
            let snapshot = self.snapshot(stack, revision).await?;
            offload(move || (File::of(snapshot.stack(), options), permit)).await?.0
        };
        Ok(Arc::new(file?))
    }
}
