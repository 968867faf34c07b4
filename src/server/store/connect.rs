//! Opens a database and brings its schema up to date.

use std::io;
use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use sqlx::migrate::{MigrateError, Migration, MigrationType, Migrator};
use sqlx::postgres::{PgConnectOptions, PgConnection, PgPoolOptions};
use sqlx::sqlite::{SqliteConnectOptions, SqliteJournalMode, SqlitePoolOptions, SqliteSynchronous};
use sqlx::{ConnectOptions, Connection, SqlSafeStr, SqlitePool};
use tokio::time::{sleep, timeout};

use super::health::HealthProbe;
use super::sql::{Connections, sql};
use super::{Error, Location, Store};

/// The files of one folder of `migrations/`, oldest first. A released one is never edited.
macro_rules! migrations {
    ($folder:literal) => {
        migrations!($folder: "0001" "start", "0002" "index_version", "0003" "marks", "0004" "first_marks")
    };
    ($folder:literal: $($number:literal $name:literal),*) => {
        migrator(&[$(($name, include_str!(concat!("../../../migrations/", $folder, "/", $number, "_", $name, ".sql")))),*])
    };
}

fn migrator(files: &[(&'static str, &'static str)]) -> Migrator {
    let migrations = files.iter().zip(1..).map(|(&(name, sql), version)| {
        Migration::new(version, name.into(), MigrationType::Simple, sql.into_sql_str(), false)
    });
    Migrator::with_migrations(migrations.collect())
}

/// How long to wait for a busy database. One that is unreachable is noticed sooner, by the `HealthProbe`.
const WAIT: Duration = Duration::from_secs(30);
const CONNECT_WAIT: Duration = Duration::from_secs(10);
const PING_WAIT: Duration = Duration::from_secs(2);
/// A connection that was in use more lately than this is taken to be alive.
const FRESH: Duration = Duration::from_millis(100);

/// No message holds the URL, which may hold a password.
#[derive(Debug, thiserror::Error)]
pub enum OpenError {
    #[error(
        "the database URL must be sqlite://PATH, naming a file, or postgres://USER:PASSWORD@HOST/NAME, with any of @/?# in the password percent-encoded"
    )]
    Url,
    #[error("the database URL has the option {0:?}, which is not known; names are in lower case, such as sslmode")]
    UnknownOption(String),
    #[error("PGSSLMODE must be disable, allow, prefer, require, verify-ca or verify-full")]
    SslMode,
    #[error("the database has the encoding {0}; make one with ENCODING 'UTF8'")]
    Encoding(String),
    #[error("the database was written by a newer release of Poolsmith (schema {0}); run that release or a later one")]
    TooNew(i64),
    #[error("the database has the older schema {0}; back it up with the release that serves it")]
    TooOld(i64),
    #[error("it holds no Poolsmith data")]
    Unused,
    #[error("{0}")]
    Migration(MigrateError),
    #[error("{0}")]
    Database(sqlx::Error),
}

impl From<MigrateError> for OpenError {
    fn from(error: MigrateError) -> Self {
        if let MigrateError::VersionMissing(version) = error { Self::TooNew(version) } else { Self::Migration(error) }
    }
}

impl From<sqlx::Error> for OpenError {
    fn from(error: sqlx::Error) -> Self {
        Self::Database(error)
    }
}

impl Store {
    /// Any number of processes may do this at once.
    pub async fn open(location: &Location) -> Result<Self, OpenError> {
        match location {
            Location::Sqlite(path) => {
                let writers = sqlite_writer(path).await?;
                // sqlx locks nothing on SQLite, so the transaction keeps out another process that is migrating.
                let mut transaction = writers.begin_with("BEGIN IMMEDIATE").await?;
                migrations!("sqlite").run(&mut *transaction).await?;
                transaction.commit().await?;
                Ok(Self { readers: sqlite_readers(path).await?, writers: Connections::Sqlite(writers) })
            }
            Location::Postgres(options) => {
                let mut first = postgres_connection(options).await?;
                let encoding: String = sqlx::query_scalar("SHOW server_encoding").fetch_one(&mut first).await?;
                if encoding != "UTF8" {
                    return Err(OpenError::Encoding(encoding));
                }
                migrations!("postgres").run(&mut first).await?;
                first.close().await?;
                Ok(Self::on_postgres(options))
            }
        }
    }

