//! Terraform's native syntax. Only this module knows the parser, hcl-edit, and makes up for where that differs from
//! Terraform.

mod heredoc;
mod lower;
pub mod print;
mod scan;
pub mod text;
mod tree;

use hcl_edit::parser;

use self::lower::{Escapes, Lowering, shield_markers};
use self::scan::Mode;
pub use self::tree::*;
use crate::base::{Budget, limits};

/// What the parser's tree takes for each mark that can begin a node, in units of a `Budget`.
const UNITS_PER_MARK: usize = 64;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Malformed {
    #[error("{cause} at column {column}")]
    Syntax { cause: String, line: usize, column: usize },
    #[error("it is nested more than {} levels deep", limits::NESTING)]
    TooDeep,
    #[error("it has more values, or larger objects, than can be read at once")]
    TooLarge,
}

impl Malformed {
    fn at_start(cause: &str) -> Self {
        Self::Syntax { cause: cause.into(), line: 1, column: 1 }
    }
}

impl From<parser::Error> for Malformed {
    fn from(error: parser::Error) -> Self {
        let (line, column) = (error.location().line(), error.location().column());
        Self::Syntax { cause: error.message().replace('\n', "; "), line, column }
    }
}

/// The parser bounds its depth, but at that depth it overflows a default thread's stack.
pub fn with_deep_stack<T>(work: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(limits::THREAD_STACK_BYTES / 2, limits::THREAD_STACK_BYTES, work)
}

pub fn parse_file(text: &str, budget: &Budget) -> Result<Vec<Entry>, Malformed> {
    let shielded = shield_markers(text);
    let marks = text.bytes().filter(|byte| b",=.([{+-*/?!<>&|%".contains(byte)).count();
    let comparisons = scan::measure(&shielded, Mode::Code(0)).key_comparisons;
    budget.spend(marks.saturating_mul(UNITS_PER_MARK).saturating_add(comparisons)).ok_or(Malformed::TooLarge)?;
    with_deep_stack(|| Ok(Lowering::of_file(&shielded).body(parser::parse_body(&shielded)?)))
}

/// Parses exactly one expression.
pub fn parse_expression(source: &str) -> Result<Expression, Malformed> {
    if lower::looks_shielded(source) {
        return Err(Malformed::at_start("the control character U+0091 or U+0092 before a brace"));
    }
    // The parentheses admit line breaks and a closing comment. `1) + (2` parses too, but not as one parenthesis.
    let shielded = shield_markers(source);
    with_deep_stack(|| match parser::parse_expr(&format!("(\n{shielded}\n)")) {
        Ok(hcl_edit::expr::Expression::Parenthesis(inner)) => Ok(Lowering::default().expression(inner.inner())),
        Ok(_) => Err(Malformed::at_start("unbalanced parentheses")),
        // The parser has a limit of its own, above ours, and tells it from other faults only in words.
        Err(_) if scan::measure(&shielded, Mode::Code(0)).depth > limits::NESTING => Err(Malformed::TooDeep),
        Err(error) if error.location().offset() > source.len() + 1 => Err(Malformed::Syntax {
            cause: error.message().replace('\n', "; "),
            line: 1,
            column: source.chars().count() + 1,
        }),
        Err(error) => Err(error.into()),
    })
}

/// The same, for one of many expressions that share a budget.
pub fn parse_expression_within(source: &str, budget: &Budget) -> Result<Expression, Malformed> {
    budget.spend(scan::measure(&shield_markers(source), Mode::Code(0)).key_comparisons).ok_or(Malformed::TooLarge)?;
    parse_expression(source)
}

/// Parses text as Terraform reads a string in JSON.
pub fn parse_template(text: &str, budget: &Budget) -> Result<Expression, Malformed> {
    let shielded = shield_markers(text);
    budget.spend(scan::measure(&shielded, Mode::Template(None)).key_comparisons).ok_or(Malformed::TooLarge)?;
    let parts = with_deep_stack(|| {
        parser::parse_template(&shielded).map(|template| Lowering::default().template(&template, Escapes::Nowhere))
    });
    Ok(Expression::Template(parts?).unwrapped().clone())
}
