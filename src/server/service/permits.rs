//! Makes work wait its permit, so that only so much of it takes memory or a connection at once.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError, Weak};
use std::time::Duration;

use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use super::Error;

const LONGEST_WAIT: Duration = Duration::from_secs(20);

/// Given back when dropped.
pub type Permit = OwnedSemaphorePermit;

/// Bytes that are shared out first come, first served. A request for more than there is gets them all.
pub struct MemoryBudget {
    free: Arc<Semaphore>,
    size: usize,
}

impl MemoryBudget {
    pub fn new(size: usize) -> Self {
        Self { free: Arc::new(Semaphore::new(size)), size }
    }

    pub fn take(&self, amount: usize) -> Result<Permit, Error> {
        self.free.clone().try_acquire_many_owned(self.share(amount)).map_err(|_| Error::Busy)
    }

    pub async fn wait_for(&self, amount: usize) -> Result<Permit, Error> {
        wait(self.free.clone(), self.share(amount)).await
    }

    fn share(&self, amount: usize) -> u32 {
        u32::try_from(amount.min(self.size)).unwrap_or(u32::MAX)
    }
}

async fn wait(free: Arc<Semaphore>, amount: u32) -> Result<Permit, Error> {
    let permit = tokio::time::timeout(LONGEST_WAIT, free.acquire_many_owned(amount)).await;
    permit.ok().and_then(Result::ok).ok_or(Error::Busy)
}

/// A queue for each stack. The database's lock is what orders writers; this keeps those of one stack from taking
/// every connection while they wait for it.
#[derive(Default)]
pub struct Queues(Mutex<HashMap<String, Weak<Semaphore>>>);

impl Queues {
    pub async fn wait_for(&self, stack: &str) -> Result<Permit, Error> {
        wait(self.queue(stack), 1).await
    }

    fn queue(&self, stack: &str) -> Arc<Semaphore> {
        let mut queues = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        queues.get(stack).and_then(Weak::upgrade).unwrap_or_else(|| {
            let queue = Arc::new(Semaphore::new(1));
            queues.retain(|_, queue| queue.strong_count() > 0);
            queues.insert(stack.into(), Arc::downgrade(&queue));
            queue
        })
    }
}