    /// Neither creates nor migrates, which would pull the schema from under a server of an earlier release.
    pub async fn open_to_read(location: &Location) -> Result<Self, OpenError> {
        let (store, schema) = match location {
            Location::Sqlite(path) => {
                let readers = sqlite_readers(path).await?;
                (Self { writers: readers.clone(), readers }, migrations!("sqlite"))
            }
            Location::Postgres(options) => {
                postgres_connection(options).await?.close().await?;
                (Self::on_postgres(options), migrations!("postgres"))
            }
        };
        let known = schema.iter().map(|migration| migration.version).max();
        let newest = store.readers.fetch(sql!("SELECT max(version) AS version FROM _sqlx_migrations"));
        match newest.first(|row| row.get::<Option<i64>>("version")).await {
            Ok(Some(found)) if found == known => Ok(store),
            Ok(Some(Some(found))) if Some(found) > known => Err(OpenError::TooNew(found)),
            Ok(Some(Some(found))) => Err(OpenError::TooOld(found)),
            Err(Error::Unavailable(cause)) => Err(cause.into()),
            Err(Error::Failed(cause)) if !lacks_table(&cause) => Err(cause.into()),
            _ => Err(OpenError::Unused),
        }
    }

    fn on_postgres(options: &PgConnectOptions) -> Self {
        let options = options.clone().disable_statement_logging();
        let probe = Arc::new(HealthProbe::new(options.clone()));
        // sqlx's own pings have no time-out, so a connection that a failover left dangling would keep its place.
        let pool = |size| {
            let pool = PgPoolOptions::new()
                .max_connections(size)
                .acquire_timeout(WAIT)
                .test_before_acquire(false)
                .before_acquire(|connection, seen| {
                    Box::pin(async move { if seen.idle_for < FRESH { Ok(true) } else { ping(connection).await } })
                })
                .after_release(|connection, _| Box::pin(ping(connection)));
            Connections::Postgres(pool.connect_lazy_with(options.clone()), probe.clone())
        };
        Self { readers: pool(8), writers: pool(4) }
    }
}

fn lacks_table(error: &sqlx::Error) -> bool {
    let cause = error.as_database_error();
    cause.is_some_and(|cause| cause.code().as_deref() == Some("42P01") || cause.message().starts_with("no such table"))
}

fn no_answer() -> sqlx::Error {
    io::Error::new(io::ErrorKind::TimedOut, "it does not answer").into()
}

async fn ping(connection: &mut PgConnection) -> sqlx::Result<bool> {
    timeout(PING_WAIT, connection.ping()).await.map_err(|_| no_answer())?.map(|()| true)
}

/// A pool would retry until its time-out, and hide the cause.
async fn postgres_connection(options: &PgConnectOptions) -> sqlx::Result<PgConnection> {
    timeout(CONNECT_WAIT, options.clone().disable_statement_logging().connect()).await.map_err(|_| no_answer())?
}

fn sqlite_options(path: &Path) -> SqliteConnectOptions {
    SqliteConnectOptions::new().filename(path).busy_timeout(WAIT).disable_statement_logging()
}

fn sqlite_pool(size: u32) -> SqlitePoolOptions {
    SqlitePoolOptions::new().max_connections(size).acquire_timeout(WAIT).test_before_acquire(false)
}

async fn sqlite_readers(path: &Path) -> sqlx::Result<Connections> {
    sqlite_pool(4).connect_with(sqlite_options(path).read_only(true)).await.map(Connections::Sqlite)
}

async fn sqlite_writer(path: &Path) -> sqlx::Result<SqlitePool> {
    // SQLite gives its other files the mode of this one. If it cannot be made, SQLite says why.
    #[cfg(unix)]
    drop(
        std::os::unix::fs::OpenOptionsExt::mode(std::fs::File::options().write(true).create_new(true), 0o600)
            .open(path),
    );
    let options = sqlite_options(path)
        .create_if_missing(true)
        .journal_mode(SqliteJournalMode::Wal)
        .synchronous(SqliteSynchronous::Full)
        // Shrinks the log again after a large write.
        .pragma("journal_size_limit", (16 << 20).to_string());
    let start = Instant::now();
    loop {
        // It must outlive the readers, as only a writer that closes last empties the log into the file.
        match sqlite_pool(1).idle_timeout(None).max_lifetime(None).connect_with(options.clone()).await {
            // Of two processes that turn a new file to WAL, one is told "busy" at once, whatever its busy time-out.
            Err(sqlx::Error::Database(cause)) if cause.code().as_deref() == Some("5") && start.elapsed() < WAIT => {
                sleep(Duration::from_millis(20)).await;
            }
            result => return result,
        }
    }
}
