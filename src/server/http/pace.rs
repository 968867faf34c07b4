//! How slowly a client may send a body or read a reply.

use std::time::Duration;

use tokio::time::Instant;

const SLOWEST_BYTES_PER_SECOND: f64 = 16_384.0;

/// A deadline that progress pushes back. A client misses it by stopping, and also by trickling.
#[derive(Clone, Copy)]
pub struct Pace {
    pub deadline: Instant,
    patience: Duration,
}

impl Pace {
    pub fn new(patience: Duration) -> Self {
        Self { deadline: Instant::now() + patience, patience }
    }

    pub fn advance(&mut self, bytes: usize) {
        let earned = Duration::from_secs_f64(bytes as f64 / SLOWEST_BYTES_PER_SECOND);
        self.deadline = (self.deadline + earned).min(Instant::now() + self.patience);
    }
}
