//! Pure functions over the model: no clock, no file, no network.

pub mod capacity;
pub mod check;
pub mod convert;
pub mod impact;
pub mod read;
pub mod render;
pub mod write;

use crate::model::Rule;

pub fn rules() -> impl Iterator<Item = &'static Rule> {
    let others = [impact::RULES, write::RULES, crate::model::convert::RULES];
    read::RULES.iter().chain(check::RULES).copied().chain(others).flatten().copied()
}
