//! A socket that knows what it is waiting for, and since when.
//!
//! No library serves. hyper's `header_read_timeout` is one limit for both an idle connection and a slow head, and sends
//! no 408. The I/O time-outs of `tokio-io-timeout` start again with each byte, so a client that trickles never meets them.

use std::io::{self, IoSlice};
use std::pin::Pin;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::task::{Context, Poll};

use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use tokio::net::TcpStream;
use tokio::time::{Instant, sleep_until};

use super::Limits;
use super::pace::Pace;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Phase {
    /// Nothing has come yet.
    New,
    /// A request's head has begun.
    Head,
    /// The server is at work. A body has its own deadline.
    Handling,
    /// The reply is on its way, or has gone.
    Idle,
}

pub struct Clock {
    limits: Limits,
    state: Mutex<State>,
}

struct State {
    phase: Phase,
    since: Instant,
    /// Set while the client holds up a reply.
    reader: Option<Pace>,
}

impl Clock {
    pub fn new(limits: Limits) -> Arc<Self> {
        Arc::new(Self { limits, state: Mutex::new(State { phase: Phase::New, since: Instant::now(), reader: None }) })
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn enter(&self, phase: Phase) {
        let mut state = self.state();
        (state.phase, state.since) = (phase, Instant::now());
    }

    fn deadline(&self) -> Option<(Instant, Phase)> {
        let state = self.state();
        match (state.reader, state.phase) {
            (Some(pace), _) => Some((pace.deadline, Phase::Idle)),
            (None, Phase::New | Phase::Head) => Some((state.since + self.limits.client_timeout, state.phase)),
            (None, Phase::Idle) => Some((state.since + self.limits.idle_timeout, state.phase)),
            (None, Phase::Handling) => None,
        }
    }

    /// Ends when the client has taken too long, with the phase in which it did.
    pub async fn run_out(&self) -> Phase {
        loop {
            // No deadline that is set meanwhile can come sooner, so a request never has to touch the timer.
            let next_look = Instant::now() + self.limits.client_timeout.min(self.limits.idle_timeout);
            match self.deadline() {
                Some((deadline, phase)) if deadline <= Instant::now() => return phase,
                Some((deadline, _)) => sleep_until(deadline.min(next_look)).await,
                None => sleep_until(next_look).await,
            }
        }
    }

    fn note_read(&self) {
        let mut state = self.state();
        if matches!(state.phase, Phase::New | Phase::Idle) {
            (state.phase, state.since) = (Phase::Head, Instant::now());
        }
    }

    fn note_write(&self, written: Poll<io::Result<usize>>) -> Poll<io::Result<usize>> {
        let mut state = self.state();
        let phase = state.phase;
        match (&written, &mut state.reader) {
            (Poll::Pending, reader @ None) => *reader = Some(Pace::new(self.limits.client_timeout)),
            (Poll::Ready(Ok(bytes)), Some(pace)) => pace.advance(*bytes),
            // What was read since the reply was made is the rest of a refused body, and no new head.
            (Poll::Ready(Ok(_)), None) if phase == Phase::Head => state.phase = Phase::Idle,
            _ => {}
        }
        written
    }
}

pub struct Socket {
    pub stream: TcpStream,
    pub clock: Arc<Clock>,
}

impl AsyncRead for Socket {
    fn poll_read(mut self: Pin<&mut Self>, context: &mut Context, buffer: &mut ReadBuf) -> Poll<io::Result<()>> {
        let before = buffer.filled().len();
        let read = Pin::new(&mut self.stream).poll_read(context, buffer);
        if buffer.filled().len() > before {
            self.clock.note_read();
        }
        read
    }
}

impl AsyncWrite for Socket {
    fn poll_write(self: Pin<&mut Self>, context: &mut Context, bytes: &[u8]) -> Poll<io::Result<usize>> {
        self.poll_write_vectored(context, &[IoSlice::new(bytes)])
    }

    fn poll_write_vectored(
        mut self: Pin<&mut Self>,
        context: &mut Context,
        slices: &[IoSlice],
    ) -> Poll<io::Result<usize>> {
        let written = Pin::new(&mut self.stream).poll_write_vectored(context, slices);
        self.clock.note_write(written)
    }

    fn is_write_vectored(&self) -> bool {
        true
    }

    /// hyper flushes once it has written all that it holds.
    fn poll_flush(mut self: Pin<&mut Self>, context: &mut Context) -> Poll<io::Result<()>> {
        let mut state = self.clock.state();
        if state.reader.take().is_some() {
            state.since = Instant::now();
        }
        drop(state);
        Pin::new(&mut self.stream).poll_flush(context)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, context: &mut Context) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_shutdown(context)
    }
}
