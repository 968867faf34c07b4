//! One reading of a pool that holds for every cloud, and what is built on it: summaries, guardrails and conversion.
//!
//! Each kind reads itself, and writes itself, in the `neutral.rs` of its folder. Nothing here knows a kind.

mod fact;
mod facts;
pub mod guardrails;
pub mod summary;

use serde_json::Value;

pub use self::fact::{Fact, State};
pub use self::facts::{Entries, PoolFacts, Size, Taint, TaintEffect};
pub use self::guardrails::Guardrails;
pub use self::summary::{Ceiling, Summary, Uncounted};
use crate::engine::convert::Writer;
use crate::model::{Machine, Pool, Rule, SpecValue};

pub fn rules() -> impl Iterator<Item = &'static Rule> {
    guardrails::RULES.iter().chain(super::convert::RULES).copied()
}

/// What a kind provides.
pub struct Capacity {
    pub read: fn(&SpecValue<'_>) -> PoolFacts,
    /// Only for a kind that pools convert to and from.
    pub write: Option<fn(&PoolFacts, &mut Writer<'_>)>,
    pub machines: Machines,
    /// Labels and taints under these domains mean something only to this kind's cloud.
    pub domains: &'static [&'static str],
}

impl Capacity {
    /// Nothing can be told, so guardrails refuse the kind.
    pub const NONE: Self = Self { read: PoolFacts::unknown, write: None, machines: Machines::NONE, domains: &[] };
}

/// The machine types of a kind.
pub struct Machines {
    pub lookup: fn(&str) -> Machine,
    /// Those to suggest, in order of preference.
    pub catalog: fn() -> Vec<(String, Machine)>,
    /// The kind supports no others.
    pub is_complete: bool,
}

impl Machines {
    pub const NONE: Self = Self::open(|_| Machine::default(), Vec::new);

    pub const fn open(lookup: fn(&str) -> Machine, catalog: fn() -> Vec<(String, Machine)>) -> Self {
        Self { lookup, catalog, is_complete: false }
    }
}

/// The pool as it is written.
pub fn read(pool: &Pool) -> PoolFacts {
    read_running(pool, None)
}

/// The pool as it runs, where `live` is the spec that it has with the values that it keeps from earlier versions.
pub fn read_running(pool: &Pool, live: Option<&Value>) -> PoolFacts {
    let mut facts = (pool.kind.hooks.capacity.read)(&SpecValue::root(live.unwrap_or(&pool.spec), pool.kind.spec()));
    // Once a pool runs, its autoscaler has replaced the count that it started with.
    facts.size.most_at_start.take_if(|_| live.is_some());
    facts
}
