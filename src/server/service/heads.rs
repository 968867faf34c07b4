//! Lets requests that ask for a stack's head at the same time share one query.
//!
//! This is no cache: a request takes only the answer to a query that began after the request did, so it sees every
//! write that was acknowledged before it, on any replica.

use std::sync::Arc;
use std::time::Instant;

use quick_cache::sync::Cache;
use tokio::sync::Mutex;

use crate::server::store::{Error, Head, Store};

pub struct Heads(Cache<String, Arc<Mutex<Last>>>);

#[derive(Clone, Copy, Default)]
enum Last {
    #[default]
    Nothing,
    Answer {
        began: Instant,
        head: Head,
    },
    Failure {
        ended: Instant,
    },
}

impl Default for Heads {
    fn default() -> Self {
        Self(Cache::new(1024))
    }
}

impl Heads {
    pub async fn get(&self, store: &Store, stack: &str) -> Result<Head, Error> {
        let arrived = Instant::now();
        let Ok(shared) = self.0.get_or_insert_with(stack, || Ok::<_, std::convert::Infallible>(Arc::default()));
        let mut last = shared.lock().await;
        match *last {
            Last::Answer { began, head } if began > arrived => Ok(head),
            // Each would otherwise wait out the time-outs of all that are ahead of it.
            Last::Failure { ended } if ended > arrived => {
                drop(last);
                store.head(stack).await
            }
            _ => {
                // The requests that are ready to run can then share this query.
                tokio::task::yield_now().await;
                let began = Instant::now();
                let answer = store.head(stack).await;
                *last = answer
                    .as_ref()
                    .map_or(Last::Failure { ended: Instant::now() }, |&head| Last::Answer { began, head });
                answer
            }
        }
    }
}
