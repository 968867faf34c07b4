mod capacity;
mod image;
mod instances;
mod metadata;
mod scaling;
mod setup;
mod template;
mod versions;

use crate::catalog::clouds::aws;
use crate::model::{Hooks, Kind};

const HOOKS: Hooks = Hooks {
    rules: &[
        setup::RULES,
        scaling::RULES,
        instances::RULES,
        image::RULES,
        versions::RULES,
        template::RULES,
        metadata::RULES,
    ],
    effect: image::effect,
    capacity: capacity::CAPACITY,
};

pub static KIND: Kind = crate::kind!("aws_eks_node_group", &aws::PROVIDER, HOOKS);
