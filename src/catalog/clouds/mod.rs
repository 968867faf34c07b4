//! What the kinds of one cloud share: the Terraform provider, machine knowledge and common rules.

pub mod aws;
pub mod azure;
pub mod google;
pub mod tencent;

use serde_json::{Value, json};

use crate::model::{Provider, Taint};

pub static PROVIDERS: &[&Provider] =
    &[&aws::PROVIDER, &azure::PROVIDER, &google::PROVIDER, &google::BETA_PROVIDER, &tencent::PROVIDER];

/// A taint block as EKS and GKE write it, with an effect like `NO_SCHEDULE`.
pub(crate) fn taint_in_capitals(taint: &Taint) -> Value {
    json!({"key": taint.key, "value": taint.value, "effect": taint.effect.in_capitals()})
}
