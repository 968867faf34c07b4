//! Rules that need a stack's past: a pool that comes back must be neither destroyed nor made twice.

use std::collections::BTreeMap;

use super::History;
use crate::base::Pointer;
use crate::engine::{Impact, KIND, Running, compare_stacks};
use crate::model::{Catalog, Check, Example, Layout, Level, Pool, Report, Rule, Stack};

pub fn check(history: &History, pool: &mut Pool, report: &mut Report) {
    let stored = history.stored.stack();
    let import_id = Pointer::new("/terraform/import_id");
    let forgotten = history.applied.and_then(|applied| applied.running.stack.released.get(&pool.name));

    // Until a release is applied, its removed block is all that keeps the old pool from being destroyed.
    let namesake = stored.pools.get(&pool.name).or(stored.released.get(&pool.name).filter(|_| forgotten.is_none()));
    if let Some(namesake) = namesake.filter(|namesake| namesake.kind != pool.kind) {
        let message =
            format!("{} is a {}, and a pool's kind cannot change. Use another name.", pool.name, namesake.kind.name);
        report.add(&KIND, &Pointer::new("/kind"), message);
        return;
    }

    if let Some(applied) = history.applied {
        check_forgotten(&applied.running, pool, report);
    } else if pool.terraform.import_id.is_none() && stored.released.contains_key(&pool.name) {
        let message =
            "This pool was released, and CI has reported nothing. If the release was applied, add an import_id.";
        report.add(&RELEASED, &import_id, message).only_warn();
    }
    if imports_destroyed(history, pool) && !report.waives(&DESTROYED) {
        pool.terraform.import_id = None;
        report.add(
            &DESTROYED,
            &import_id,
            "The pool with this ID has been destroyed, so import_id was dropped and a new one will be made.",
        );
    }
}

/// An `import_id` that a pool had.
pub struct PastImport {
    pub pool: String,
    pub id: serde_json::Value,
    pub revisions: std::ops::Range<i64>,
}

/// Only a pool that Terraform did adopt was destroyed with its deletion.
fn imports_destroyed(history: &History, pool: &Pool) -> bool {
    let mut same = history
        .past_imports
        .iter()
        .filter(|past| past.pool == pool.name && Some(&past.id) == pool.terraform.import_id.as_ref());
    same.any(|past| history.reported.range(past.revisions.clone()).next().is_some())
}

fn check_forgotten(applied: &Running, pool: &Pool, report: &mut Report) {
    let is_forgotten = applied.stack.released.get(&pool.name).is_some_and(|forgotten| forgotten.kind == pool.kind);
    if is_forgotten && pool.terraform.import_id.is_none() && applied.predecessor(pool).is_none() {
        let message = "Terraform has forgotten this pool, which still runs. Add its import_id to adopt it again.";
        report.add(&RELEASED, &Pointer::new("/terraform/import_id"), message);
    }
}

/// What applying `target` would do.
///
/// A pool can come back while its release is being applied. No write could know then that it needs an import.
pub fn pending_impact(applied: &Running, target: &Stack, catalog: &Catalog) -> BTreeMap<String, Impact> {
    let mut impacts = compare_stacks(applied, target, catalog);
    for pool in applied.stack.released.keys().filter_map(|name| target.pools.get(name)) {
        let mut report = Report::waiving(&pool.waive);
        check_forgotten(applied, pool, &mut report);
        if let Some(impact) = impacts.get_mut(&pool.name) {
            impact.findings.extend(report.into_findings());
        }
    }
    impacts
}

pub const RELEASED: Rule = Rule {
    id: "released-needs-import",
    level: Level::Error,
    reason: "Once a release is applied the pool runs outside Terraform's state, so without an import Terraform would make a second one.",
    remedy: "Add terraform.import_id. If the pool no longer runs, waive this rule.",
    source: "Terraform language: removed and import blocks",
    example: Example::History(r#"[{"put": {}}, {"release": "general"}, "apply", {"put": {}}]"#),
    check: Check::Inline,
};

pub const DESTROYED: Rule = Rule {
    id: "destroyed-import-dropped",
    level: Level::Warning,
    reason: "Terraform fails a plan that imports a pool that no longer exists.",
    remedy: "Nothing, unless a pool with that ID runs again. Then waive this rule.",
    source: "Terraform language: import blocks",
    example: Example::History(
        r#"[{"put": {"terraform": {"import_id": "a:b"}}}, "apply", {"delete": "general"}, "apply",
            {"put": {"terraform": {"import_id": "a:b"}}}]"#,
    ),
    check: Check::Inline,
};

pub const ALIAS_IN_USE: Rule = Rule {
    id: "alias-in-use",
    level: Level::Unwaivable,
    reason: "Terraform needs a pool's provider configuration to destroy or forget it.",
    remedy: "Apply the stack and report it, then remove the alias.",
    source: "Terraform language: provider configuration",
    example: Example::History(
        r#"[{"settings": {"providers": {"aws": {"aliases": {"west": {}}}}}}, {"put": {"terraform": {"provider": "aws.west"}}},
            "apply", {"delete": "general"}, {"settings": {}}]"#,
    ),
    check: Check::Inline,
};

pub fn check_aliases(history: &History, next: &Stack, report: &mut Report) {
    let Some(applied) = history.applied.filter(|_| next.settings.layout != Layout::Fragment) else { return };
    for leaving in applied.running.stack.pools.values().filter(|pool| !next.pools.contains_key(&pool.name)) {
        if let (provider, alias @ Some(name)) = leaving.provider()
            && history.stored.stack().settings.config(provider, alias).is_some()
            && next.settings.config(provider, alias).is_none()
        {
            let pointer = Pointer::new("/providers").key(provider.name).key("aliases").key(name);
            report.add(
                &ALIAS_IN_USE,
                &pointer,
                format!("The pool {} is still in Terraform's state, and needs this alias.", leaving.name),
            );
        }
    }
}
