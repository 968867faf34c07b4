//! What a Terraform expression comes to. The answer is Terraform's own, or it is unknown.
//!
//! Nothing here runs a program or reads a file: a `Scope` gives every value that an expression refers to.

mod convert;
mod evaluator;
mod functions;
mod loops;
mod operators;
mod traverse;
mod types;
mod unknown;
mod value;

pub use self::convert::convert;
pub use self::evaluator::{Evaluator, Scope, Work};
pub use self::types::Type;
pub use self::unknown::{Cause, Unknown};
pub use self::value::{Data, Origin, Value};

/// Why an operation gives no value.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Stop {
    /// An operand is unknown, or it is not sure what Terraform makes of it.
    Unknown,
    /// Terraform certainly reports an error, which `try` and `can` catch. It never quotes a value.
    Fails(&'static str),
    /// It takes more work or memory than is allowed.
    TooLarge,
}

pub type Outcome<T = Value> = Result<T, Stop>;
