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
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(if *self == Self::Arm { "Arm" } else { "x86" })
    }
}

impl Machine {
    /// The most of each resource that any of the machines has, and the architecture if they share one.
    pub fn largest(machines: impl Iterator<Item = Self>) -> Self {
        let larger = |one: Self, other: Self| Self {
            architecture: one.architecture.filter(|_| one.architecture == other.architecture),
            vcpus: one.vcpus.zip(other.vcpus).map(|(one, other)| one.max(other)),
            memory_gib: one.memory_gib.zip(other.memory_gib).map(|(one, other)| one.max(other)),
            gpus: one.gpus.zip(other.gpus).map(|(one, other)| one.max(other)),
        };
        machines.reduce(larger).unwrap_or_default()
    }
}
