//! The types that every other layer speaks in. It knows no one kind or cloud.

mod finding;
mod kind;
mod machine;
pub mod pool;
pub mod rule;
mod schema;
mod spec_value;
pub mod stack;

pub use self::finding::{Finding, Operation, Report, Severity};
pub use self::kind::{Hooks, Identity, ImportId, Kind, KindSchema};
pub use self::machine::{Architecture, Machine};
pub use self::pool::{FIELDS, IgnoreChanges, Pool, Terraform, Use, find_uses};
pub use self::rule::{Check, Example, Level, Reporter, Rule};
pub use self::schema::{
    Argument, Effect, Element, Limits, Nesting, Presence, Type, Widget, json_schema, load_arguments,
};
pub use self::spec_value::{SpecValue, is_zero};
pub use self::stack::{Layout, ProviderSettings, SETTINGS, Settings, Stack, Usage, Variable, variable_usage};
