//! The change set that takes a whole stack back to an earlier revision.

use std::collections::BTreeSet;

use indexmap::IndexSet;

use super::{ChangeSet, PoolChange, StackChange};
use crate::base::Document;
use crate::model::{Pool, Stack};

pub fn rollback(current: &Stack, earlier: &Stack) -> ChangeSet {
    let taken: BTreeSet<String> =
        earlier.pools.values().chain(earlier.released.values()).map(|pool| pool.address()).collect();
    let renamed: Vec<_> = current.pools.values().filter(|pool| !earlier.pools.contains_key(&pool.name)).collect();
    let put = |pool: &Pool| {
        let moved = |from: &Pool, to: &Pool| to.terraform.moved_from.contains(&from.address());
        let is_same = |other: &&&std::sync::Arc<Pool>| {
            moved(pool, other)
                || moved(other, pool)
                || other.terraform.moved_from.iter().any(|source| pool.terraform.moved_from.contains(source))
        };
        // The state may have the pool at any address that it has had since.
        let later = current.pools.get(&pool.name).or_else(|| renamed.iter().find(is_same).copied());
        let addresses =
            later.into_iter().flat_map(|later| later.terraform.moved_from.iter().cloned().chain([later.address()]));
        let mut pool = pool.clone();
        let sources: IndexSet<_> =
            pool.terraform.moved_from.drain(..).chain(addresses.filter(|address| !taken.contains(address))).collect();
        pool.terraform.moved_from = Vec::from_iter(sources);
        PoolChange::Put(None, pool.to_document().into())
    };
    let remove = |pool: &&std::sync::Arc<Pool>| match earlier.released.contains_key(&pool.name) {
        true => PoolChange::Release(pool.name.clone()),
        false => PoolChange::Delete(pool.name.clone()),
    };
    let settings = || Document::from(serde_json::to_value(&earlier.settings).unwrap_or_default());
    ChangeSet {
        pools: earlier.pools.values().map(|pool| put(pool)).chain(renamed.iter().map(remove)).collect(),
        stack: (current.settings != earlier.settings).then(|| StackChange::Put(settings().into())),
        ..ChangeSet::default()
    }
}
