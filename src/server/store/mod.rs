//! One store for SQLite and Postgres. It keeps what it is given, and judges nothing.

mod backup;
mod claims;
mod connect;
mod events;
mod health;
mod index;
mod location;
mod marks;
mod pools;
mod sql;
mod stacks;
mod tokens;
mod writer;

use serde::Serialize;

pub use self::backup::{Backup, BackupError};
pub use self::connect::OpenError;
pub use self::events::{Event, EventFilter, Stamp};
pub use self::location::Location;
pub use self::marks::RunningPool;
pub use self::pools::{PoolFilter, PoolVersion, RevisionEntry};
use self::sql::{Connections, sql};
pub use self::stacks::{Head, SettingsRecord, StackRecord};
pub use self::tokens::Token;
pub use self::writer::StackWriter;

#[derive(Clone, Debug)]
pub struct Store {
    readers: Connections,
    /// Apart from the readers, so that writers who wait for a lock cannot starve them.
    writers: Connections,
}

#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// Worth another try: the database is unreachable, busy or full.
    #[error("the database is unavailable: {0}")]
    Unavailable(sqlx::Error),
    #[error("the database failed: {0}")]
    Failed(sqlx::Error),
    #[error("stored data cannot be read: {0}")]
    Damaged(#[from] serde_json::Error),
}

impl From<sqlx::Error> for Error {
    fn from(error: sqlx::Error) -> Self {
        use sqlx::Error::{Database, Io, PoolClosed, PoolTimedOut, Protocol, Tls, WorkerCrashed};
        let is_transient = match &error {
            Io(_) | Tls(_) | Protocol(_) | PoolTimedOut | PoolClosed | WorkerCrashed => true,
            Database(cause) => cause.code().is_some_and(|code| match code.parse::<u32>() {
                // SQLite: busy, locked, out of memory, read-only, I/O, full, cannot open.
                Ok(number) if code.len() < 5 => matches!(number & 0xff, 5 | 6 | 7 | 8 | 10 | 13 | 14),
                // Postgres: connection, read-only, rollback, resources, lock, operator, system.
                _ => ["08", "25006", "40", "53", "55", "57", "58"].iter().any(|class| code.starts_with(class)),
            }),
            _ => false,
        };
        if is_transient { Self::Unavailable(error) } else { Self::Failed(error) }
    }
}

impl Store {
    pub async fn ping(&self) -> Result<(), Error> {
        self.readers.fetch(sql!("SELECT name FROM stacks LIMIT 1")).next().await.map(drop)
    }

    /// The size of a stack's pools at a revision, as stored JSON.
    pub async fn stored_bytes(&self, stack: &str, revision: i64) -> Result<i64, Error> {
        let query = sql!(
            "SELECT coalesce(sum(octet_length(pool)), 0) AS bytes FROM pool_versions
             WHERE stack = ? AND superseded > ? AND revision <= ? AND action <> 'delete'",
            stack,
            revision,
            revision
        );
        Ok(self.readers.fetch(query).first(|row| row.get("bytes")).await?.unwrap_or(0))
    }

    pub async fn close(&self) {
        self.readers.close().await;
        self.writers.close().await;
    }
}

/// Which part of a list to fetch: up to `limit` rows after a key.
#[derive(Clone, Debug)]
pub struct Window<K> {
    pub after: Option<K>,
    pub limit: i64,
}

fn to_json(value: &impl Serialize) -> Result<String, Error> {
    Ok(serde_json::to_string(value)?)
}

fn to_word(value: &impl Serialize) -> Result<String, Error> {
    Ok(serde_json::from_value(serde_json::to_value(value)?)?)
}
