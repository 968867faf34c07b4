//! Every error reply, as RFC 9457 describes it. Errors of the layers below are mapped here and nowhere else.

use axum::http::{HeaderValue, Method, StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::{Extension, Json};
use serde::Serialize;
use utoipa::ToSchema;

use super::observe::Cause;
use super::views::WriteImpact;
use crate::base::{Unreadable, all_of, counted};
use crate::engine::render::Unrenderable;
use crate::engine::write::{Outcome, Refusal};
use crate::model::{Finding, Report};
use crate::server::{service, store};

pub const MEDIA_TYPE: &str = "application/problem+json";
const OUR_FAULT: &str = "Poolsmith has a fault. Its log has the cause.";

#[derive(Debug)]
pub struct Problem(Box<Details>);

/// An error (RFC 9457).
#[derive(Debug, Serialize, ToSchema)]
#[schema(as = Problem)]
pub struct Details {
    #[serde(rename = "type")]
    #[schema(example = "about:blank")]
    kind: &'static str,
    title: &'static str,
    status: u16,
    /// The cause, and what to do.
    detail: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    findings: Option<Vec<Finding>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    findings_truncated: Option<bool>,
    /// What the refused write would have done.
    #[serde(skip_serializing_if = "Option::is_none")]
    impact: Option<WriteImpact>,
    #[serde(skip)]
    cause: Option<Cause>,
}

impl Problem {
    pub fn new(status: StatusCode, detail: impl Into<String>) -> Self {
        Self(Box::new(Details {
            kind: "about:blank",
            title: status.canonical_reason().unwrap_or_default(),
            status: status.as_u16(),
            detail: detail.into(),
            findings: None,
            findings_truncated: None,
            impact: None,
            cause: None,
        }))
    }

    pub fn bad_request(detail: impl Into<String>) -> Self {
        Self::new(StatusCode::BAD_REQUEST, detail)
    }

    pub fn not_found(detail: impl Into<String>) -> Self {
        Self::new(StatusCode::NOT_FOUND, detail)
    }

    pub fn invalid(detail: impl Into<String>) -> Self {
        Self::new(StatusCode::UNPROCESSABLE_ENTITY, detail)
    }

    /// The bytes of a whole reply, after which the connection is closed.
    pub fn into_last_reply(self) -> String {
        let body = serde_json::to_string(&self.0).unwrap_or_default();
        let (status, title, length) = (self.0.status, self.0.title, body.len());
        format!(
            "HTTP/1.1 {status} {title}\r\ncontent-type: {MEDIA_TYPE}\r\ncontent-length: {length}\r\n\
             retry-after: 1\r\nconnection: close\r\n\r\n{body}"
        )
    }

    fn caused_by(mut self, cause: impl ToString) -> Self {
        self.0.cause = Some(Cause(cause.to_string()));
        self
    }

    fn broken_rules(findings: Vec<Finding>, truncated: bool) -> Self {
        let errors: Vec<&Finding> = findings.iter().filter(|finding| finding.is_error()).collect();
        let detail = match errors.as_slice() {
            [only] => only.message.clone(),
            [first, ..] => format!("There are {}. The first: {}", counted(errors.len(), "error"), first.message),
            [] => "The input is not valid.".into(),
        };
        Self::invalid(detail).with_findings(findings, truncated)
    }

    fn with_findings(mut self, findings: Vec<Finding>, truncated: bool) -> Self {
        (self.0.findings, self.0.findings_truncated) = (Some(findings), Some(truncated));
        self
    }
}

impl IntoResponse for Problem {
    fn into_response(mut self) -> Response {
        let status = StatusCode::from_u16(self.0.status).unwrap_or(StatusCode::INTERNAL_SERVER_ERROR);
        let cause = self.0.cause.take().map(Extension);
        let mut response = (status, cause, [(header::CONTENT_TYPE, MEDIA_TYPE)], Json(self.0)).into_response();
        let (name, value) = match status {
            StatusCode::UNAUTHORIZED => (header::WWW_AUTHENTICATE, "Bearer"),
            StatusCode::TOO_MANY_REQUESTS | StatusCode::SERVICE_UNAVAILABLE => (header::RETRY_AFTER, "1"),
            StatusCode::REQUEST_TIMEOUT => (header::CONNECTION, "close"),
            _ => return response,
        };
        response.headers_mut().insert(name, HeaderValue::from_static(value));
        response
    }
}

pub async fn wrong_method(method: Method) -> Problem {
    Problem::new(StatusCode::METHOD_NOT_ALLOWED, format!("This route does not take {method}. See the Allow header."))
}

impl From<service::Error> for Problem {
    fn from(error: service::Error) -> Self {
        use service::Error;
        match error {
            Error::NotFound(detail) => Self::not_found(detail),
            Error::Forbidden(detail) => Self::new(StatusCode::FORBIDDEN, detail),
            Error::Stale(detail) => Self::new(StatusCode::PRECONDITION_FAILED, detail),
            Error::Invalid(detail) => Self::invalid(detail),
            Error::Refused(refusal) => refusal.into(),
            Error::Unrenderable(cause) => cause.into(),
            Error::Store(cause) => cause.into(),
            Error::TooLarge(detail) => Self::new(StatusCode::PAYLOAD_TOO_LARGE, detail),
            Error::Busy => Self::new(StatusCode::SERVICE_UNAVAILABLE, error.to_string()).caused_by("busy"),
            Error::Internal(cause) => Self::new(StatusCode::INTERNAL_SERVER_ERROR, OUR_FAULT).caused_by(cause),
        }
    }
}

impl From<store::Error> for Problem {
    fn from(error: store::Error) -> Self {
        let problem = match error {
            store::Error::Unavailable(_) => {
                Self::new(StatusCode::SERVICE_UNAVAILABLE, "The database is away, busy or full. Try again shortly.")
            }
            _ => Self::new(StatusCode::INTERNAL_SERVER_ERROR, OUR_FAULT),
        };
        problem.caused_by(error)
    }
}

impl From<Refusal> for Problem {
    fn from(refusal: Refusal) -> Self {
        match refusal {
            Refusal::NoSuchPool(_) => Self::not_found(refusal.to_string()),
            Refusal::TooLarge => Self::new(StatusCode::PAYLOAD_TOO_LARGE, refusal.to_string()),
            Refusal::Conflict(detail) => Self::new(StatusCode::CONFLICT, detail),
            Refusal::Invalid(Outcome { impacts, findings, findings_truncated }) => {
                let mut problem = Self::broken_rules(findings, findings_truncated);
                problem.0.impact = (!impacts.is_empty()).then(|| WriteImpact::new(impacts, None));
                problem
            }
            Refusal::Destructive { pools, outcome: Outcome { impacts, findings, findings_truncated } } => {
                let (names, allowance) = match pools.as_slice() {
                    few if few.len() <= 10 => (all_of(few), few.join(",")),
                    many => (counted(many.len(), "pool"), "true".into()),
                };
                let detail = format!(
                    "This would destroy {names}, and the stack is protected. To go ahead, add allow_destroy={allowance}."
                );
                let mut problem = Self::new(StatusCode::CONFLICT, detail).with_findings(findings, findings_truncated);
                problem.0.impact = Some(WriteImpact::new(impacts, pools.first().map(String::as_str)));
                problem
            }
        }
    }
}

impl From<Unrenderable> for Problem {
    fn from(cause: Unrenderable) -> Self {
        let Unrenderable::ImportInModule(report) = cause else { return Self::invalid(cause.to_string()) };
        let named = |(pool, report): (String, Report)| {
            report.into_findings().into_iter().map(move |finding| Finding { pool: Some(pool.clone()), ..finding })
        };
        Self::broken_rules(report.pools.into_iter().flat_map(named).collect(), false)
    }
}

impl From<Report> for Problem {
    fn from(report: Report) -> Self {
        let truncated = report.is_truncated();
        Self::broken_rules(report.into_findings(), truncated)
    }
}

impl From<Unreadable> for Problem {
    fn from(cause: Unreadable) -> Self {
        let is_too_large = matches!(cause, Unreadable::TooLarge(_));
        let status = if is_too_large { StatusCode::PAYLOAD_TOO_LARGE } else { StatusCode::BAD_REQUEST };
        Self::new(status, format!("The body cannot be read. {cause}"))
    }
}
