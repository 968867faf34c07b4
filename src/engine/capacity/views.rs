//! A running pool can have values that its spec does not show. Guardrails must hold for those too.

use serde_json::Value;

use crate::engine::{Impact, Summary, live_spec, read_running};
use crate::model::{Argument, Nesting, Pool, PoolFacts};

const KEPT: &str = "The running pool keeps this from an earlier version, as the argument is left out or is under \
                    ignore_changes. Write it out, and do not ignore it.";
const ADOPTED: &str = "An adopted pool keeps what it has wherever an argument is left out or is under ignore_changes.";

pub struct View {
    pub facts: PoolFacts,
    pub summary: Summary,
    /// Why it differs from what is written.
    pub cause: Option<&'static str>,
}

/// Each way in which a pool may turn out. The first is as it is written, which is how Terraform would create it.
/// `kept` has the specs that the running pool may have, as `live_spec` gives them.
pub fn views(pool: &Pool, kept: &[Value]) -> Vec<View> {
    let view = |live: Option<&Value>, cause: Option<&'static str>| {
        let facts = read_running(pool, live);
        View { summary: Summary::from_facts(pool, &facts), facts, cause }
    };
    let adopted = pool.adopts().then(|| live_spec(&unknown(pool.kind.spec()), pool, &Impact::default())).flatten();
    let kept = kept.iter().map(|spec| view(Some(spec), Some(KEPT)));
    std::iter::once(view(None, None)).chain(kept).chain(adopted.map(|spec| view(Some(&spec), Some(ADOPTED)))).collect()
}

/// A running pool of which nothing is known: `null` reads as unknown.
fn unknown(block: &Argument) -> Value {
    let is_single_block = |argument: &Argument| argument.is_block() && argument.ty.nesting == Nesting::One;
    let value = |argument| if is_single_block(argument) { unknown(argument) } else { Value::Null };
    block.inputs().map(|argument| (argument.name.clone(), value(argument))).collect()
}
