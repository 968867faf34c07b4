//! The guardrails on a whole stack. A total that is over its bound, as after that was tightened, only must not rise.

use std::collections::BTreeMap;

use serde_json::Value;

use super::StackContext;
use super::guardrails::{MAX_NODES, MAX_VCPUS};
use crate::base::Pointer;
use crate::engine::{Submission, Summary, read_running, views};
use crate::model::{Finding, Pool, Report, Stack};

type Figure = fn(&Summary) -> Option<u64>;

/// Gives, by pool, the findings for those that raise a total past its bound.
pub fn check(stack: &Stack, context: &StackContext, settings: &mut Report) -> BTreeMap<String, Vec<Finding>> {
    let (guardrails, mut over) = (&stack.settings.guardrails, BTreeMap::<_, Vec<_>>::new());
    let totals: [(_, _, _, _, Figure); 2] = [
        (&MAX_NODES, "max_nodes", "nodes", guardrails.max_nodes, |pool| pool.max_nodes),
        (&MAX_VCPUS, "max_vcpus", "vCPUs", guardrails.max_vcpus, |pool| pool.max_vcpus),
    ];
    for (rule, setting, unit, limit, figure) in totals {
        let Some(limit) = limit else { continue };
        let share = |pool: &Pool, kept: &[Value]| {
            views(pool, kept).iter().filter_map(|view| figure(&view.summary)).max().unwrap_or(0)
        };
        let shares: BTreeMap<_, _> =
            stack.pools.iter().map(|(name, pool)| (name, share(pool, context.kept(pool)))).collect();
        let sum: u64 = shares.values().sum();
        if sum <= limit {
            continue;
        }
        let before: BTreeMap<_, _> =
            context.replaced.iter().map(|(pool, kept)| (&pool.name, share(pool, kept))).collect();
        let submitted = context.submission.into_iter().flat_map(Submission::named_pools);
        let after: BTreeMap<_, _> = submitted.filter_map(|pool| shares.get_key_value(&pool.name)).collect();
        if after.values().copied().sum::<u64>() <= before.values().sum() {
            let message = format!(
                "The stack can have {sum} {unit}, which is over {limit}. Until it is back in bounds, no write may add any."
            );
            settings.add(rule, &Pointer::new("/guardrails").key(setting), message);
            continue;
        }
        for (&name, share) in
            after.into_iter().filter(|(name, share)| **share > before.get(*name).copied().unwrap_or(0))
        {
            let message = format!("With this pool's {share} the stack could have {sum} {unit}, and it allows {limit}.");
            let at = &read_running(&stack.pools[name], None).size.peak().at.clone();
            over.entry(name.clone()).or_default().push(Finding::new(rule, at, message));
        }
    }
    over
}
