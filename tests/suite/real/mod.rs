//! Poolsmith against real OpenTofu, Terraform and providers. `scripts/tools.sh` installs them.

mod catch_rate;
mod differential;
mod plans;
mod renders;
mod shapes;
mod specs;
mod state;
mod text;

use std::sync::Arc;

use poolsmith::catalog::kinds;
use poolsmith::engine::render::Options;
use poolsmith::engine::{check, render};
use poolsmith::model::{Layout, Settings, Stack};
use proptest::strategy::{Strategy, ValueTree};
use proptest::test_runner::{Config, RngSeed, TestRunner};
use serde_json::{Map, Value, json};

use crate::support::pools::{self, EKS};
use crate::support::terraform::{Folder, Tool};

const GKE: &str = "google_container_node_pool";
const GKE_ON_AZURE: &str = "google_container_azure_node_pool";
const AKS: &str = "azurerm_kubernetes_cluster_node_pool";

/// The kinds whose provider can be installed.
const KINDS: [&str; 4] = [EKS, GKE, GKE_ON_AZURE, AKS];

/// An initialised folder that requires the providers of these kinds.
fn folder_for(tool: Tool, kinds: &[&str]) -> Folder {
    let providers = kinds.iter().map(|kind| kinds::find(kind).unwrap().provider);
    let required: Map<_, _> = providers
        .map(|provider| (provider.name.into(), json!({"source": provider.source, "version": provider.constraint})))
        .collect();
    let folder = Folder::new(tool);
    folder.write("versions.tf.json", json!({"terraform": {"required_providers": required}})).init();
    folder
}

/// A file that holds only this pool, under this name.
fn fragment(name: &str, pool: &Value) -> String {
    let mut pool = pools::read(pool);
    pool.name = name.into();
    let options = Options { layout: Some(Layout::Fragment), ..Options::default() };
    render::render(&Stack::standalone([pool], Settings::default()), options).unwrap()
}

/// A stack that must be free of errors.
fn valid_stack(settings: Value, members: &[Value]) -> Stack {
    let read = |pool: &Value| {
        let checked = check::check_pool(pool.clone().into(), check::Naming::Required);
        let pool = checked.into_valid().unwrap_or_else(|report| panic!("{pool}: {report:#?}"));
        (pool.name.clone(), Arc::new(pool))
    };
    let settings = check::check_settings(settings.into()).into_valid().unwrap();
    let mut stack = Stack { settings, pools: members.iter().map(read).collect(), ..Stack::default() };
    stack.note_providers();
    let across = check::check_stack(&stack);
    assert!(across.settings.is_valid() && across.pools.values().all(|report| report.is_valid()), "{across:#?}");
    stack
}

/// Draws values from strategies. Shrinking is of no use here, as a run of Terraform judges many values at once.
struct Random(TestRunner);

impl Random {
    fn seeded() -> Self {
        let seed = std::env::var("POOLSMITH_TEST_SEED").map_or(1, |seed| seed.parse().expect("a whole number"));
        Self(TestRunner::new(Config { rng_seed: RngSeed::Fixed(seed), ..Config::default() }))
    }

    fn draw<S: Strategy>(&mut self, strategy: S) -> S::Value {
        strategy.new_tree(&mut self.0).unwrap().current()
    }
}
