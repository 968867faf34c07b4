//! Stored pools.

use axum::Json;
use axum::extract::State;
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::stacks::StackPath;
use crate::catalog::clouds::Cloud;
use crate::engine::check::{Checked, Naming, check_pool};
use crate::engine::write::{PoolAction, Proposal, Snapshot, patched};
use crate::model::Pool;
use crate::server::http::auth::{As, Editor, Reader};
use crate::server::http::extract::{Body, Nothing, Path, Preconditions, Query, WriteQuery, etag};
use crate::server::http::openapi::{MergePatch, PoolInput};
use crate::server::http::paging::{Page, Paging};
use crate::server::http::views::{StoredPool, WriteImpact};
use crate::server::http::{App, Problem};
use crate::server::service::{Error, WriteOptions, Written, offload};
use crate::server::store::{PoolFilter, PoolVersion, RevisionEntry};

const LONGEST_SEARCH: usize = 200;

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Path)]
pub struct PoolPath {
    #[param(example = "prod", pattern = "^[a-z0-9][a-z0-9_-]{0,62}$")]
    pub stack: String,
    #[param(example = "general", pattern = "^[A-Za-z_][A-Za-z0-9_-]{0,127}$")]
    pub name: String,
}

impl PoolPath {
    pub fn unknown(&self) -> Error {
        Error::no_pool(&self.stack, &self.name, None)
    }
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct Search {
    stack: Option<String>,
    kind: Option<String>,
    cloud: Option<Cloud>,
    /// A whole machine type, in any case.
    #[param(max_length = 200)]
    machine_type: Option<String>,
    /// Words that must each occur in the pool's names, kind, cluster, machine types or description.
    #[param(max_length = 200)]
    q: Option<String>,
    #[param(minimum = 1, maximum = 1000)]
    limit: Option<u32>,
    cursor: Option<String>,
}

/// Search the pools of all stacks
#[utoipa::path(get, path = "/v1/pools", tag = "pools", params(Search),
    responses((status = 200, description = "The pools, by stack and name.", body = Page<StoredPool>)))]
pub async fn search_pools(
    caller: As<Reader>,
    State(app): State<App>,
    Query(search): Query<Search>,
) -> Result<Json<Page<StoredPool>>, Problem> {
    if search.q.iter().chain(&search.machine_type).any(|text| text.chars().count() > LONGEST_SEARCH) {
        return Err(Problem::bad_request(format!("A search has at most {LONGEST_SEARCH} characters.")));
    }
    let filter = PoolFilter {
        among: caller.grant.stacks.as_deref(),
        stack: search.stack.as_deref(),
        kind: search.kind.as_deref(),
        cloud: search.cloud,
        machine_type: search.machine_type.as_deref(),
        words: search.q.as_deref(),
    };
    list(&app, &filter, Paging { limit: search.limit, cursor: search.cursor.clone() }).await
}

/// List a stack's pools
#[utoipa::path(get, path = "/v1/stacks/{stack}/pools", tag = "pools", params(StackPath, Paging),
    responses((status = 200, description = "The pools, by name.", body = Page<StoredPool>)))]
pub async fn list_pools(
    _: As<Reader>,
    State(app): State<App>,
    Path(path): Path<StackPath>,
    Query(paging): Query<Paging>,
) -> Result<Json<Page<StoredPool>>, Problem> {
    app.existing_head(&path.stack).await?;
    list(&app, &PoolFilter { stack: Some(&path.stack), ..PoolFilter::default() }, paging).await
}

async fn list(app: &App, filter: &PoolFilter<'_>, paging: Paging) -> Result<Json<Page<StoredPool>>, Problem> {
    let (versions, is_cut) = app.store.pools(filter, &paging.window()?).await?;
    let page = paging.cut_page(versions, is_cut, |version| (version.stack.clone(), version.pool.name.clone()));
    let mut stacks: Vec<String> = page.items.iter().map(|version| version.stack.clone()).collect();
    stacks.dedup();
    let guardrails = app.store.guardrails(&stacks).await?;
    let check = move |version: PoolVersion| {
        let of_stack = guardrails.get(&version.stack);
        StoredPool::checked(version, of_stack)
    };
    Ok(Json(offload(|| page.map(check)).await?))
}

