//! The change set that takes a whole stack back to an earlier revision.

use std::collections::{BTreeMap, BTreeSet};

use indexmap::IndexSet;

use super::{ChangeSet, PoolChange, StackChange};
use crate::base::Document;
use crate::model::{Pool, Stack};

pub fn rollback(current: &Stack, earlier: &Stack) -> ChangeSet {
    let taken: BTreeSet<String> =
        earlier.pools.values().chain(earlier.released.values()).map(|pool| pool.address()).collect();
    let renamed: Vec<_> = current.pools.values().filter(|pool| !earlier.pools.contains_key(&pool.name)).collect();
    let history = |pool: &Pool| Vec::from_iter(pool.terraform.moved_from.iter().cloned().chain([pool.address()]));
    let by_address: BTreeMap<_, _> =
        renamed.iter().flat_map(|pool| history(pool).into_iter().map(move |address| (address, *pool))).collect();
    let put = |pool: &Pool| {
        // The state may have the pool at any address that it has had since.
        let later = current
            .pools
            .get(&pool.name)
            .or_else(|| history(pool).iter().find_map(|address| by_address.get(address).copied()));
        let addresses = later.into_iter().flat_map(|later| history(later));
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
