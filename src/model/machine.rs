use std::fmt;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

/// What is known of a machine type, from its name or from a table.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, ToSchema)]
pub struct Machine {
    pub architecture: Option<Architecture>,
    pub vcpus: Option<u32>,
    pub memory_gib: Option<f64>,
    /// Those that come with the type. A share of one GPU counts as one.
    pub gpus: Option<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub enum Architecture {
    #[serde(rename = "x86_64")]
    X86,
    #[serde(rename = "arm64")]
    Arm,
}

impl fmt::Display for Architecture {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(if *self == Self::Arm { "Arm" } else { "x86" })
    }
}
