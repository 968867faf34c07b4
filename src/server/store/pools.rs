//! Reads single pools, their history, and lists of them.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;
use serde_json::Value;
use utoipa::ToSchema;

use super::sql::{Row, Sql, sql};
use super::{Error, Store, Window, to_word};
use crate::catalog::clouds::Cloud;
use crate::engine::capacity;
use crate::engine::capacity::Summary;
use crate::engine::write::PoolAction;
use crate::model::{Pool, SpecValue};

/// The `superseded` of a version that is not.
pub const NEVER: i64 = i64::MAX;

/// A pool as one revision left it.
#[derive(Clone, Debug)]
pub struct PoolVersion {
    pub stack: String,
    pub pool: Pool,
    /// What the running pool has beyond its spec, if every version was applied.
    pub live: Option<Value>,
    pub created_at: String,
    pub entry: RevisionEntry,
}

/// A revision at which a pool changed.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct RevisionEntry {
    pub revision: i64,
    pub action: PoolAction,
    #[schema(format = DateTime)]
    pub updated_at: String,
    /// The name of the token that wrote it.
    pub updated_by: String,
    pub message: Option<String>,
}

#[derive(Clone, Debug, Default)]
pub struct PoolFilter<'a> {
    /// The stacks that the caller may see.
    pub among: Option<&'a [String]>,
    pub stack: Option<&'a str>,
    pub kind: Option<&'a str>,
    pub cloud: Option<Cloud>,
    pub machine_type: Option<&'a str>,
    /// Each word must occur.
    pub words: Option<&'a str>,
}

const VERSIONS: &str = "
    SELECT v.stack, v.pool, v.live, v.created_at, v.revision, v.action, r.created_at AS updated_at, r.author, r.message
    FROM pool_versions v JOIN revisions r ON r.stack = v.stack AND r.revision = v.revision";

fn entry(row: &Row) -> Result<RevisionEntry, Error> {
    let (revision, action, message) = (row.get("revision")?, row.word("action")?, row.get("message")?);
    Ok(RevisionEntry { revision, action, updated_at: row.get("updated_at")?, updated_by: row.get("author")?, message })
}

fn version(row: &Row) -> Result<PoolVersion, Error> {
    let (stack, created_at) = (row.get("stack")?, row.get("created_at")?);
    Ok(PoolVersion { stack, pool: row.json("pool")?, live: row.json("live")?, created_at, entry: entry(row)? })
}

impl Store {
    /// The pool as it stood at a revision, or else now. `None` if it did not exist then.
    pub async fn pool(&self, stack: &str, name: &str, at: Option<i64>) -> Result<Option<PoolVersion>, Error> {
        let query = sql!(VERSIONS).then(
            "WHERE v.stack = ? AND v.name = ? AND v.revision <= ? ORDER BY v.revision DESC LIMIT 1",
            vec![stack.into(), name.into(), at.unwrap_or(NEVER).into()],
        );
        let found = self.readers.fetch(query).first(version).await?;
        Ok(found.filter(|found| found.entry.action.keeps_pool()))
    }

    /// Newest first.
    pub async fn history(&self, stack: &str, name: &str, window: &Window<i64>) -> Result<Vec<RevisionEntry>, Error> {
        let query = sql!(
            "SELECT v.revision, v.action, r.created_at AS updated_at, r.author, r.message
             FROM pool_versions v JOIN revisions r ON r.stack = v.stack AND r.revision = v.revision
             WHERE v.stack = ? AND v.name = ? AND v.revision < ? ORDER BY v.revision DESC LIMIT ?",
            stack,
            name,
            window.after.unwrap_or(NEVER),
            window.limit
        );
        self.readers.fetch(query).all(entry).await
    }

    /// Also says whether pools were left out for their size.
    pub async fn pools(
        &self,
        filter: &PoolFilter<'_>,
        window: &Window<(String, String)>,
    ) -> Result<(Vec<PoolVersion>, bool), Error> {
        let mut query = sql!(VERSIONS)
            .then("JOIN (SELECT stack, name, revision FROM pool_index WHERE 1 = 1", Vec::new())
            .and_among("stack", filter.among)
            .and("stack = ?", filter.stack)
            .and("kind = ?", filter.kind)
            .and("cloud = ?", filter.cloud.as_ref().map(to_word).transpose()?)
            .and(
                r"machine_types LIKE ? ESCAPE '\'",
                filter.machine_type.map(|name| containing(&format!("\n{name}\n"))),
            );
        for word in filter.words.unwrap_or_default().split_whitespace() {
            query = query.and(r"words LIKE ? ESCAPE '\'", Some(containing(word)));
        }
        if let Some((stack, name)) = &window.after {
            query = query.then("AND (stack, name) > (?, ?)", vec![stack.into(), name.into()]);
        }
        let query = query.then(
            "ORDER BY stack, name LIMIT ?) page ON page.stack = v.stack AND page.name = v.name AND page.revision = v.revision
             ORDER BY v.stack, v.name",
            vec![window.limit.into()],
        );
        self.readers.fetch(query).page("pool", version).await
    }

