//! What has been fetched, adopted and allowed.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use super::sql::sql;
use super::{Error, Store};
use crate::engine::{Mark, PoolAction};
use crate::model::Pool;

/// A pool that may be running although no whole revision with it was fetched.
pub struct RunningPool {
    pub name: String,
    pub revision: i64,
    pub settings_revision: i64,
    pub is_adopted: bool,
    /// With its live values. `None` if the pool has not changed since.
    pub version: Option<(Pool, Option<Value>)>,
}

impl Store {
    pub async fn is_fetched(&self, stack: &str, pool: Option<&str>, revision: i64) -> Result<bool, Error> {
        let query = sql!(
            "SELECT revision FROM marks WHERE stack = ? AND kind = 'fetched' AND pool IN ('', ?) AND revision = ?",
            stack,
            pool.unwrap_or_default(),
            revision
        );
        Ok(self.readers.fetch(query).next().await?.is_some())
    }

    /// Newest first.
    pub async fn fetched(&self, stack: &str, after: i64, most: i64) -> Result<Vec<i64>, Error> {
        let query = sql!(
            "SELECT revision FROM marks WHERE stack = ? AND kind = 'fetched' AND pool = '' AND revision > ?
             ORDER BY revision DESC LIMIT ?",
            stack,
            after,
            most
        );
        self.readers.fetch(query).all(|row| row.get("revision")).await
    }

    /// The last revision that was fetched before each of the newest destructive changes up to `until`.
    pub async fn fetched_before_changes(
        &self,
        stack: &str,
        pools: Option<&[String]>,
        [after, until]: [i64; 2],
        most: i64,
    ) -> Result<Vec<i64>, Error> {
        let query = sql!(
            "SELECT (SELECT max(f.revision) FROM marks f WHERE f.stack = ? AND f.kind = 'fetched' AND f.pool = ''
                     AND f.revision < changes.revision) AS fetched
             FROM (SELECT DISTINCT revision FROM marks
                   WHERE stack = ? AND kind IN ('allowed', 'lapsed') AND revision > ? AND revision <= ?",
            stack,
            stack,
            after,
            until
        );
        let query = query.and_among("pool", pools).then("ORDER BY revision DESC LIMIT ?) changes", vec![most.into()]);
        let found = self.readers.fetch(query).all(|row| row.get::<Option<i64>>("fetched")).await?;
        Ok(found.into_iter().flatten().filter(|revision| *revision > after).collect())
    }

    /// For each pool that was adopted or fetched by itself, the first and the last time, oldest first.
    pub async fn running_pools(&self, stack: &str, [after, newest]: [i64; 2]) -> Result<Vec<RunningPool>, Error> {
        let query = sql!(
            "WITH spans AS (
                 SELECT pool, kind, min(revision) AS oldest, max(revision) AS newest FROM marks
                 WHERE stack = ? AND kind IN ('adopted', 'fetched') AND pool > '' AND revision > ? AND revision <= ?
                 GROUP BY kind, pool),
             ends AS (SELECT pool, kind, oldest AS revision FROM spans UNION SELECT pool, kind, newest FROM spans)
             SELECT v.name, v.action, e.kind, e.revision, r.settings_revision, v.live,
                 CASE WHEN v.superseded <= ? THEN v.pool END AS pool
             FROM ends e JOIN revisions r ON r.stack = ? AND r.revision = e.revision
             JOIN pool_versions v ON v.stack = r.stack AND v.name = e.pool AND v.revision = (
                 SELECT max(revision) FROM pool_versions WHERE stack = r.stack AND name = e.pool AND revision <= e.revision)
             ORDER BY e.revision, v.name",
            stack,
            after,
            newest,
            newest,
            stack
        );
        let (mut rows, mut pools) = (self.readers.fetch(query), Vec::new());
        while let Some(row) = rows.next().await? {
            let has_changed = row.get::<Option<&str>>("pool")?.is_some();
            let pool = RunningPool {
                name: row.get("name")?,
                revision: row.get("revision")?,
                settings_revision: row.get("settings_revision")?,
                is_adopted: row.word::<Mark>("kind")? == Mark::Adopted,
                version: if has_changed { Some((row.pool()?, row.json("live")?)) } else { None },
            };
            pools.extend(row.word::<PoolAction>("action")?.keeps_pool().then_some(pool));
        }
        Ok(pools)
    }

    /// By pool, the revision of its newest consent in a span, or 0 if that has lapsed.
    pub async fn consents(&self, stack: &str, span: [i64; 2]) -> Result<BTreeMap<String, i64>, Error> {
        self.standing(stack, ["allowed", "lapsed"], span, None).await
    }

    pub async fn finished_imports(
        &self,
        stack: &str,
        revision: i64,
        pool: Option<&str>,
    ) -> Result<BTreeSet<String>, Error> {
        let standing = self.standing(stack, ["import_finished", "import_due"], [0, revision], pool).await?;
        Ok(standing.into_iter().filter(|(_, revision)| *revision > 0).map(|(name, _)| name).collect())
    }

    /// By pool, the newest revision with the mark `set`, or 0 if a mark `unset` is newer still.
    async fn standing(
        &self,
        stack: &str,
        [set, unset]: [&str; 2],
        [after, until]: [i64; 2],
        pool: Option<&str>,
    ) -> Result<BTreeMap<String, i64>, Error> {
        let query = sql!(
            "SELECT pool, max(revision) AS newest, max(CASE WHEN kind = ? THEN revision END) AS newest_set FROM marks
             WHERE stack = ? AND kind IN (?, ?) AND revision > ? AND revision <= ?",
            set,
            stack,
            set,
            unset,
            after,
            until
        );
        let one = |row: &super::sql::Row| {
            let (newest, set) = (row.get::<i64>("newest")?, row.get::<Option<i64>>("newest_set")?);
            Ok((row.get("pool")?, set.filter(|set| *set == newest).unwrap_or(0)))
        };
        Ok(self.readers.fetch(query.and("pool = ?", pool).text("GROUP BY pool")).all(one).await?.into_iter().collect())
    }

    /// Whether a released pool was stored again in this span.
    pub async fn has_returning_pool(&self, stack: &str, [after, until]: [i64; 2]) -> Result<bool, Error> {
        let query = sql!(
            "SELECT name FROM pool_versions WHERE stack = ? AND superseded > ? AND superseded <= ? AND action = 'release' LIMIT 1",
            stack,
            after,
            until
        );
        Ok(self.readers.fetch(query).next().await?.is_some())
    }
}
