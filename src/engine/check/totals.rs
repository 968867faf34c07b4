//! The guardrails on a whole stack. A total that is over its bound, as after that was tightened, only must not rise.

use std::collections::BTreeMap;

use serde_json::Value;

use super::copies::kept_by;
use super::guardrails::{MAX_NODES, MAX_POOL_NODES, MAX_VCPUS};
use super::{Resolutions, StackContext};
use crate::base::Pointer;
use crate::engine::{Resolved, StackValues, Submission, Summary, read_running, views};
use crate::model::{Finding, Pool, Report, Siblings, Stack};

type Figure = fn(&Summary) -> Option<u64>;

/// Gives, by pool, the findings for those that raise a total past its bound.
pub fn check(
    stack: &Stack,
    resolutions: &Resolutions,
    siblings: &Siblings,
    context: &StackContext,
    settings: &mut Report,
) -> BTreeMap<String, Vec<Finding>> {
    let (guardrails, mut over) = (&stack.settings.guardrails, BTreeMap::<_, Vec<_>>::new());
    let peak = |name: &String| read_running(&stack.pools[name], None).size.peak().at.clone();
    let totals: [(_, _, _, _, Figure); 2] = [
        (&MAX_NODES, "max_nodes", "nodes", guardrails.max_nodes, |pool| pool.max_nodes),
        (&MAX_VCPUS, "max_vcpus", "vCPUs", guardrails.max_vcpus, |pool| pool.max_vcpus),
    ];
    for (rule, setting, unit, limit, figure) in totals {
        let Some(limit) = limit else { continue };
        let own = |(name, pool)| (name, share(pool, context.kept(pool), resolutions.get(name), siblings, figure));
        let shares: BTreeMap<&String, _> = stack.pools.iter().map(|(name, pool)| (name, &**pool)).map(own).collect();
        let sum: u64 = shares.values().sum();
        if sum <= limit {
            continue;
        }
        let earlier = StackValues::new(context.earlier.unwrap_or(stack));
        let was = |pool, kept| share(pool, kept, earlier.resolve(pool, kept).as_ref(), siblings, figure);
        let before: BTreeMap<_, _> =
            context.replaced.iter().map(|(pool, kept)| (&pool.name, was(pool, kept))).collect();
        let submitted = context.submission.into_iter().flat_map(Submission::named_pools).map(|pool| &pool.name);
        let of_terraform = context.terraform.into_iter().flat_map(Resolutions::keys);
        let changed = submitted.chain(of_terraform).chain(before.keys().copied());
        let after: BTreeMap<_, _> = changed.filter_map(|name| shares.get_key_value(name)).collect();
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
            over.entry(name.clone()).or_default().push(Finding::new(rule, &peak(name), message));
        }
    }
    // The rule itself sees one copy at a time.
    let repeated = resolutions.iter().filter(|(_, resolved)| resolved.certain.all.len() > 1);
    for ((name, resolved), limit) in repeated.filter_map(|one| Some((one, guardrails.max_pool_nodes?))) {
        let nodes = share(&stack.pools[name], &[], Some(resolved), siblings, |pool| pool.max_nodes);
        if nodes > limit {
            let copies = resolved.certain.all.len();
            let message =
                format!("The pool can have {nodes} nodes in its {copies} copies, and this stack allows {limit}.");
            over.entry(name.clone()).or_default().push(Finding::new(&MAX_POOL_NODES, &peak(name), message));
        }
    }
    over
}

/// The most that a pool, with all its copies, may add to a total.
fn share(pool: &Pool, kept: &[Value], resolved: Option<&Resolved>, siblings: &Siblings, figure: Figure) -> u64 {
    let most = |pool: &Pool, kept: &[Value]| {
        views(pool, kept).iter().filter_map(|view| figure(&view.summary)).max().unwrap_or(0)
    };
    let of_copies =
        |resolved: &Resolved| resolved.certain.all.iter().map(|copy| most(&copy.pool, &kept_by(copy, siblings))).sum();
    resolved.map_or_else(|| most(pool, kept), of_copies)
}
