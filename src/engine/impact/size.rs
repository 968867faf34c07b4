//! What an apply does to the number of nodes, and to the values that a pool only kept.

use std::collections::BTreeSet;

use serde_json::Value;

use super::pool::{Comparison, differences};
use super::{Action, Impact, live_spec};
use crate::base::{Pointer, counted, shown};
use crate::engine::read_running;
use crate::model::{Change, Check, Effect, Example, Finding, Kind, Level, Pool, Rule};

pub const SET_BACK: Rule = Rule {
    id: "size-set-back",
    level: Level::Warning,
    reason: "Terraform sets the node count at each apply, and ends the nodes that an autoscaler has added since the last.",
    remedy: "Set autoscaler_owns_size if anything but Terraform resizes the pool.",
    source: "Measured with OpenTofu 1.11 and the AWS provider 6.46",
    example: Example::Edit(
        r#"{"autoscaler_owns_size": false}"#,
        r#"{"autoscaler_owns_size": false, "spec": {"labels": {"tier": "web"}}}"#,
    ),
    check: Check::Inline,
};

/// Such a finding holds for most edits of a pool that can scale, so only the impact has it.
pub fn is_about_size(finding: &Finding) -> bool {
    finding.rule == SET_BACK.id
}

/// Whether the changes set the node count to a lower one.
pub fn lowers_size(kind: &Kind, changes: &[Change]) -> bool {
    let count = kind.live_size_path().map(|path| format!("/spec/{}", path.replace('.', "/")));
    let may_lower = |change: &Change| change.from.as_f64().zip(change.to.as_f64()).is_none_or(|(from, to)| to < from);
    let counts = changes.iter().filter(|change| Some(change.pointer.as_str()) == count.as_deref());
    counts.filter(|change| change.effect != Effect::None && !change.to.is_null()).any(may_lower)
}

/// The count that each apply sets, if the pool could have grown past it.
fn count_set_back(pool: &Pool) -> Option<String> {
    let (count, size) = (pool.live_size().filter(|count| !count.is_absent())?, read_running(pool, None).size);
    let start = size.start.as_ref().and_then(|start| start.known());
    let is_at_most = size.is_fixed() || start.is_some_and(|start| size.max.known().is_some_and(|max| start >= max));
    (!pool.ignores_live_size() && !is_at_most).then(|| count.written().map(shown)).flatten()
}

impl Comparison<'_> {
    /// Terraform takes the size back from the autoscaler.
    pub fn size_change(&self) -> Option<Change> {
        let (old, new) = (self.before.pool, self.after.pool);
        let count = count_set_back(new).filter(|_| old.ignores_live_size())?;
        let change = Change::new(new.live_size()?.pointer().clone(), None, new.live_size()?.written(), Effect::Update);
        Some(change.unsure(format!("The autoscaler no longer owns the size, so the apply sets it back to {count}.")))
    }

    /// Adds what the spec does not show.
    pub fn tell_of_size(&self, impact: &mut Impact) {
        let pool = self.after.pool;
        if impact.action == Action::Replace {
            return self.tell_of_new_pool(impact);
        }
        if impact.changes.iter().all(|change| matches!(change.effect, Effect::None | Effect::Create | Effect::Destroy))
        {
            return;
        }
        let [old, new] = [Some(self.before.live), None].map(|live| read_running(pool, live).size.max);
        impact.may_shrink =
            lowers_size(pool.kind, &impact.changes) || old.known().zip(new.known()).is_some_and(|(old, new)| new < old);
        if let Some((count, place)) = count_set_back(pool).zip(pool.live_size()) {
            let message = format!(
                "The apply sets {} to {count}. If an autoscaler has grown the pool past that, nodes are ended.",
                place.name()
            );
            let mut finding = Finding::new(&SET_BACK, place.pointer(), message);
            finding.fix(Pool::hand_size_to_autoscaler());
            impact.findings.push(finding);
            impact.may_shrink = true;
        }
    }

    fn tell_of_new_pool(&self, impact: &mut Impact) {
        let pool = self.after.pool;
        let kept = live_spec(self.before.live, pool, &Impact::default());
        // These happen only if the replacement does.
        let (unsure, mut news) = (impact.destructive_changes().all(|change| change.unsure), Vec::new());
        for lost in kept.iter().flat_map(|kept| differences(pool.kind, kept, &pool.spec, &|_| None)) {
            let fallback = default_at(pool.kind, &lost.pointer).filter(|_| lost.to.is_null());
            if lost.from.is_null() || fallback == Some(&lost.from) {
                continue;
            }
            let note = match (&lost.to, fallback) {
                (Value::Null, Some(default)) => {
                    format!("The new pool does not keep this, and gets the default, {default}.")
                }
                (Value::Null, None) => "The new pool does not keep this, and gets the cloud's default.".into(),
                _ => "The old pool ignored this, and the new one gets it.".into(),
            };
            news.push(Change { effect: Effect::Update, unsure, ..lost }.noting(note));
        }
        let places: BTreeSet<_> = news.iter().map(|change| change.pointer.clone()).collect();
        impact.changes.retain(|change| change.effect != Effect::None || !places.contains(&change.pointer));
        impact.changes.extend(news);
        // Otherwise Terraform has held the old pool to the count in its spec.
        let old = self.before.pool;
        if !old.ignores_live_size() && old.live_size().is_some_and(|count| !count.is_absent()) {
            return;
        }
        let size = read_running(pool, None).size;
        let (start, at) = (size.count().known(), &size.count().at);
        let written =
            at.beneath("/spec").and_then(|at| pool.spec.pointer(at.as_str())).filter(|count| count.is_number());
        let nodes = match (start, written) {
            _ if size.is_fixed() || start.zip(size.max.known()).is_some_and(|(start, max)| start >= max) => return,
            (Some(start), _) => counted(*start as usize, "node"),
            (None, Some(count)) => format!("{count} in each zone"),
            (None, None) => return,
        };
        let note = format!("The new pool starts with {nodes}, however far the old one had scaled.");
        match impact.changes.iter_mut().find(|change| change.pointer == *at) {
            Some(change) => change.note = Some(note),
            None => impact
                .changes
                .push(Change { unsure, ..Change::new(at.clone(), None, written, Effect::Update) }.noting(note)),
        }
    }
}

fn default_at<'k>(kind: &'k Kind, at: &Pointer) -> Option<&'k Value> {
    let names: Vec<_> = at.tokens().skip(1).filter(|token| token.parse::<usize>().is_err()).collect();
    let argument = kind.spec().find(&names.join("."))?;
    argument.default.as_ref().or(argument.implied.as_ref())
}
