//! What has changed outside Terraform since its last run, and whether this apply undoes it.

use std::collections::HashMap;

use serde::Serialize;
use serde_json::Value;
use utoipa::ToSchema;

use super::plan::Plan;
use super::records::{self, Record};
use super::spec::Specs;
use super::{ReviewedPool, changes};
use crate::base::{Pointer, expr};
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
    let entries: HashMap<_, _> = plan.changes.iter().map(|entry| (&entry.head.address, entry)).collect();
    let one = |(mut record, planned_records): (Record, &[Record])| {
        // The configuration may make a value sensitive that the state does not yet mark.
        for planned in planned_records.iter().filter(|planned| planned.address == record.address) {
            mark(&mut record.change.before_sensitive, &planned.change.before_sensitive);
            mark(&mut record.change.after_sensitive, &planned.change.after_sensitive);
        }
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
        let is_real = |change: &Change| {
            change.effect != Effect::None
                && !(change.unsure && change.from.is_null() && !expr::holds_marker(&change.to))
        };
        let changes: Vec<_> = found.into_iter().filter(is_real).map(value).collect();
        let is_made_again = deleted && impact.is_some_and(|impact| impact.action == Action::Create);
        let undone = is_made_again || changes.iter().any(|change| change.undone);
        (deleted || !changes.is_empty()).then_some(Drift { address: record.address, deleted, undone, changes })
    };
    let of_entry = |entry: &super::plan::Entry| {
        let planned = entries.get(&entry.head.address).map(|planned| records::of(planned, plan)).unwrap_or_default();
        records::of(entry, plan).into_iter().filter_map(|record| one((record, &planned))).collect::<Vec<_>>()
    };
    plan.drift.iter().flat_map(of_entry).collect()
}

fn mark(marks: &mut Value, more: &Value) {
    match (marks, more) {
        (Value::Bool(true), _) | (_, Value::Bool(false) | Value::Null) => {}
        (Value::Object(marks), Value::Object(more)) => {
            more.iter().for_each(|(key, more)| mark(marks.entry(key).or_insert(Value::Null), more))
        }
        (Value::Array(marks), Value::Array(more)) => {
            marks.resize(marks.len().max(more.len()), Value::Null);
            marks.iter_mut().zip(more).for_each(|(marks, more)| mark(marks, more));
        }
        (marks, more) => *marks = more.clone(),
    }
}
