//! Keeps what requests hold in memory within bounds, with a budget for each size, so that large ones never hold up
//! small ones.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

use axum::body::{Body, Bytes, HttpBody};
use axum::extract::Request;
use axum::http::{HeaderValue, header};
use axum::middleware::Next;
use axum::response::Response;
use http_body_util::BodyExt;

use super::pace::Pace;
use super::routes::{Class, Route};
use super::{App, Code, Problem};
use crate::base::limits::{BATCH_BYTES, PAGE_BYTES, POOL_BYTES};
use crate::server::service::{Error, MemoryBudget, Permit};

/// A body below this needs no permit, and handing it to another thread costs more than reading it.
pub const SMALL_BYTES: usize = 16 << 10;
const SMALL_REPLY_BYTES: usize = 128 << 10;
/// What a small YAML body counts as if it may have aliases.
const ALIASED_BYTES: usize = POOL_BYTES / 2;

/// In bytes of body. Parsed and checked, a body takes tens of times as much, so less is worked on than is held.
struct Budgets {
    held: MemoryBudget,
    worked_on: MemoryBudget,
}

pub struct Admission {
    pools: Budgets,
    batches: Budgets,
    lists: MemoryBudget,
    replies: MemoryBudget,
}

impl Default for Admission {
    fn default() -> Self {
        Self {
            pools: Budgets { held: MemoryBudget::new(64 * POOL_BYTES), worked_on: MemoryBudget::new(2 * POOL_BYTES) },
            batches: Budgets { held: MemoryBudget::new(3 * BATCH_BYTES), worked_on: MemoryBudget::new(2 * POOL_BYTES) },
            lists: MemoryBudget::new(8 * PAGE_BYTES),
            replies: MemoryBudget::new(128 << 20),
        }
    }
}

impl Admission {
    fn budgets(&self, bytes: usize) -> &Budgets {
        if bytes <= POOL_BYTES { &self.pools } else { &self.batches }
    }
}

/// The permits that a request holds, kept until its handler ends.
#[derive(Clone, Default)]
struct Taken(Arc<Mutex<Vec<Permit>>>);

pub async fn run(app: &App, route: Route, mut request: Request, next: Next) -> Result<Response, Problem> {
    let response = if route.class == Class::Read {
        next.run(request).await
    } else {
        let list =
            if route.class == Class::List { Some(app.admission.lists.wait_for(PAGE_BYTES).await?) } else { None };
        request.extensions_mut().insert(route.class);
        let taken = Taken::default();
        request.extensions_mut().insert(taken.clone());
        // A task of its own, as work on another thread goes on if the client leaves, and so must keep its permits.
        let work = tokio::spawn(async move {
            let _kept = (taken, list);
            next.run(request).await
        });
        work.await.map_err(|_| Error::Internal("a handler panicked".into()))?
    };
    let bytes = usize::try_from(response.body().size_hint().lower()).unwrap_or(usize::MAX);
    if bytes < SMALL_REPLY_BYTES {
        return Ok(response);
    }
    match app.admission.replies.take(bytes) {
        Ok(permit) => keep_until_sent(response, permit).await,
        // The client must learn that its write was stored.
        Err(_) if route.class == Class::Write && response.status().is_success() => Ok(response),
        Err(busy) => Err(busy.into()),
    }
}

async fn keep_until_sent(response: Response, permit: Permit) -> Result<Response, Problem> {
    struct Reply {
        bytes: Bytes,
        _permit: Permit,
    }

    impl AsRef<[u8]> for Reply {
        fn as_ref(&self) -> &[u8] {
            &self.bytes
        }
    }

    let (head, body) = response.into_parts();
    let bytes = body.collect().await.map_err(|cause| Error::Internal(cause.to_string()))?.to_bytes();
    Ok(Response::from_parts(head, Bytes::from_owner(Reply { bytes, _permit: permit }).into()))
}

/// Whether a request's body has been read to its end.
#[derive(Clone, Default)]
pub struct Received(Arc<AtomicBool>);

impl Received {
    /// `None` for a request without a body.
    pub fn watch(request: &mut Request) -> Option<Self> {
        let received = (!request.body().is_end_stream()).then(Self::default)?;
        request.extensions_mut().insert(received.clone());
        Some(received)
    }

    /// The connection closes after a reply that left the body unread. A client that is not told would send its next
    /// request on it.
    pub fn announce_close(&self, response: &mut Response) {
        if !self.0.load(Ordering::Relaxed) {
            response.headers_mut().insert(header::CONNECTION, HeaderValue::from_static("close"));
        }
    }
}

/// Reads a body of up to `limit` bytes, and waits until there is memory to work on it.
pub async fn receive(app: &App, request: Request, limit: usize) -> Result<Bytes, Problem> {
    let (head, body) = request.into_parts();
    let (bytes, held) = read(app, body, limit).await?;
    if let Some(Received(flag)) = head.extensions.get() {
        flag.store(true, Ordering::Relaxed);
    }
    // Locals and dynamic blocks make a small file to import large.
    let is_import = head.extensions.get() == Some(&Class::Import);
    let weight = if is_import || may_have_aliases(&bytes) { bytes.len().max(ALIASED_BYTES) } else { bytes.len() };
    if weight >= SMALL_BYTES {
        let permit = app.admission.budgets(weight).worked_on.wait_for(weight).await?;
        let taken = head.extensions.get::<Taken>().ok_or_else(|| Error::Internal("a body was not admitted".into()))?;
        taken.0.lock().unwrap_or_else(PoisonError::into_inner).extend(held.into_iter().chain([permit]));
    }
    Ok(bytes)
}

/// YAML aliases make a small body large.
pub fn may_have_aliases(body: &[u8]) -> bool {
    body.contains(&b'&') && body.contains(&b'*')
}

async fn read(app: &App, mut body: Body, limit: usize) -> Result<(Bytes, Option<Permit>), Problem> {
    let announced = usize::try_from(body.size_hint().lower()).unwrap_or(usize::MAX);
    let (mut bytes, mut held, mut reserved) = (Vec::new(), None, SMALL_BYTES - 1);
    let (mut pace, mut chunk) = (Pace::new(app.limits.client_timeout), Bytes::new());
    loop {
        let needed = announced.max(bytes.len() + chunk.len());
        if needed > limit {
            let detail = format!("This route takes at most {} MiB.", limit >> 20);
            return Err(Problem::new(Code::TooLarge, detail));
        }
        if needed > reserved {
            // A body that comes in chunks may grow to the most that its budget takes.
            reserved = [announced, POOL_BYTES, limit].into_iter().find(|&size| size >= needed).unwrap_or(limit);
            held = Some(app.admission.budgets(reserved).held.take(reserved)?);
            bytes.reserve_exact(reserved - bytes.len());
        }
        bytes.extend_from_slice(&chunk);
        pace.advance(chunk.len());
        chunk = match tokio::time::timeout_at(pace.deadline, body.frame()).await {
            Ok(Some(Ok(frame))) => frame.into_data().unwrap_or_default(),
            Ok(None) => return Ok((bytes.into(), held)),
            Ok(Some(Err(_))) => return Err(Problem::bad_request("The body did not arrive whole.")),
            Err(_) => return Err(Problem::new(Code::Timeout, "The body took too long to arrive.")),
        };
    }
}
