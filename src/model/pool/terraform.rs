use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use utoipa::ToSchema;

use crate::base::EXPR;

/// Terraform's own arguments for a pool.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(default)]
pub struct Terraform {
    /// An alias such as `aws.west`, or `google-beta`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub provider: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub depends_on: Vec<String>,
    #[serde(skip_serializing_if = "Lifecycle::is_empty")]
    pub lifecycle: Lifecycle,
    /// A whole number or an expression.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub count: Option<Value>,
    /// A map, a list of texts, or an expression.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub for_each: Option<Value>,
    /// Renders an `import` block. Text or an expression or, with `count` or `for_each`, a map of those by key.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub import_id: Option<Value>,
    /// Earlier addresses, oldest first. Renders a chain of `moved` blocks.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub moved_from: Vec<String>,
}

impl Terraform {
    /// How many resources `count` or `for_each` make of it, if that is known.
    pub fn copies(&self) -> Option<u64> {
        match (&self.count, &self.for_each) {
            (Some(count), _) => count.as_u64(),
            (None, Some(_)) => self.keys().map(|keys| keys.len() as u64),
            (None, None) => Some(1),
        }
    }

    /// Each ID to import, with the key of its copy.
    pub fn imports(&self) -> Vec<(Option<&str>, &Value)> {
        match &self.import_id {
            Some(Value::Object(ids)) if !ids.contains_key(EXPR) => {
                ids.iter().map(|(key, id)| (Some(&**key), id)).collect()
            }
            other => other.iter().map(|id| (None, id)).collect(),
        }
    }

    /// The keys of `for_each`, if they are all written out.
    pub fn keys(&self) -> Option<BTreeSet<&str>> {
        match self.for_each.as_ref()? {
            Value::Array(keys) => keys.iter().map(Value::as_str).collect(),
            Value::Object(entries) if !entries.contains_key(EXPR) => Some(entries.keys().map(String::as_str).collect()),
            _ => None,
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(default)]
pub struct Lifecycle {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub create_before_destroy: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub prevent_destroy: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ignore_changes: Option<IgnoreChanges>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub replace_triggered_by: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub precondition: Vec<Condition>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub postcondition: Vec<Condition>,
}

impl Lifecycle {
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    pub fn conditions(&self) -> [(&'static str, &[Condition]); 2] {
        [("precondition", &self.precondition), ("postcondition", &self.postcondition)]
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(untagged)]
pub enum IgnoreChanges {
    Listed(Vec<String>),
    All(AllArguments),
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum AllArguments {
    All,
}

impl IgnoreChanges {
    pub const ALL: Self = Self::All(AllArguments::All);
}

impl Default for IgnoreChanges {
    fn default() -> Self {
        Self::Listed(Vec::new())
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(default)]
pub struct Condition {
    pub condition: Value,
    pub error_message: Value,
}
