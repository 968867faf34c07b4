//! A running pool can have values that its spec does not show. Guardrails must hold for those too.

use serde_json::Value;

use crate::base::Pointer;
use crate::engine::capacity::{PoolFacts, Summary, read_running};
use crate::engine::impact::{Impact, live_spec};
use crate::model::{Argument, Nesting, Pool};

const KEPT: &str = "The running pool keeps this from an earlier version, as the argument is left out or is under \
                    ignore_changes. Write it out, and do not ignore it.";
const ADOPTED: &str = "An adopted pool keeps what it has wherever an argument is left out or is under ignore_changes.";

/// Each way in which a pool may turn out. The first is as it is written, which is how Terraform would create it.
pub struct Views<'a> {
    pub(super) pool: &'a Pool,
    pub(super) all: Vec<View>,
}

pub(super) struct View {
    pub facts: PoolFacts,
    pub summary: Summary,
    /// Why it differs from what is written.
    pub cause: Option<&'static str>,
}

impl<'a> Views<'a> {
    /// `kept` has the specs that the running pool may have, as `impact::live_spec` gives them.
    pub fn new<'v>(pool: &'a Pool, kept: impl IntoIterator<Item = &'v Value>) -> Self {
        let view = |live: Option<&Value>, cause: Option<&'static str>| {
            let facts = read_running(pool, live);
            View { summary: Summary::from_facts(pool, &facts), facts, cause }
        };
        let mut all = vec![view(None, None)];
        all.extend(kept.into_iter().map(|spec| view(Some(spec), Some(KEPT))));
        if pool.terraform.import_id.is_some() || !pool.terraform.moved_from.is_empty() {
            let found = live_spec(&unknown(pool.kind.spec()), pool, &Impact::default());
            all.extend(found.map(|spec| view(Some(&spec), Some(ADOPTED))));
        }
        Self { pool, all }
    }

    /// The largest that a figure is in any view that tells it.
    pub fn most(&self, figure: fn(&Summary) -> Option<u64>) -> u64 {
        self.all.iter().filter_map(|view| figure(&view.summary)).max().unwrap_or(0)
    }

    /// The argument that decides how large the pool can get.
    pub fn size_pointer(&self) -> &Pointer {
        &self.all[0].facts.size.peak().at
    }
}

/// A running pool of which nothing is known: `null` reads as unknown.
fn unknown(block: &Argument) -> Value {
    let is_single_block = |argument: &Argument| argument.is_block() && argument.ty.nesting == Nesting::One;
    let value = |argument| if is_single_block(argument) { unknown(argument) } else { Value::Null };
    block.inputs().map(|argument| (argument.name.clone(), value(argument))).collect()
}
