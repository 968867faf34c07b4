//! Makes source fit for the parser, and measures what parsing it will cost. Every offset stays as it is.
//!
//! The parser refuses two things that Terraform takes: a line break at some places inside brackets or a `for` object,
//! and an object that repeats a key. Such line breaks, and each entry that a later one replaces, become spaces.

use std::ops::Range;

use foldhash::HashMap;

use super::lower::shield_markers;

/// Far past the parser's own limit, so it will refuse the text.
const DEEPEST: usize = 1000;

pub struct Prepared {
    pub text: String,
    /// The parser compares each key of an object with all before it, so one large object could hold a thread for minutes.
    pub key_comparisons: usize,
    /// Of brackets and templates.
    pub depth: usize,
    pub repeats_a_key: bool,
}

pub enum Mode<'a> {
    /// Arguments and blocks. After `=`, a brace opens an object.
    Body {
        is_in_value: bool,
    },
    /// Where a line break means nothing.
    Brackets,
    Object(Entries<'a>),
    Quoted,
    /// With the word that ends it, if it is a heredoc.
    Template(Option<&'a [u8]>),
}

#[derive(Default)]
pub struct Entries<'a> {
    earlier: HashMap<&'a [u8], Range<usize>>,
    start: Option<usize>,
    key: Option<&'a [u8]>,
}

impl Entries<'_> {
    /// Ends the entry in hand, and gives the one that it replaces.
    fn close(&mut self, end: usize) -> Option<Range<usize>> {
        let (start, key) = (self.start.take(), self.key.take());
        self.earlier.insert(key?, start?..end)
    }
}

enum Move<'a> {
    Stay,
    Blank,
    Enter(Mode<'a>),
    Leave,
}

pub fn prepare(source: &str, start: Mode<'static>) -> Prepared {
    let shielded = shield_markers(source);
    let (bytes, mut text) = (shielded.as_bytes(), shielded.clone().into_bytes());
    let (mut modes, mut offset, mut key_comparisons, mut depth) = (vec![start], 0, 0_usize, 0);
    let mut repeats_a_key = false;
    while offset < bytes.len() && depth < DEEPEST {
        let (rest, is_nested) = (&bytes[offset..], modes.len() > 1);
        let Some(mode) = modes.last_mut() else { break };
        let (length, next) = token(mode, rest);
        match (&mut *mode, &rest[..length]) {
            (Mode::Body { is_in_value }, mark @ (b"=" | b"\n")) => *is_in_value = mark == b"=",
            (Mode::Object(entries), mark @ (b"," | b"\n" | b"}")) => {
                if let Some(replaced) = entries.close(offset + usize::from(mark == b",")) {
                    text[replaced].fill(b' ');
                    repeats_a_key = true;
                }
            }
            (Mode::Object(entries), b"=" | b":") if entries.key.is_none() => {
                entries.key = entries.start.map(|start| bytes[start..offset].trim_ascii());
                key_comparisons = key_comparisons.saturating_add(entries.earlier.len());
            }
            (Mode::Object(entries), [first, ..]) if entries.start.is_none() && !is_trivia(*first) => {
                entries.start = Some(offset);
                if entries.earlier.is_empty() && opens_for(rest) {
                    *mode = Mode::Brackets;
                }
            }
            _ => {}
        }
        match next {
            Move::Blank => text[offset..offset + length].fill(b' '),
            Move::Enter(inner) => modes.push(inner),
            Move::Leave if is_nested => drop(modes.pop()),
            Move::Leave | Move::Stay => {}
        }
        offset += length;
        depth = depth.max(modes.len() - 1);
    }
    let text = String::from_utf8(text).expect("only whole characters became spaces");
    Prepared { text, key_comparisons, depth, repeats_a_key }
}

/// The length of what `rest` begins with, and what that does.
fn token<'a>(mode: &Mode, rest: &'a [u8]) -> (usize, Move<'a>) {
    let line_break = || if matches!(mode, Mode::Brackets) { Move::Blank } else { Move::Stay };
    match (mode, rest) {
        (Mode::Quoted, [b'"', ..]) => (1, Move::Leave),
        (Mode::Quoted, [b'\\', _, ..]) => (2, Move::Stay),
        (Mode::Quoted | Mode::Template(_), [b'$' | b'%', b'{', ..]) => (2, Move::Enter(Mode::Brackets)),
        (Mode::Template(Some(word)), [b'\n', after @ ..]) if first_line(after).trim_ascii() == *word => {
            (1 + first_line(after).len(), Move::Leave)
        }
        (Mode::Quoted | Mode::Template(_), _) => (1, Move::Stay),
        (_, [b'\n', ..] | [b'\r', b'\n', ..]) => (1, line_break()),
        (_, [b'#', ..] | [b'/', b'/', ..]) => (first_line(rest).len(), line_break()),
        (_, [b'/', b'*', after @ ..]) => {
            let end = after.windows(2).position(|pair| pair == b"*/");
            (end.map_or(rest.len(), |end| end + 4), Move::Stay)
        }
        (_, [b'<', b'<', b'-', after @ ..] | [b'<', b'<', after @ ..]) => {
            let word = first_line(after);
            (rest.len() - after.len() + word.len(), Move::Enter(Mode::Template(Some(word.trim_ascii()))))
        }
        (_, [b'=' | b'!' | b'<' | b'>', b'=', ..] | [b':', b':', ..]) => (2, Move::Stay),
        (_, [b'"', ..]) => (1, Move::Enter(Mode::Quoted)),
        (Mode::Body { is_in_value: false }, [b'{', ..]) => (1, Move::Enter(Mode::Body { is_in_value: false })),
        (_, [b'{', ..]) => (1, Move::Enter(Mode::Object(Entries::default()))),
        (_, [b'[' | b'(', ..]) => (1, Move::Enter(Mode::Brackets)),
        (_, [b'}' | b']' | b')', ..]) => (1, Move::Leave),
        _ => (1, Move::Stay),
    }
}

/// White space, or the start of a comment.
fn is_trivia(byte: u8) -> bool {
    byte.is_ascii_whitespace() || byte == b'#' || byte == b'/'
}

fn opens_for(rest: &[u8]) -> bool {
    rest.strip_prefix(b"for").and_then(<[u8]>::first).is_some_and(|next| is_trivia(*next))
}

/// Without its line feed.
fn first_line(bytes: &[u8]) -> &[u8] {
    bytes.split(|byte| *byte == b'\n').next().unwrap_or_default()
}
