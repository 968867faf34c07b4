//! `pool_index`, which lists and searches read. All of it follows from `pool_versions`.

use serde_json::Value;

use super::pools::NEVER;
use super::sql::{Sql, sql};
use super::{Error, Store, to_word};
use crate::engine::Listing;
use crate::model::Pool;

/// The statement that lists a pool under what it can be found by.
pub fn insert(stack: &str, revision: i64, pool: &Pool, live: Option<&Value>) -> Result<Sql, Error> {
    let Listing { summary, machine_types, words } = Listing::of(stack, pool, live);
    let bound = |figure: Option<u64>| figure.and_then(|figure| i64::try_from(figure).ok());
    Ok(sql!(
        "INSERT INTO pool_index (stack, name, revision, kind, cloud, machine_types, words, nodes, vcpus, memory_mib, gpus, version)
         VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        stack,
        &pool.name,
        revision,
        pool.kind.name,
        to_word(&summary.cloud)?,
        folded(&format!("\n{}\n", machine_types.join("\n"))),
        folded(&words.join("\n")),
        bound(summary.max_nodes),
        bound(summary.max_vcpus),
        bound(summary.max_memory_mib()),
        bound(summary.max_gpus),
        Listing::VERSION,
    ))
}

impl Store {
    /// Rebuilds the rows of each stack that has a row from another release. One stack is locked at a time, so other replicas serve on.
    pub async fn refresh_index(&self) -> Result<(), Error> {
        let stale = sql!("SELECT DISTINCT stack FROM pool_index WHERE version <> ?", Listing::VERSION);
        for stack in self.readers.fetch(stale).all(|row| row.get::<String>("stack")).await? {
            let mut transaction = self.lock(&stack).await?.transaction;
            let pools = sql!(
                "SELECT revision, pool, live FROM pool_versions WHERE stack = ? AND superseded = ? AND action IN ('create', 'update')",
                &stack,
                NEVER
            );
            let rows = transaction
                .fetch(pools)
                .all(|row| insert(&stack, row.get("revision")?, &row.pool()?, row.json::<Option<_>>("live")?.as_ref()));
            for statement in std::iter::once(sql!("DELETE FROM pool_index WHERE stack = ?", &stack)).chain(rows.await?)
            {
                transaction.run(statement).await?;
            }
            transaction.commit().await?;
        }
        Ok(())
    }
}

/// Lower-cased here, as the two databases fold case differently. Postgres takes no NUL.
fn folded(text: &str) -> String {
    text.to_lowercase().replace('\0', " ")
}

pub fn containing(text: &str) -> String {
    format!("%{}%", folded(text).replace('\\', r"\\").replace('%', r"\%").replace('_', r"\_"))
}
