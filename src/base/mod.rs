//! What knows nothing of pools: pointers, limits, input documents, HCL, and expressions with their evaluation.

mod budget;
mod duration;
pub mod eval;
pub mod expr;
pub mod hcl;
pub mod input;
pub mod limits;
mod pointer;
pub mod suggest;
pub mod wording;

pub use self::budget::Budget;
pub use self::duration::go_duration_seconds;
pub use self::expr::{Address, DYNAMIC, EXPR, Expr, Reference, Step, is_identifier};
pub use self::hcl::{Expression, Malformed, print};
pub use self::input::{Document, Json, PackedDocument, Source, Unreadable};
pub use self::pointer::Pointer;
pub use self::suggest::{closest, same_choice};
pub use self::wording::{all_of, counted, either, quoted, shown, some_of};
