//! What a stored pool is found by in lists and searches.

use serde_json::Value;

use super::{Summary, read_running};
use crate::model::{Fact, Pool};

#[derive(Debug, serde::Serialize)]
pub struct Listing {
    pub summary: Summary,
    /// A type that is written out finds the pool even where another is an expression.
    pub machine_types: Vec<String>,
    pub words: Vec<String>,
}

impl Listing {
    /// Goes up with each change to what a pool's listing comes to. The server then rebuilds the stored ones.
    pub const VERSION: i64 = 1;

    pub fn of(stack: &str, pool: &Pool, live: Option<&Value>) -> Self {
        let (spec, facts) = (pool.spec(), read_running(pool, live));
        let machine_types: Vec<String> = facts.machines.iter().filter_map(Fact::known).cloned().collect();
        let identity =
            pool.kind.schema().identity.iter().flat_map(|identity| identity.cluster.iter().chain([&identity.name]));
        let words = [stack, &pool.name, pool.kind.name, &pool.description]
            .into_iter()
            .chain(identity.filter_map(|path| spec.get(path).text()))
            .chain(
                [&facts.cluster, &facts.name]
                    .into_iter()
                    .filter_map(Fact::known)
                    .chain(&machine_types)
                    .map(String::as_str),
            );
        Self { words: words.map(Into::into).collect(), summary: Summary::from_facts(pool, &facts), machine_types }
    }
}
