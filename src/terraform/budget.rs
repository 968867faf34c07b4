//! Bounds the work that a file can ask for.

use std::cell::Cell;

/// Enough for the most pools that a stack can hold. A unit is roughly a byte of memory or one comparison.
const UNITS: usize = 100_000_000;
/// What the syntax tree takes for each mark that can begin a node.
const UNITS_PER_MARK: usize = 64;

#[derive(Debug)]
pub struct Budget(Cell<Option<usize>>);

impl Budget {
    pub fn new() -> Self {
        Self(Cell::new(Some(UNITS)))
    }

    /// `None` from the first time that too little is left.
    pub fn spend(&self, units: usize) -> Option<()> {
        self.0.set(self.0.get().and_then(|left| left.checked_sub(units)));
        self.0.get().map(drop)
    }

    pub fn is_spent(&self) -> bool {
        self.0.get().is_none()
    }
}

#[derive(Clone, Copy)]
pub enum Mode<'a> {
    /// With the number of entries so far between these braces.
    Code(usize),
    Quoted,
    /// With the word that ends it, if it is a heredoc.
    Template(Option<&'a [u8]>),
}

/// For a copy of that many bytes of source: its values, and the keys of the largest object that it could hold.
pub fn cost_of_copy(bytes: usize) -> usize {
    bytes.saturating_mul(32 + bytes / 128)
}

/// The memory that the syntax tree of this text may take.
pub fn cost_of_tree(text: &str) -> usize {
    text.bytes().filter(|byte| b",=.([{+-*/?!<>&|%".contains(byte)).count().saturating_mul(UNITS_PER_MARK)
}

/// The parser compares each key of an object with all before it, so one large object could hold a thread for
/// minutes. This counts those comparisons in shielded text.
pub fn cost_of_keys(text: &str, start: Mode<'_>) -> usize {
    let mut cost = 0;
    let (mut rest, mut modes) = (text.as_bytes(), vec![start]);
    while !rest.is_empty() && cost <= UNITS {
        let is_nested = modes.len() > 1;
        let Some(mode) = modes.last_mut() else { break };
        let (length, entered, leaves) = match (mode, rest) {
            (Mode::Code(entries), [b'=' | b':', ..]) => {
                cost += *entries;
                *entries += 1;
                (1, None, false)
            }
            (Mode::Code(_), [b'#', ..] | [b'/', b'/', ..]) => (through(rest, b"\n"), None, false),
            (Mode::Code(_), [b'/', b'*', after @ ..]) => (2 + through(after, b"*/"), None, false),
            (Mode::Code(_), [b'<', b'<', b'-', after @ ..] | [b'<', b'<', after @ ..]) => {
                let word = first_line(after);
                (rest.len() - after.len() + word.len(), Some(Mode::Template(Some(word))), false)
            }
            (Mode::Code(_), [b'"', ..]) => (1, Some(Mode::Quoted), false),
            (Mode::Code(_), [b'{', ..]) => (1, Some(Mode::Code(0)), false),
            (Mode::Code(_), [b'}', ..]) | (Mode::Quoted, [b'"', ..]) => (1, None, is_nested),
            (Mode::Quoted, [b'\\', _, ..]) => (2, None, false),
            (Mode::Quoted | Mode::Template(_), [b'$' | b'%', b'{', ..]) => (2, Some(Mode::Code(0)), false),
            (Mode::Template(Some(word)), [b'\n', after @ ..]) => (1, None, first_line(after) == *word),
            _ => (1, None, false),
        };
        rest = &rest[length..];
        modes.truncate(modes.len() - usize::from(leaves));
        modes.extend(entered);
    }
    cost
}

/// The length up to and with the first `end`, or all of it.
fn through(bytes: &[u8], end: &[u8]) -> usize {
    bytes.windows(end.len()).position(|window| window == end).map_or(bytes.len(), |start| start + end.len())
}

fn first_line(bytes: &[u8]) -> &[u8] {
    bytes[..through(bytes, b"\n")].trim_ascii()
}
