//! How large one pool may be, and that its share of each total is known. `totals` adds the shares up.

use super::{Breaches, each_view, guardrail};
use crate::base::{Pointer, quoted};
use crate::model::{Context, Fact, Pool, Reporter, Rule, State};

pub const MAX_POOL_NODES: Rule = guardrail(
    "guardrail-max-pool-nodes",
    "The stack's admins have bounded the nodes of one pool, with all its zones and copies.",
    "Lower the pool's maximum, and write it as a plain number.",
    r#"{"settings": {"guardrails": {"max_pool_nodes": 4}},
        "pools": [{}]}"#,
    max_pool_nodes,
);

fn max_pool_nodes(context: &Context, report: &mut Reporter) {
    let Some(limit) = context.settings().guardrails.max_pool_nodes else { return };
    each_view(context, report, |view, breaches| {
        let Some(nodes) = nodes(context.pool, breaches, "bounds the nodes of a pool").filter(|nodes| *nodes > limit)
        else {
            return;
        };
        let (peak, copies) = (view.facts.size.peak(), context.pool.copies().filter(|copies| *copies > 1));
        let copies = copies.map(|copies| format!(" in its {copies} copies")).unwrap_or_default();
        let caveat = peak.caveat.as_ref().map(|caveat| format!(" {caveat}")).unwrap_or_default();
        breaches
            .add(&peak.at, format!("The pool can have {nodes} nodes{copies}, and this stack allows {limit}.{caveat}"));
    });
}

pub const MAX_NODES: Rule = guardrail(
    "guardrail-max-nodes",
    "The stack's admins have bounded the nodes of all its pools together.",
    "Shrink this pool or another, and write each maximum as a plain number.",
    r#"{"settings": {"guardrails": {"max_nodes": 50}},
        "pools": [{"terraform": {"count": {"$expr": "var.n"}}}]}"#,
    max_nodes,
);

fn max_nodes(context: &Context, report: &mut Reporter) {
    if context.settings().guardrails.max_nodes.is_some() {
        each_view(context, report, |_, breaches| _ = nodes(context.pool, breaches, "bounds its nodes"));
    }
}

pub const MAX_VCPUS: Rule = guardrail(
    "guardrail-max-vcpus",
    "The stack's admins have bounded the vCPUs of all its pools together.",
    "Use fewer or smaller machines, of a type whose vCPUs are known.",
    r#"{"settings": {"guardrails": {"max_vcpus": 50}},
        "pools": [{"spec": {"instance_types": ["m99.large"]}}]}"#,
    max_vcpus,
);

fn max_vcpus(context: &Context, report: &mut Reporter) {
    const BOUND: &str = "bounds its vCPUs";
    let Some(_) = context.settings().guardrails.max_vcpus else { return };
    each_view(context, report, |view, breaches| {
        if nodes(context.pool, breaches, BOUND).is_none() || view.summary.max_vcpus.is_some() {
            return;
        }
        let lookup = context.pool.kind.hooks.capacity.machines.lookup;
        match view.facts.machines.iter().find(|name| name.known().is_none_or(|name| lookup(name).vcpus.is_none())) {
            Some(name) => {
                let caveat = name.known().map(|name| format!("The vCPUs of {} are not known.", quoted(name)));
                breaches.unknown(&Fact { caveat: caveat.or_else(|| name.caveat.clone()), ..name.clone() }, BOUND);
            }
            None => breaches.unknown(&view.facts.size.peak().clone().noting("They are too many to count."), BOUND),
        }
    });
}

/// The most nodes that the pool can have. If that is unknown, it is a breach.
fn nodes(pool: &Pool, breaches: &mut Breaches, bound: &str) -> Option<u64> {
    let (nodes, peak) = (breaches.view.summary.max_nodes, breaches.view.facts.size.peak().clone());
    let field = if pool.terraform.count.is_some() { "count" } else { "for_each" };
    let cause = match pool.copies() {
        _ if nodes.is_some() => return nodes,
        None => {
            let caveat = Some(format!("Write {field} out, or build it from locals."));
            Fact { state: State::Unknown, at: Pointer::new("/terraform").key(field), caveat }
        }
        Some(_) if peak.known().is_some() => peak.noting("The number is too large to count."),
        Some(_) => peak,
    };
    breaches.unknown(&cause, bound);
    None
}
