//! `pool_claims`, by which two stacks that manage one pool are found.

use super::sql::{Row, Sql, sql};
use super::{Error, Store, to_json};
use crate::engine::{Claim, Rival};

/// In one query, and the rows that it may give. Many stacks can use one name, each in its own account.
const CLAIMS_AT_ONCE: usize = 200;
const MOST_ROWS: i64 = 20_000;

pub fn insert(stack: &str, name: &str, claim: &Claim, is_released: bool) -> Result<Sql, Error> {
    Ok(sql!(
        "INSERT INTO pool_claims (stack, name, claim, place, account, adopts, released) VALUES (?, ?, ?, ?, ?, ?, ?)",
        stack,
        name,
        &claim.name,
        to_json(&claim.place)?,
        claim.account.as_ref().map(to_json).transpose()?,
        i64::from(claim.adopts),
        i64::from(is_released),
    ))
}

fn claim(row: &Row) -> Result<Claim, Error> {
    let (name, adopts) = (row.get("claim")?, row.get::<i64>("adopts")? != 0);
    Ok(Claim { name, place: row.json("place")?, account: row.json("account")?, adopts })
}

impl Store {
    /// Those of stored pools, each with its pool.
    pub async fn claims(&self, stack: &str, pools: &[String]) -> Result<Vec<(String, Claim)>, Error> {
        let query = sql!("SELECT * FROM pool_claims WHERE stack = ?", stack).and_among("name", Some(pools));
        self.readers.fetch(query).all(|row| Ok((row.get("name")?, claim(row)?))).await
    }

    /// For each pool, another that makes one of its claims. None is marked as visible.
    pub async fn rivals(&self, stack: &str, mut claims: Vec<(String, Claim)>) -> Result<Vec<Rival>, Error> {
        claims.retain(|(_, claim)| claim.is_telling());
        let mut rivals = Vec::new();
        for claims in claims.chunks(CLAIMS_AT_ONCE) {
            let names: Vec<String> = claims.iter().map(|(_, claim)| claim.name.clone()).collect();
            let query = sql!("SELECT * FROM pool_claims WHERE 1 = 1").and_among("claim", Some(&names));
            let mut rows = self.readers.fetch(query.then("LIMIT ?", vec![MOST_ROWS.into()]));
            while let Some(row) = rows.next().await? {
                let (theirs, holder, pool) = (claim(&row)?, row.get::<String>("stack")?, row.get::<String>("name")?);
                let is_released = row.get::<i64>("released")? != 0;
                // Within a stack only an adoption matters, of a pool that is released or about to be.
                let counts = |(ours, claim): &&(String, Claim)| {
                    holder != stack || (claim.adopts && (is_released || *ours != pool))
                };
                for (ours, claim) in claims.iter().filter(counts).filter(|(_, claim)| claim.clashes_with(&theirs)) {
                    let (ours, claim, is_released) = (ours.clone(), claim.clone(), is_released || holder == stack);
                    rivals.push(Rival {
                        ours,
                        claim,
                        stack: holder.clone(),
                        pool: pool.clone(),
                        is_released,
                        is_visible: false,
                    });
                }
            }
        }
        rivals.sort_by(|one, other| {
            (&one.ours, one.is_released, &one.stack).cmp(&(&other.ours, other.is_released, &other.stack))
        });
        rivals.dedup_by(|one, other| one.ours == other.ours);
        Ok(rivals)
    }
}