/// One pool, with its findings under today's rules and guardrails.
pub async fn checked(app: &App, version: PoolVersion) -> Result<StoredPool, Problem> {
    let guardrails = app.store.guardrails(std::slice::from_ref(&version.stack)).await?;
    Ok(offload(move || StoredPool::checked(version, guardrails.values().next())).await?)
}

/// Read a pool
#[utoipa::path(get, path = "/v1/stacks/{stack}/pools/{name}", tag = "pools", params(PoolPath),
    responses((status = 200, description = "The pool.", body = StoredPool, headers(("ETag" = String)))))]
pub async fn get_pool(
    _: As<Reader>,
    State(app): State<App>,
    Path(path): Path<PoolPath>,
    _: Query<Nothing>,
) -> Result<Response, Problem> {
    let version = app.store.pool(&path.stack, &path.name, None).await?.ok_or_else(|| path.unknown())?;
    Ok((etag(version.entry.revision), Json(checked(&app, version).await?)).into_response())
}

/// Create a pool
///
/// `If-Match` takes the stack's `ETag`.
#[utoipa::path(post, path = "/v1/stacks/{stack}/pools", tag = "pools", params(StackPath, WriteQuery, Preconditions), request_body = PoolInput,
    responses((status = 201, description = "Created.", body = StoredPool, headers(("ETag" = String), ("Location" = String)))))]
pub async fn create_pool(
    caller: As<Editor>,
    State(app): State<App>,
    Path(path): Path<StackPath>,
    Query(query): Query<WriteQuery>,
    preconditions: Preconditions,
    body: Body,
) -> Result<Response, Problem> {
    let checked = body.read(|document| Ok(check_pool(document, Naming::Required))).await?;
    let path = PoolPath { stack: path.stack, name: checked.name().unwrap_or_default() };
    let options = query.options(&caller)?;
    let propose = move |stored: Option<&Snapshot>| {
        preconditions.only_if_match().check(stored.map(|stored| stored.revision))?;
        Ok(Proposal { put: vec![checked], only_creates: true, ..Proposal::default() })
    };
    let written = app.write(&path.stack, options.clone(), propose).await?;
    reply(&app, path, written, options).await
}

/// Create or replace a pool
#[utoipa::path(put, path = "/v1/stacks/{stack}/pools/{name}", tag = "pools", params(PoolPath, WriteQuery, Preconditions), request_body = PoolInput,
    responses(
        (status = 200, description = "Replaced.", body = StoredPool, headers(("ETag" = String))),
        (status = 201, description = "Created.", body = StoredPool, headers(("ETag" = String), ("Location" = String)))))]
pub async fn put_pool(
    caller: As<Editor>,
    State(app): State<App>,
    Path(path): Path<PoolPath>,
    Query(query): Query<WriteQuery>,
    preconditions: Preconditions,
    body: Body,
) -> Result<Response, Problem> {
    let name = path.name.clone();
    let checked = body.read(move |document| Ok(check_pool(document, Naming::Given(&name)))).await?;
    write_pool(&app, path, query.options(&caller)?, preconditions, |_| Ok(checked)).await
}

/// Change part of a pool
#[utoipa::path(patch, path = "/v1/stacks/{stack}/pools/{name}", tag = "pools", params(PoolPath, WriteQuery, Preconditions), request_body = MergePatch,
    responses((status = 200, description = "Changed.", body = StoredPool, headers(("ETag" = String)))))]
pub async fn patch_pool(
    caller: As<Editor>,
    State(app): State<App>,
    Path(path): Path<PoolPath>,
    Query(query): Query<WriteQuery>,
    preconditions: Preconditions,
    body: Body,
) -> Result<Response, Problem> {
    let (patch, unknown) = (body.document().await?, path.unknown());
    let merged = |stored: Option<&Pool>| {
        let stored = stored.ok_or(unknown)?;
        if patch.value.get("name").is_some_and(|name| *name != stored.name) {
            let advice = "To rename a pool, delete it and put the new one with terraform.moved_from, in one batch.";
            return Err(Error::Invalid(format!("A pool's name cannot change. {advice}")));
        }
        Ok(check_pool(patched(stored, patch)?, Naming::Given(&stored.name)))
    };
    write_pool(&app, path, query.options(&caller)?, preconditions, merged).await
}

