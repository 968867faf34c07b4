//! The kinds, the clouds, and what Kubernetes decides.

pub mod clouds;
pub mod kinds;
pub mod kubernetes;
mod prelude;
