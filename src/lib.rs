//! The inside of the `poolsmith` program.
//!
//! This library is internal. It exists so that the tests can call it, and any part of it may change in any release.
//! The public surface is the routes, the command line, the environment variables and the stored data.

pub mod base;
pub mod catalog;
pub mod cli;
pub mod engine;
pub mod model;
pub mod server;
pub mod terraform;

use std::sync::LazyLock;

/// All that is compiled in. The server and the command line hand it to the layers beneath them.
pub static CATALOG: LazyLock<model::Catalog> = LazyLock::new(|| {
    let general = engine::rules().chain(terraform::RULES.into_iter().flatten().copied()).collect();
    model::Catalog::new(catalog::kinds::ALL, catalog::clouds::PROVIDERS, catalog::kubernetes::RULES, general)
});
