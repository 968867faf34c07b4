//! A pool in the terms that every cloud has, for summaries, guardrails and conversion.
//!
//! Each kind reads and writes these in the `capacity.rs` of its folder.

mod fact;
mod facts;

pub use self::fact::{Fact, State};
pub use self::facts::{Entries, PoolFacts, Size, Taint, TaintEffect};
use crate::model::{Machine, SpecValue, Writer};

/// What a kind provides.
pub struct Capacity {
    pub read: fn(&SpecValue) -> PoolFacts,
    /// Only for a kind that pools convert to and from.
    pub write: Option<fn(&PoolFacts, &mut Writer)>,
    pub machines: Machines,
    /// Labels and taints under these domains mean something only to this kind's cloud.
    pub domains: &'static [&'static str],
}

impl Capacity {
    /// Nothing is known, so guardrails refuse the kind.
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
