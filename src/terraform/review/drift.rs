//! What has changed outside Terraform since its last run, and whether this apply undoes it.

use std::collections::HashMap;

use serde::Serialize;
use serde_json::Value;
use utoipa::ToSchema;

use super::plan::Plan;
use super::records::{self, Record};
use super::spec::Specs;
use super::{ReviewedPool, changes};
use crate::base::Pointer;
use crate::engine::Action;
use crate::engine::impact::differences;
use crate::model::{Change, Effect};

#[derive(Debug, Serialize, ToSchema)]
pub struct Drift {
    pub address: String,
    /// The pool is gone.
    pub deleted: bool,
    /// The apply makes the pool again, or changes one of these values again.
    pub undone: bool,
    pub changes: Vec<DriftedValue>,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct DriftedValue {
    pub pointer: Pointer,
    /// As Terraform last saw it.
    pub from: Value,
    /// As it is now.
    pub to: Value,
    pub undone: bool,
}

pub fn of(plan: &Plan, pools: &[ReviewedPool]) -> Vec<Drift> {
    let planned: HashMap<&str, _> =
        pools.iter().filter(|pool| pool.deposed.is_none()).map(|pool| (&*pool.address, &pool.impact)).collect();
    let one = |record: Record| {
        let (Specs { before, after, .. }, impact) = (Specs::of(&record), planned.get(&*record.address));
        let deleted = record.change.is("delete");
        let value = |change: Change| {
            let overlaps =
                |at: &Pointer| at.is_within(change.pointer.as_str()) || change.pointer.is_within(at.as_str());
            let undone = impact.is_some_and(|impact| impact.changes.iter().any(|planned| overlaps(&planned.pointer)));
            let Change { pointer, from, to, .. } = changes::masked(change);
            DriftedValue { pointer, from, to, undone }
        };
        let found = if before.is_object() && after.is_object() {
            differences(record.kind, &before, &after, &|_| None)
        } else {
            Vec::new()
        };
        // A refresh also fills in what the cloud chose, and what a newer provider has.
        let is_real = |change: &Change| change.effect != Effect::None && !(change.unsure && change.from.is_null());
        let changes: Vec<_> = found.into_iter().filter(is_real).map(value).collect();
        let is_made_again = deleted && impact.is_some_and(|impact| impact.action == Action::Create);
        let undone = is_made_again || changes.iter().any(|change| change.undone);
        (deleted || !changes.is_empty()).then_some(Drift { address: record.address, deleted, undone, changes })
    };
    plan.drift.iter().flat_map(|entry| records::of(entry, plan)).filter_map(one).collect()
}
