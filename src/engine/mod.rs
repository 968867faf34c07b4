//! Pure functions over the model: no clock, no file, no network.

pub mod capacity;
pub mod check;
pub mod convert;
pub mod impact;
pub mod render;
pub mod write;