/// Stores what `edit` makes of the pool as it stands.
pub async fn write_pool(
    app: &App,
    path: PoolPath,
    options: WriteOptions,
    preconditions: Preconditions,
    edit: impl FnOnce(Option<&Pool>) -> Result<Checked<Pool>, Error> + Send + 'static,
) -> Result<Response, Problem> {
    let name = path.name.clone();
    let propose = move |stored: Option<&Snapshot>| {
        let stored = stored.and_then(|stored| stored.pool(&name));
        preconditions.check(stored.map(|(_, origin)| origin.revision))?;
        Ok(Proposal { put: vec![edit(stored.map(|(pool, _)| pool))?], ..Proposal::default() })
    };
    let written = app.write(&path.stack, options.clone(), propose).await?;
    reply(app, path, written, options).await
}

async fn reply(app: &App, path: PoolPath, written: Written, options: WriteOptions) -> Result<Response, Problem> {
    let Written { before, after, outcome, .. } = written;
    let (pool, origin) = after.pool(&path.name).ok_or_else(|| path.unknown())?;
    let is_new = before.pool(&path.name).is_none();
    let version = if origin.revision > before.revision {
        let (stamp, action) = (options.stamp, if is_new { PoolAction::Create } else { PoolAction::Update });
        let entry = RevisionEntry {
            revision: origin.revision,
            action,
            updated_at: stamp.at,
            updated_by: stamp.actor,
            message: stamp.message,
        };
        PoolVersion {
            stack: path.stack.clone(),
            pool: pool.clone(),
            live: after.running.live.get(&path.name).map(|live| (**live).clone()),
            created_at: origin.created_at.clone(),
            entry,
        }
    } else {
        app.store.pool(&path.stack, &path.name, Some(origin.revision)).await?.ok_or_else(|| path.unknown())?
    };
    let impact = Some(WriteImpact::new(outcome.impacts, Some(&path.name)));
    let view = StoredPool { impact, ..StoredPool::new(version, outcome.findings, outcome.findings_truncated) };
    let location = is_new.then(|| [(header::LOCATION, format!("/v1/stacks/{}/pools/{}", path.stack, path.name))]);
    let status = if is_new { StatusCode::CREATED } else { StatusCode::OK };
    Ok((status, location, (!options.dry_run).then(|| etag(origin.revision)), Json(view)).into_response())
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct DeleteQuery {
    /// Release the pool: Terraform forgets it and leaves it running.
    keep: Option<bool>,
    /// Check everything and reply as usual, but store nothing.
    dry_run: Option<bool>,
    /// Why; kept with the revision.
    #[param(max_length = 2000)]
    message: Option<String>,
    /// `true`, or the pool's name.
    allow_destroy: Option<String>,
}

#[derive(Serialize, ToSchema)]
pub struct PoolDeletion {
    revision: i64,
    impact: WriteImpact,
}

/// Delete or release a pool
#[utoipa::path(delete, path = "/v1/stacks/{stack}/pools/{name}", tag = "pools", params(PoolPath, DeleteQuery, Preconditions),
    responses((status = 200, description = "Deleted. Its history stays.", body = PoolDeletion)))]
pub async fn delete_pool(
    caller: As<Editor>,
    State(app): State<App>,
    Path(path): Path<PoolPath>,
    Query(query): Query<DeleteQuery>,
    preconditions: Preconditions,
) -> Result<Json<PoolDeletion>, Problem> {
    let DeleteQuery { keep, dry_run, message, allow_destroy } = query;
    let options = WriteQuery { dry_run, message, allow_destroy }.options(&caller)?;
    let (name, unknown) = (path.name.clone(), path.unknown());
    let propose = move |stored: Option<&Snapshot>| {
        let (_, origin) = stored.and_then(|stored| stored.pool(&name)).ok_or(unknown)?;
        preconditions.check(Some(origin.revision))?;
        let mut proposal = Proposal::default();
        if keep == Some(true) { &mut proposal.release } else { &mut proposal.delete }.push(name);
        Ok(proposal)
    };
    let written = app.write(&path.stack, options, propose).await?;
    Ok(Json(PoolDeletion {
        revision: written.after.revision,
        impact: WriteImpact::new(written.outcome.impacts, Some(&path.name)),
    }))
}
