//! Routes that store nothing.

use axum::Json;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use utoipa::{IntoParams, ToSchema};

use crate::base::{Document, Pointer, Source, limits};
use crate::engine::check::{Checked, DUPLICATE_KEY, Naming, TOO_DEEP, check_alone, check_pool};
use crate::engine::impact::{Impact, compare_pools};
use crate::model::{Finding, Report};
use crate::server::http::Problem;
use crate::server::http::auth::{As, Reader};
use crate::server::http::extract::{Body, LargeBody, Nothing, Query, typed};
use crate::server::http::openapi::PoolInput;
use crate::server::service::offload;
use crate::terraform::Imported;

#[derive(Serialize, ToSchema)]
pub struct Verdict {
    /// There is no error. There may be warnings.
    valid: bool,
    findings: Vec<Finding>,
    findings_truncated: bool,
}

/// Input past a limit is refused, though these routes answer any other fault with 200.
fn within_limits(report: Report) -> Result<Report, Report> {
    if report.findings().iter().any(|finding| finding.rule == TOO_DEEP.id) { Err(report) } else { Ok(report) }
}

/// Check a pool
#[utoipa::path(post, path = "/v1/validate", tag = "stateless", request_body = PoolInput,
    responses((status = 200, description = "All the findings.", body = Verdict)))]
pub async fn validate(_: As<Reader>, _: Query<Nothing>, body: Body) -> Result<Json<Verdict>, Problem> {
    let report = body.read(|document| Ok(within_limits(check_alone(document).report)?)).await?;
    Ok(Json(Verdict {
        valid: report.is_valid(),
        findings_truncated: report.is_truncated(),
        findings: report.into_findings(),
    }))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[expect(dead_code, reason = "the pools are cut out first, each with its own duplicate keys")]
pub struct PoolPair {
    #[schema(value_type = PoolInput)]
    from: Value,
    #[schema(value_type = PoolInput)]
    to: Value,
}

/// Say what turning one pool into another would do
#[utoipa::path(post, path = "/v1/impact", tag = "stateless", request_body = PoolPair,
    responses((status = 200, description = "The impact, whatever the two pools' findings.", body = Impact)))]
pub async fn impact(
    _: As<Reader>,
    _: Query<Nothing>,
    body: Body<{ 2 * limits::POOL_BYTES }>,
) -> Result<Json<Impact>, Problem> {
    let compare = |mut document: Document| {
        let pools = ["/from", "/to"].map(|side| document.take(&Pointer::new(side)));
        typed::<PoolPair>(document)?;
        let mut doubts = Vec::new();
        let [from, to] = pools.map(|pool| {
            let Checked { value, report, .. } = check_pool(pool, Naming::Optional);
            doubts.extend(report.findings().iter().filter(|finding| finding.rule == DUPLICATE_KEY.id).cloned());
            value.ok_or(within_limits(report)?)
        });
        let mut impact = compare_pools(from?, to?);
        impact.findings.extend(doubts);
        Ok(Json(impact))
    };
    body.read(compare).await
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct ImportQuery {
    /// What findings call the file.
    #[param(max_length = 255)]
    filename: Option<String>,
}

/// Read pools out of existing Terraform
///
/// Takes HCL, Terraform JSON, a state file or the output of `show -json`, and tells them apart by content.
#[utoipa::path(post, path = "/v1/import", tag = "stateless", params(ImportQuery),
    request_body(content = String, content_type = "application/octet-stream"),
    responses((status = 200, description = "The pools, and what could not be carried over.", body = Imported)))]
pub async fn import(
    _: As<Reader>,
    Query(query): Query<ImportQuery>,
    body: LargeBody,
) -> Result<Json<Imported>, Problem> {
    let name: String = query.filename.as_deref().unwrap_or("input").chars().take(255).collect();
    let imported = offload(move || crate::terraform::import(&[Source::new(name, body.bytes)])).await?;
    let imported = imported.map_err(|cause| Problem::bad_request(cause.to_string()))?;
    imported.too_deep.clone().map_or(Ok(Json(imported)), |detail| Err(Problem::bad_request(detail)))
}
