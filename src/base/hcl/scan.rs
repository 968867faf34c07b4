//! Measures source before it is parsed.

#[derive(Clone, Copy)]
pub enum Mode<'a> {
    /// With the number of entries so far between these brackets.
    Code(usize),
    Quoted,
    /// With the word that ends it, if it is a heredoc.
    Template(Option<&'a [u8]>),
}

#[derive(Default)]
pub struct Measure {
    /// The parser compares each key of an object with all before it, so one large object could hold a thread for minutes.
    pub key_comparisons: usize,
    /// Of brackets and templates.
    pub depth: usize,
}

/// Takes shielded text.
pub fn measure(text: &str, start: Mode) -> Measure {
    let (mut rest, mut modes, mut found) = (text.as_bytes(), vec![start], Measure::default());
    // Far past the parser's own limit, so it will refuse the text.
    while !rest.is_empty() && found.depth < 1000 {
        let is_nested = modes.len() > 1;
        let Some(mode) = modes.last_mut() else { break };
        let (length, entered, leaves) = match (mode, rest) {
            (Mode::Code(entries), [b'=' | b':', ..]) => {
                found.key_comparisons = found.key_comparisons.saturating_add(*entries);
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
            (Mode::Code(_), [b'{' | b'[' | b'(', ..]) => (1, Some(Mode::Code(0)), false),
            (Mode::Code(_), [b'}' | b']' | b')', ..]) | (Mode::Quoted, [b'"', ..]) => (1, None, is_nested),
            (Mode::Quoted, [b'\\', _, ..]) => (2, None, false),
            (Mode::Quoted | Mode::Template(_), [b'$' | b'%', b'{', ..]) => (2, Some(Mode::Code(0)), false),
            (Mode::Template(Some(word)), [b'\n', after @ ..]) => (1, None, first_line(after) == *word),
            _ => (1, None, false),
        };
        rest = &rest[length..];
        modes.truncate(modes.len() - usize::from(leaves));
        modes.extend(entered);
        found.depth = found.depth.max(modes.len() - 1);
    }
    found
}

/// The length up to and with the first `end`, or all of it.
fn through(bytes: &[u8], end: &[u8]) -> usize {
    bytes.windows(end.len()).position(|window| window == end).map_or(bytes.len(), |start| start + end.len())
}

fn first_line(bytes: &[u8]) -> &[u8] {
    bytes[..through(bytes, b"\n")].trim_ascii()
}