    /// Each `import_id` that was applied for those pools which stand deleted at a revision. What was released lives on.
    pub async fn destroyed_imports(
        &self,
        stack: &str,
        names: &[String],
        at: i64,
    ) -> Result<BTreeMap<String, Vec<Value>>, Error> {
        let query = sql!(
            "SELECT v.pool, v.revision, v.superseded FROM pool_versions gone
             JOIN pool_versions v ON v.stack = gone.stack AND v.name = gone.name AND v.revision < gone.revision
             WHERE gone.stack = ? AND gone.action = 'delete' AND gone.revision <= ? AND gone.superseded > ?
             AND v.action IN ('create', 'update') AND v.pool LIKE '%import_id%'
             AND NOT EXISTS (
                 SELECT 1 FROM pool_versions kept WHERE kept.stack = v.stack AND kept.name = v.name
                 AND kept.action = 'release' AND kept.revision BETWEEN v.revision AND gone.revision)",
            stack,
            at,
            at
        );
        let (mut rows, mut imports) = (self.readers.fetch(query.and_among("gone.name", Some(names))), Vec::new());
        while let Some(row) = rows.next().await? {
            let (pool, held): (Pool, _) = (row.json("pool")?, row.get::<i64>("revision")?..row.get("superseded")?);
            imports.extend(pool.terraform.import_id.map(|id| (pool.name, id, held)));
        }
        drop(rows);
        let applied = if imports.is_empty() { BTreeSet::new() } else { self.ever_applied(stack).await? };
        let mut destroyed = BTreeMap::<String, Vec<Value>>::new();
        for (name, id, _) in imports.into_iter().filter(|(_, _, held)| applied.range(held.clone()).next().is_some()) {
            destroyed.entry(name).or_default().push(id);
        }
        Ok(destroyed)
    }
}

/// Lower-cased here, as the two databases fold case differently. Postgres takes no NUL.
fn folded(text: &str) -> String {
    text.to_lowercase().replace('\0', " ")
}

fn containing(text: &str) -> String {
    format!("%{}%", folded(text).replace('\\', r"\\").replace('%', r"\%").replace('_', r"\_"))
}

/// The statement that lists a pool under what it can be found by.
pub fn index(stack: &str, revision: i64, pool: &Pool, live: Option<&Value>) -> Result<Sql, Error> {
    let spec = pool.spec();
    let facts = capacity::read_running(pool, live);
    let summary = Summary::from_facts(pool, &facts);
    // A type that is written out finds the pool even where another is an expression.
    let machine_types: Vec<&str> = facts.machines.iter().filter_map(|name| Some(name.known()?.as_str())).collect();
    let bound = |figure: Option<u64>| figure.and_then(|figure| i64::try_from(figure).ok());
    let identity =
        pool.kind.schema().identity.iter().flat_map(|identity| identity.cluster.iter().chain([&identity.name]));
    let names = identity.map(|path| spec.get(path)).filter_map(|node| SpecValue::text(&node));
    let words = [stack, &pool.name, pool.kind.name, &pool.description]
        .into_iter()
        .chain(names)
        .chain([&facts.cluster, &facts.name].into_iter().filter_map(|name| Some(name.known()?.as_str())))
        .chain(machine_types.iter().copied());
    Ok(sql!(
        "INSERT INTO pool_index (stack, name, revision, kind, cloud, machine_types, words, nodes, vcpus, memory_mib, gpus)
         VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        stack,
        &pool.name,
        revision,
        pool.kind.name,
        to_word(&summary.cloud)?,
        folded(&format!("\n{}\n", machine_types.join("\n"))),
        folded(&words.collect::<Vec<_>>().join("\n")),
        bound(summary.max_nodes),
        bound(summary.max_vcpus),
        bound(summary.max_memory_mib()),
        bound(summary.max_gpus),
    ))
}
