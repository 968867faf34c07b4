//! What knows nothing of pools: pointers, limits, input documents, HCL, and expressions with their evaluation.

mod budget;
pub mod expr;
pub mod hcl;
pub mod input;
pub mod limits;
mod pointer;
pub mod wording;

pub use self::budget::Budget;
pub use self::expr::{Address, Constraint, DYNAMIC, EXPR, Evaluator, Expr, Known, Reference, Step, is_identifier};
pub use self::hcl::{Expression, Malformed, print};
pub use self::input::{Document, Json, Source, Unreadable};
pub use self::pointer::Pointer;
pub use self::wording::{all_of, counted, either, quoted, shown};
