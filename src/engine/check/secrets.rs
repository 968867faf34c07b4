//! Keeps what feeds a secret argument from being stored, or sent anywhere else.

use std::collections::{BTreeMap, BTreeSet};

use crate::base::{Pointer, Reference};
use crate::model::{
    Argument, Check, Context, Example, Finding, Level, Pool, Report, Reporter, Rule, Settings, Siblings, Stack, Use,
};

pub const RULES: &[&Rule] = &[&SECRET_VARIABLE];

const SECRET_VARIABLE: Rule = Rule {
    id: "secret-exposed",
    level: Level::Unwaivable,
    reason: "A default or a local would store the secret, and another argument would send it where others can read it.",
    remedy: "Give the secret a variable of its own, with no default, and read it nowhere else.",
    source: "Poolsmith",
    example: Example::Stack(
        r#"{"settings": {"variables": {"pw": {"default": "…"}}},
            "pools": [{"kind": "tencentcloud_kubernetes_cluster_master_attachment", "spec": {"key_ids": null, "password": {"$expr": "var.pw"}}}]}"#,
    ),
    check: Check::Written(check_pool),
};

/// What the secret arguments of a stack read.
#[derive(Default)]
struct Secrets {
    references: BTreeSet<String>,
    /// Each with a pool that it feeds.
    variables: BTreeMap<String, String>,
    /// The pools that have such an argument.
    holders: BTreeSet<String>,
}

impl Secrets {
    fn of(siblings: &Siblings) -> Self {
        let mut secrets = Self::default();
        for (pool, uses) in siblings.uses() {
            for reference in uses.iter().filter(|usage| usage.feeds_secret).flat_map(Use::references) {
                secrets.references.insert(reference.to_string());
                secrets.variables.extend(reference.variable().map(|name| (name.into(), pool.name.clone())));
                secrets.holders.insert(pool.name.clone());
            }
        }
        secrets
    }

    /// `owner` is the pool that `self` would mean.
    fn are_read_by(&self, reference: &Reference, owner: Option<&Pool>, stack: &Stack) -> bool {
        let own = owner.filter(|_| reference.root == "self").map(|pool| (pool, reference.attributes.as_slice()));
        let reads_holder = own.or_else(|| stack.resolve(reference)).is_some_and(|(pool, attributes)| {
            self.holders.contains(&pool.name) && reaches_secret(pool.kind.spec(), attributes)
        });
        reads_holder
            || reference.variable().is_some_and(|name| self.variables.contains_key(name))
            || self.references.contains(&reference.to_string())
    }

    fn exposure(&self, usage: &Use, owner: Option<&Pool>, stack: &Stack) -> Option<String> {
        let exposed =
            usage.references().find(|read| !self.holders.is_empty() && self.are_read_by(read, owner, stack))?;
        Some(format!("{exposed} holds a secret, so it cannot feed an argument that is not secret."))
    }
}

/// An index such as `["worker_config"]` hides a name, so one that the block lacks may lie beneath it.
fn reaches_secret(block: &Argument, attributes: &[String]) -> bool {
    let holds_secret = block.sensitive || block.descendants().iter().any(|argument| argument.sensitive);
    let next = attributes.split_first().and_then(|(name, rest)| Some((block.arguments.get(name)?, rest)));
    holds_secret && next.is_none_or(|(argument, rest)| reaches_secret(argument, rest))
}

fn stored_default(settings: &Settings, variable: &str, pool: &str) -> Option<String> {
    settings.variables.get(variable)?.default.as_ref()?;
    Some(format!("var.{variable} feeds a secret of the pool {pool}, so it can have no default."))
}

fn stored_local(settings: &Settings, local: &str, pool: &str) -> Option<String> {
    let message =
        || format!("local.{local} feeds a secret of the pool {pool}, so the stack cannot hold it. Use a variable.");
    settings.locals.contains_key(local).then(message)
}

fn check_pool(&Context { pool, uses, siblings, .. }: &Context, report: &mut Reporter) {
    for usage in uses {
        let fault = match usage.feeds_secret {
            true => usage.references().find_map(|read| {
                let settings = &siblings.stack.settings;
                let of_local = read.local().and_then(|name| stored_local(settings, name, &pool.name));
                of_local.or_else(|| stored_default(settings, read.variable()?, &pool.name))
            }),
            false => siblings.index(Secrets::of).exposure(usage, Some(pool), siblings.stack),
        };
        fault.into_iter().for_each(|message| _ = report.at(&usage.pointer, message));
    }
}

pub fn check_settings(siblings: &Siblings, report: &mut Report) {
    let (settings, uses) = (&siblings.stack.settings, siblings.stack.settings.uses(siblings.catalog));
    if uses.is_empty() && settings.variables.is_empty() {
        return;
    }
    let secrets = siblings.index(Secrets::of);
    let defaults = secrets.variables.iter().filter_map(|(name, pool)| {
        Some((Pointer::new("/variables").key(name).key("default"), stored_default(settings, name, pool)?))
    });
    let exposures =
        uses.iter().filter_map(|usage| Some((usage.pointer.clone(), secrets.exposure(usage, None, siblings.stack)?)));
    report.extend(defaults.chain(exposures).map(|(at, message)| Finding::new(&SECRET_VARIABLE, &at, message)));
}
