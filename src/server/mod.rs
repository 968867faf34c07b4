//! The service: who may do what, the database, and HTTP.

pub mod auth;
pub mod http;
pub mod service;
pub mod store;
