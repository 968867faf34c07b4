//! Tells root modules from those that are only called.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use super::loader::{Loader, local_source};
use super::{Files, normalised};
use crate::base::hcl;
use crate::model::Catalog;

/// Those of the folders that no other calls. Of some that call each other in a ring, the first.
pub fn roots(folders: &[PathBuf], files: &dyn Files, catalog: &'static Catalog) -> Vec<PathBuf> {
    let callees = |folder: &PathBuf| {
        let config = Loader::new(folder, files, catalog).root(files.module(folder).ok()?).ok()?;
        Some(
            config
                .calls
                .values()
                .filter_map(|call| Some(normalised(&folder.join(local_source(call)?))))
                .collect::<Vec<_>>(),
        )
    };
    let calls: BTreeMap<PathBuf, Vec<PathBuf>> = hcl::with_deep_stack(|| {
        folders.iter().map(|folder| (normalised(folder), callees(folder).unwrap_or_default())).collect()
    });
    let called: BTreeSet<&PathBuf> = calls.values().flatten().collect();
    let (uncalled, others): (Vec<_>, Vec<_>) = calls.keys().partition(|folder| !called.contains(folder));
    let (mut roots, mut reached) = (Vec::new(), BTreeSet::new());
    for folder in uncalled.into_iter().chain(others) {
        roots.extend((!reached.contains(folder)).then(|| folder.clone()));
        let mut waiting = vec![folder];
        while let Some(next) = waiting.pop() {
            waiting.extend(calls.get(next).filter(|_| reached.insert(next)).into_iter().flatten());
        }
    }
    roots
}
