//! Finds out who is calling, and holds each handler to a role and to the caller's stacks.

use std::marker::PhantomData;
use std::ops::Deref;
use std::sync::Arc;

use axum::extract::{FromRequestParts, RawPathParams, Request, State};
use axum::http::request::Parts;
use axum::http::{HeaderValue, StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};

use super::{App, Problem, admission, observe};
use crate::server::auth::{Caller, Role, Secret};

/// Stands before every route that needs a token.
pub async fn guard(State(app): State<App>, mut request: Request, next: Next) -> Result<Response, Problem> {
    let (caller, method) = (authenticate(&app, bearer(&request)?).await?, request.method().clone());
    let mut response = match app.rate.as_ref().zip(app.limits.rate) {
        Some((limiter, rate)) if limiter.check_key(&caller.id).is_err() => {
            let detail = format!("This token is over its limit of requests a second, which is {rate}.");
            Problem::new(StatusCode::TOO_MANY_REQUESTS, detail).into_response()
        }
        _ => {
            request.extensions_mut().insert(caller.clone());
            admission::run(&app, request, next).await.into_response()
        }
    };
    response.headers_mut().entry(header::CACHE_CONTROL).or_insert(HeaderValue::from_static("private, no-cache"));
    observe::attribute(&mut response, &method, caller);
    Ok(response)
}

fn bearer(request: &Request) -> Result<Secret, Problem> {
    let credentials =
        request.headers().get(header::AUTHORIZATION).and_then(|value| value.to_str().ok()?.split_once(' '));
    credentials
        .filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"))
        .map(|(_, token)| Secret::new(token.trim()))
        .ok_or_else(|| Problem::new(StatusCode::UNAUTHORIZED, "Send a token as `Authorization: Bearer TOKEN`."))
}

async fn authenticate(app: &App, secret: Secret) -> Result<Arc<Caller>, Problem> {
    let caller = app.authenticate(&secret).await?;
    caller.ok_or_else(|| Problem::new(StatusCode::UNAUTHORIZED, "The token is unknown, revoked or expired."))
}

pub trait Needs {
    const ROLE: Role;
}

macro_rules! roles {
    ($($role:ident),*) => {$(
        pub struct $role;

        impl Needs for $role {
            const ROLE: Role = Role::$role;
        }
    )*};
}

roles!(Reader, Deployer, Editor, Admin);

/// A caller who has at least the role `R`, and whose token covers the `{stack}` of the path, if there is one.
pub struct As<R>(Arc<Caller>, PhantomData<R>);

impl<R> Deref for As<R> {
    type Target = Caller;

    fn deref(&self) -> &Caller {
        &self.0
    }
}

impl<R: Needs> FromRequestParts<App> for As<R> {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> Result<Self, Problem> {
        let forbid = |detail: String| Problem::new(StatusCode::FORBIDDEN, detail);
        let caller = parts.extensions.get::<Arc<Caller>>().cloned();
        let caller = caller.ok_or_else(|| Problem::new(StatusCode::UNAUTHORIZED, "This route needs a token."))?;
        if caller.grant.role < R::ROLE {
            return Err(forbid(format!("This needs the role {}, and the token has {}.", R::ROLE, caller.grant.role)));
        }
        if caller.grant.stacks.is_some() {
            let path = RawPathParams::from_request_parts(parts, app)
                .await
                .map_err(|cause| Problem::bad_request(cause.body_text()))?;
            // The same reply whether or not the stack exists.
            if path.iter().any(|(name, value)| name == "stack" && !caller.grant.covers(value)) {
                return Err(forbid("The token does not cover this stack.".into()));
            }
        }
        Ok(Self(caller, PhantomData))
    }
}
