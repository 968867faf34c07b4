//! Terraform's native syntax. Only this module knows the parser, hcl-edit, and makes up for where that differs from
//! Terraform.

mod heredoc;
mod lower;
mod prepare;
pub mod print;
pub mod text;
mod tree;

use hcl_edit::parser;

use self::lower::{Escapes, Lowering};
use self::prepare::{Mode, prepare};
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

    /// The parser's own line and column are of the prepared text, which has fewer lines than `source`.
    fn at(error: &parser::Error, source: &str, offset: usize) -> Self {
        let before = &source[..source.floor_char_boundary(offset)];
        let column = before.rsplit('\n').next().unwrap_or_default().chars().count() + 1;
        Self::Syntax { cause: error.message().replace('\n', "; "), line: before.split('\n').count(), column }
    }
}

/// The parser bounds its depth, but at that depth it overflows a default thread's stack.
pub fn with_deep_stack<T>(work: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(limits::THREAD_STACK_BYTES / 2, limits::THREAD_STACK_BYTES, work)
}

pub fn parse_file(text: &str, budget: &Budget) -> Result<Vec<Entry>, Malformed> {
    let prepared = prepare(text, Mode::Body { is_in_value: false });
    let marks = text.bytes().filter(|byte| b",=.([{+-*/?!<>&|%".contains(byte)).count();
    let cost = marks.saturating_mul(UNITS_PER_MARK).saturating_add(prepared.key_comparisons);
    budget.spend(cost).ok_or(Malformed::TooLarge)?;
    with_deep_stack(|| match parser::parse_body(&prepared.text) {
        Ok(body) => Ok(Lowering::of_file(&prepared.text).body(body)),
        Err(error) => Err(Malformed::at(&error, text, error.location().offset())),
    })
}

/// Parses exactly one expression.
pub fn parse_expression(source: &str) -> Result<Expression, Malformed> {
    if lower::looks_shielded(source) {
        return Err(Malformed::at_start("the control character U+0091 or U+0092 before a brace"));
    }
    // The parentheses admit line breaks and a closing comment. `1) + (2` parses too, but not as one parenthesis.
    let prepared = prepare(source, Mode::Brackets);
    with_deep_stack(|| match parser::parse_expr(&format!("(\n{}\n)", prepared.text)) {
        Ok(hcl_edit::expr::Expression::Parenthesis(inner)) => Ok(Lowering::default().expression(inner.inner())),
        Ok(_) => Err(Malformed::at_start("unbalanced parentheses")),
        // The parser has a limit of its own, above ours, and tells it from other faults only in words.
        Err(_) if prepared.depth > limits::NESTING => Err(Malformed::TooDeep),
        Err(error) => Err(Malformed::at(&error, source, error.location().offset().saturating_sub("(\n".len()))),
    })
}

/// Whether the expression has an entry that a later one replaces, which its tree leaves out.
pub fn repeats_a_key(source: &str) -> bool {
    source.contains('{') && prepare(source, Mode::Brackets).repeats_a_key
}

/// Parses text as Terraform reads a string in JSON.
pub fn parse_template(text: &str, budget: &Budget) -> Result<Expression, Malformed> {
    let prepared = prepare(text, Mode::Template(None));
    budget.spend(prepared.key_comparisons).ok_or(Malformed::TooLarge)?;
    with_deep_stack(|| match parser::parse_template(&prepared.text) {
        Ok(template) => {
            let parts = Lowering::default().template(&template, Escapes::Nowhere);
            Ok(Expression::Template(parts).unwrapped().clone())
        }
        Err(_) if prepared.depth > limits::NESTING => Err(Malformed::TooDeep),
        Err(error) => Err(Malformed::at(&error, text, error.location().offset())),
    })
}
