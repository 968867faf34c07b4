pub mod machines;

use crate::model::{Cloud, Provider};

pub static PROVIDER: Provider = Provider {
    name: "aws",
    cloud: Cloud::Aws,
    source: "hashicorp/aws",
    constraint: "~> 6.46",
    majors: 6..7,
    settings: include_str!("settings.yaml"),
    required_blocks: &[],
    beta: None,
    rules: &[],
};
