//! What Terraform will plan for an edit, worked out from two specs and the kind's description.

mod diff;
mod live;
mod pool;
mod stack;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use utoipa::ToSchema;

pub use self::live::live_spec;
pub use self::stack::{Running, compare_pools, compare_stacks};
use crate::base::Pointer;
use crate::model::{Effect, Finding, Pool, Rule, SpecValue};

pub const RULES: &[&Rule] = &[&pool::PREVENT_DESTROY, &pool::NAME_IN_USE, &stack::ADOPTION];

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Impact {
    pub action: Action,
    /// An update that drains and rebuilds nodes.
    pub nodes_cycled: bool,
    /// A running pool is deleted, whether or not another takes its place.
    pub destructive: bool,
    pub changes: Vec<Change>,
    /// What the rules on the edit itself have to say.
    pub findings: Vec<Finding>,
}

/// What Terraform will plan.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Action {
    #[default]
    None,
    Create,
    Update,
    Replace,
    Destroy,
    Forget,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Change {
    /// A place in the pool or, if it starts with `/settings`, in the stack's settings.
    pub pointer: Pointer,
    /// Null for a value that is not set.
    pub from: Value,
    pub to: Value,
    pub effect: Effect,
    /// A value cannot be told from the specs, so the plan may turn out milder.
    pub unsure: bool,
    /// Why, where the two values do not show it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
}

impl Change {
    fn new(pointer: Pointer, from: Option<&Value>, to: Option<&Value>, effect: Effect) -> Self {
        let [from, to] = [from, to].map(|value| value.cloned().unwrap_or_default());
        Self { pointer, from, to, effect, unsure: false, note: None }
    }

    fn noting(self, note: impl Into<String>) -> Self {
        Self { note: Some(note.into()), ..self }
    }

    fn unsure(self, note: impl Into<String>) -> Self {
        Self { unsure: true, ..self.noting(note) }
    }
}

impl Impact {
    fn of(action: Action) -> Self {
        Self { action, destructive: action == Action::Destroy, ..Self::default() }
    }

    fn from_changes(changes: Vec<Change>) -> Self {
        let worst = worst(&changes);
        let action = match worst {
            Effect::None => Action::None,
            Effect::Create => Action::Create,
            Effect::Update | Effect::Cycle | Effect::Rebuild => Action::Update,
            Effect::Destroy => Action::Destroy,
            Effect::Replace => Action::Replace,
        };
        let nodes_cycled = matches!(worst, Effect::Cycle | Effect::Rebuild);
        Self { action, nodes_cycled, destructive: worst >= Effect::Rebuild, changes, findings: Vec::new() }
    }

    /// The whole pool goes, as against some of its copies.
    pub fn is_deletion(&self) -> bool {
        self.action == Action::Destroy && self.changes.is_empty()
    }

    pub fn destructive_changes(&self) -> impl Iterator<Item = &Change> {
        self.changes.iter().filter(|change| change.effect >= Effect::Rebuild)
    }

    pub fn is_nothing(&self) -> bool {
        *self == Self::default()
    }
}

fn worst(changes: &[Change]) -> Effect {
    changes.iter().map(|change| change.effect).max().unwrap_or_default()
}

/// An edit to a running pool, as a `Check::Edit` rule sees it.
pub struct Edit<'a> {
    /// The spec that the pool is believed to have, with the computed values that it has kept.
    pub before: SpecValue<'a>,
    /// The new spec. For a pool that is being destroyed, the same as `before`.
    pub after: SpecValue<'a>,
    /// The pool that `after` is from.
    pub pool: &'a Pool,
    /// The worst of all the changes; never `None`.
    pub effect: Effect,
    pub changes: &'a [Change],
}

impl Edit<'_> {
    /// The change that Terraform will plan at or beneath a dotted path.
    pub fn change(&self, path: &str) -> Option<&Change> {
        let place = self.after.get(path);
        self.changes
            .iter()
            .find(|change| change.effect != Effect::None && change.pointer.is_within(place.pointer().as_str()))
    }

    /// The pool stays, and Terraform updates it.
    pub fn is_update(&self) -> bool {
        matches!(self.effect, Effect::Update | Effect::Cycle | Effect::Rebuild)
    }

    /// Terraform destroys the pool, perhaps to replace it.
    pub fn destroys(&self) -> bool {
        self.effect >= Effect::Destroy
    }
}

/// A change to one argument, or a block that comes or goes, as a kind's `effect` hook sees it.
pub struct ArgumentEdit<'a> {
    /// The argument's dotted path.
    pub path: &'a str,
    pub from: SpecValue<'a>,
    pub to: SpecValue<'a>,
    /// The whole specs.
    pub before: &'a SpecValue<'a>,
    pub after: &'a SpecValue<'a>,
}
