//! What knows nothing of pools: pointers, limits, input documents and expressions.

pub mod expr;
pub mod input;
pub mod limits;
mod pointer;
pub mod wording;

pub use self::expr::{Address, DYNAMIC, EXPR, Expr, Malformed, Reference, Step, is_identifier};
pub use self::input::{Document, Unreadable};
pub use self::pointer::Pointer;
pub use self::wording::{all_of, counted, either, quoted, shown};
