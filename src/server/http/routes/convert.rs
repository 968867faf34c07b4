//! Moving a pool to another cloud.

use axum::Json;
use serde::Deserialize;
use utoipa::IntoParams;

use crate::CATALOG;
use crate::base::quoted;
use crate::engine::{Conversion, convert};
use crate::server::http::{Body, PoolInput, Problem, Query};

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct Target {
    /// The kind of the new pool.
    #[param(example = "azurerm_kubernetes_cluster_node_pool")]
    to: String,
}

/// Make the nearest pool of another kind
///
/// Gives 422 if the pool is not valid, or if no such pool can exist there.
#[utoipa::path(post, path = "/v1/convert", tag = "stateless", params(Target), request_body = PoolInput,
    responses((status = 200, description = "The new pool, and what was dropped or approximated.", body = Conversion)))]
pub async fn convert(Query(target): Query<Target>, body: Body) -> Result<Json<Conversion>, Problem> {
    let unknown = || Problem::bad_request(format!("There is no kind {}. See /v1/kinds.", quoted(&target.to)));
    let to = CATALOG.kind(&target.to).ok_or_else(unknown)?;
    body.read(move |document| Ok(Json(convert::convert_input(document, to, &CATALOG)?))).await
}
