//! What the kinds of one cloud share: the Terraform provider, machine knowledge and common rules.

pub mod aws;
pub mod azure;
pub mod google;
pub mod tencent;

use crate::model::Provider;

pub static PROVIDERS: &[&Provider] =
    &[&aws::PROVIDER, &azure::PROVIDER, &google::PROVIDER, &google::BETA_PROVIDER, &tencent::PROVIDER];
