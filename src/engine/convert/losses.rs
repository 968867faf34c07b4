//! Finds what a conversion lost, by walking the source for all that no writer carried.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use crate::base::{Pointer, quoted};
use crate::model::convert::DROPPED;
use crate::model::{Kind, Pool, Report, is_zero};

/// `refused` has the target's reason for each thing that it would not take.
pub fn report(
    source: &Pool,
    to: &Kind,
    carried: &BTreeSet<Pointer>,
    refused: &BTreeMap<Pointer, String>,
    report: &mut Report,
) {
    let mut opened = BTreeSet::from(["/spec", "/terraform", "/terraform/lifecycle"].map(Pointer::new));
    for pointer in carried.iter().chain(refused.keys()) {
        let mut above = pointer.parent();
        while above != Pointer::ROOT && opened.insert(above.clone()) {
            above = above.parent();
        }
    }
    let mut walk = Walk { to, carried, refused, opened, report };
    let Ok(Value::Object(fields)) = serde_json::to_value(source) else { return };
    for (name, value) in fields.iter().filter(|(name, value)| *name != "kind" && !is_zero(value)) {
        walk.visit(value, Pointer::ROOT.key(name), name);
    }
}

struct Walk<'a> {
    to: &'a Kind,
    carried: &'a BTreeSet<Pointer>,
    refused: &'a BTreeMap<Pointer, String>,
    /// The places whose parts are reported one by one. Any other is lost whole.
    opened: BTreeSet<Pointer>,
    report: &'a mut Report,
}

impl Walk<'_> {
    fn visit(&mut self, value: &Value, at: Pointer, name: &str) {
        match value {
            _ if self.carried.contains(&at) => {}
            Value::Object(entries) if self.opened.contains(&at) => {
                entries.iter().for_each(|(key, inner)| self.visit(inner, at.key(key), key));
            }
            Value::Array(items) if self.opened.contains(&at) => {
                for (index, item) in items.iter().enumerate() {
                    self.visit(item, at.index(index), &format!("{name}[{index}]"));
                }
            }
            _ => {
                let why = self.refused.get(&at).map(|why| format!(" {why}")).unwrap_or_default();
                let message = format!("{} is not carried over to the {}.{why}", quoted(name), self.to.title());
                self.report.add(&DROPPED, &at, message);
            }
        }
    }
}
