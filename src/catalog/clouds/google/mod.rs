pub mod deletion;
pub mod machines;
pub mod names;

use super::{Cloud, Provider};

pub static PROVIDER: Provider = Provider {
    name: "google",
    cloud: Cloud::Google,
    source: "hashicorp/google",
    constraint: "~> 7.33",
    settings: include_str!("settings.yaml"),
    required_blocks: &[],
    rules: &[],
};

pub static BETA_PROVIDER: Provider = Provider { name: "google-beta", source: "hashicorp/google-beta", ..PROVIDER };
