//! One difference between two versions of a pool.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use utoipa::ToSchema;

use crate::base::Pointer;
use crate::model::{Effect, SpecValue};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Change {
    /// A place in the pool or, if it starts with `/settings`, in the stack's settings.
    pub pointer: Pointer,
    /// Null for a value that is not set.
    pub from: Value,
    pub to: Value,
    pub effect: Effect,
    /// A value is unknown until Terraform plans, so the plan may turn out milder.
    pub unsure: bool,
    /// Why, where the two values do not show it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
}

impl Change {
    pub fn new(pointer: Pointer, from: Option<&Value>, to: Option<&Value>, effect: Effect) -> Self {
        let [from, to] = [from, to].map(|value| value.cloned().unwrap_or_default());
        Self { pointer, from, to, effect, unsure: false, note: None }
    }

    pub fn noting(self, note: impl Into<String>) -> Self {
        Self { note: Some(note.into()), ..self }
    }

    pub fn unsure(self, note: impl Into<String>) -> Self {
        Self { unsure: true, ..self.noting(note) }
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
