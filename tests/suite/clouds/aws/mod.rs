//! The node group of EKS.

#[rustfmt::skip]
mod edits;
mod machines;
#[rustfmt::skip]
mod specs;

use super::table::Example;
use crate::support::pools;

const EKS: Example = Example::of(pools::EKS)
    .with_words(&[("$TEMPLATE", "disk_size: null, launch_template.name: nodes, launch_template.version: '1'")]);
