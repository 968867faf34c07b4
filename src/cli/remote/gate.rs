//! Holds a real plan to what was allowed in its stack. The plan itself is sent nowhere.

use std::collections::{BTreeMap, BTreeSet};

use clap::Args;
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::Value;

use super::Target;
use super::client::{Client, Connection, Request, unless};
use super::summary::{Impacts, PoolImpact};
use crate::CATALOG;
use crate::base::{Address, Pointer, Step};
use crate::engine::impact::{NOT_ALLOWED, lowers_size};
use crate::engine::{Action, Impact};
use crate::model::{Change, Finding, Layout};
use crate::terraform::review::{Review, ReviewedPool};

#[derive(Args)]
#[command(next_help_heading = "For a stored stack")]
pub struct Gate {
    /// Exit with 1 if the plan destroys a pool that nobody allowed in this stack, or shrinks one that no edit asked to shrink
    #[arg(short, long, value_name = "NAME")]
    stack: Option<String>,
    /// The revision that was planned, as pull printed it [default: the newest]
    #[arg(long, value_name = "N")]
    revision: Option<u64>,
    /// Let these pools through, by name or by address
    #[arg(long, value_name = "POOL,...", value_delimiter = ',')]
    allow_destroy: Vec<String>,
    #[command(flatten)]
    connection: Connection,
}

impl Gate {
    pub fn lets_through(&self, pool: &ReviewedPool) -> bool {
        self.allow_destroy.iter().any(|name| *name == pool.name || *name == pool.address)
    }

    /// Adds an error for each pool that the plan must not touch like that. Without a stack it does nothing.
    pub fn check(&self, review: &mut Review) -> anyhow::Result<()> {
        if self.stack.is_none() && self.revision.is_none() {
            return Ok(());
        }
        let client = Target { stack: self.stack.clone(), connection: self.connection.clone() }.open(None)?;
        let Impacts { pools: stored, to, layout, .. } =
            client.json(&Request::get("/impact").query("to", self.revision))?;
        apply_waivers(&client, to.unwrap_or_default(), review)?;
        let stored: BTreeMap<_, _> = stored.iter().filter_map(|pool| Some((pool.address.as_ref()?, pool))).collect();
        let mut modules = BTreeMap::<_, BTreeSet<_>>::new();
        review
            .pools
            .iter()
            .map(place_of)
            .for_each(|(module, address)| _ = modules.entry(address).or_default().insert(module));
        let mut errors = Vec::new();
        for pool in review.pools.iter_mut().filter(|pool| !self.lets_through(pool)) {
            let (module, address) = place_of(pool);
            // A file that is not a root module may be in any module, so long as no other has a pool of that name.
            let is_ours = module.is_empty() || (layout != Some(Layout::Root) && modules[&address].len() == 1);
            let changes_layout = |stored: &&PoolImpact| {
                stored.impact.changes.iter().any(|change| change.pointer.is_within("/settings/layout"))
            };
            if let Some(fault) =
                fault(pool, stored.get(&address).copied().filter(|stored| is_ours || changes_layout(stored)))
            {
                let message = format!("{fault} To go ahead, add --allow-destroy={}.", pool.name);
                let error = Finding {
                    address: Some(pool.address.clone()),
                    ..Finding::new(&NOT_ALLOWED, &Pointer::ROOT, message)
                };
                pool.impact.findings.insert(0, error.clone());
                errors.push(error);
            }
        }
        review.findings.splice(0..0, errors);
        review.valid = !review.findings.iter().any(Finding::is_error);
        Ok(())
    }
}

/// A rule that a stored pool waives is waived in its plan too.
fn apply_waivers(client: &Client, revision: i64, review: &mut Review) -> anyhow::Result<()> {
    let (mut of_pools, mut of_addresses) = (BTreeMap::<String, Vec<String>>::new(), BTreeMap::new());
    for pool in review.pools.iter_mut().filter(|pool| pool.impact.findings.iter().any(Finding::is_error)) {
        if !of_pools.contains_key(&pool.name) {
            let stored = unless(
                404,
                client.json::<Value>(&Request::get(&format!(
                    "/pools/{}/revisions/{revision}",
                    utf8_percent_encode(&pool.name, NON_ALPHANUMERIC)
                ))),
            )?;
            let waive = stored.and_then(|mut stored| serde_json::from_value(stored["waive"].take()).ok());
            of_pools.insert(pool.name.clone(), waive.unwrap_or_default());
        }
        pool.impact.findings.iter_mut().for_each(|finding| _ = finding.waive(&of_pools[&pool.name]));
        of_addresses.insert(Some(pool.address.clone()), of_pools[&pool.name].clone());
    }
    for finding in &mut review.findings {
        finding.waive(of_addresses.get(&finding.address).map_or(&[], Vec::as_slice));
    }
    Ok(())
}

/// The module and the resource, both without keys.
fn place_of(pool: &ReviewedPool) -> (String, String) {
    let address = Address::parse(&pool.address);
    let names = address.as_ref().map(Address::names).unwrap_or_default();
    let (module, resource) = names.split_at(names.len().saturating_sub(2));
    (module.join("."), resource.join("."))
}

/// Whether what was allowed is what the plan does: consent to drop one copy is none to replace another.
fn covers(stored: &Impact, planned: &ReviewedPool) -> bool {
    let is_of_copies = |change: &Change| ["/terraform/count", "/terraform/for_each"].contains(&change.pointer.as_str());
    let key = Address::parse(&planned.address).and_then(|mut address| address.0.pop());
    let keeps_copy = |change: &Change| match (&key, &change.to) {
        (Some(Step::Index(index)), Value::Number(count)) => count.as_u64() > Some(*index),
        (Some(Step::Key(key)), Value::Array(keys)) => keys.iter().any(|kept| kept == key),
        (Some(Step::Key(key)), Value::Object(entries)) => entries.contains_key(key),
        _ => false,
    };
    let is_deleted = planned.impact.action == Action::Destroy && planned.deposed.is_none();
    let fits = |change: &Change| match is_of_copies(change) {
        true => is_deleted && !keeps_copy(change),
        false => !is_deleted || change.pointer.is_within("/settings/layout"),
    };
    stored.is_deletion() || stored.destructive_changes().any(fits)
}

fn fault(planned: &ReviewedPool, stored: Option<&PoolImpact>) -> Option<&'static str> {
    let kind = CATALOG.kind(planned.kind)?;
    // A change with no earlier value only hands the size back to Terraform, and names no smaller one.
    let asks_to_shrink = |stored: &PoolImpact| {
        lowers_size(
            kind,
            &Vec::from_iter(stored.impact.changes.iter().filter(|change| !change.from.is_null()).cloned()),
        )
    };
    if planned.impact.destructive {
        stored
            .is_none_or(|stored| stored.allowed != Some(true) || !covers(&stored.impact, planned))
            .then_some("The plan destroys this pool, and nobody has allowed that.")
    } else {
        (planned.impact.may_shrink && !stored.is_some_and(asks_to_shrink))
            .then_some("The plan shrinks this pool, and no edit asked for that. If an autoscaler has grown it, set autoscaler_owns_size.")
    }
}
