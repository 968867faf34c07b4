//! The node pools of GKE, on Google Cloud and on Azure.

#[rustfmt::skip]
mod edits;
mod machines;
#[rustfmt::skip]
mod specs;

use super::table::Example;

const AZURE_KIND: &str = "google_container_azure_node_pool";
const GKE: Example = Example::of("google_container_node_pool").within("node_config");
const ON_AZURE: Example = Example::of(AZURE_KIND).within("config").ignoring("gke-azure-ending");
