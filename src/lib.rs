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
