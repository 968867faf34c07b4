//! Stands before each route that needs a token, and holds the caller to what the route declares.

use std::sync::Arc;

use axum::extract::{RawPathParams, Request, State};
use axum::http::{HeaderValue, Method, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use axum::{Extension, RequestExt};

use super::routes::{Route, Scope};
use super::{App, Code, Problem, admission, observe};
use crate::base::quoted;
use crate::model::stack;
use crate::server::auth::{Caller, Secret};
use crate::server::service::Error;

pub type Authenticated = Extension<Arc<Caller>>;

pub async fn guard(
    State((app, route)): State<(App, Route)>,
    mut request: Request,
    next: Next,
) -> Result<Response, Problem> {
    let (secret, method) = (bearer(&request)?, request.method().clone());
    let caller = app.authenticate(&secret).await?;
    let caller =
        caller.ok_or_else(|| Problem::new(Code::Unauthenticated, "The token is unknown, revoked or expired."))?;
    let mut response = match allow(&app, route, &caller, &mut request).await {
        Ok(()) => admission::run(&app, route, request, next).await.into_response(),
        Err(problem) => problem.into_response(),
    };
    response.headers_mut().entry(header::CACHE_CONTROL).or_insert(HeaderValue::from_static("private, no-cache"));
    observe::attribute(&mut response, &method, caller);
    Ok(response)
}

async fn allow(app: &App, route: Route, caller: &Arc<Caller>, request: &mut Request) -> Result<(), Problem> {
    if let Some((limiter, rate)) = app.rate.as_ref().zip(app.limits.rate)
        && limiter.check_key(&caller.id).is_err()
    {
        return Err(Problem::new(
            Code::RateLimited,
            format!("This token is over its limit of requests a second, which is {rate}."),
        ));
    }
    let path =
        request.extract_parts::<RawPathParams>().await.map_err(|cause| Problem::bad_request(cause.body_text()))?;
    let stack = path.iter().next().filter(|_| route.scope == Scope::Stack).map(|(_, name)| name);
    caller.may(route.permission, stack).map_err(Error::from)?;
    if let Some(name) = stack.filter(|name| !stack::is_valid_name(name)) {
        let detail = format!("{} cannot be a stack. {}", quoted(name), stack::NAME_FORM);
        let would_create = matches!(*request.method(), Method::PUT | Method::POST);
        return Err(if would_create { Problem::invalid(detail) } else { Problem::not_found(detail) });
    }
    request.extensions_mut().insert(caller.clone());
    Ok(())
}

fn bearer(request: &Request) -> Result<Secret, Problem> {
    let credentials =
        request.headers().get(header::AUTHORIZATION).and_then(|value| value.to_str().ok()?.split_once(' '));
    credentials
        .filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"))
        .map(|(_, token)| Secret::new(token.trim()))
        .ok_or_else(|| Problem::new(Code::Unauthenticated, "Send a token as `Authorization: Bearer TOKEN`."))
}
