//! JSON read in place. Unlike a `Value`, it keeps positions, order and repeated keys, all of which mean something to
//! Terraform, and what is never asked for costs no memory.

use std::ops::Range;

use serde::de::IgnoredAny;
use serde_json::Value;

use crate::base::Unreadable;

/// One value in a text that is known to be valid JSON.
#[derive(Clone, Copy, Debug)]
pub struct Json<'a> {
    text: &'a str,
    /// Where its key begins, or `start` if it has none.
    head: usize,
    start: usize,
    end: usize,
}

impl<'a> Json<'a> {
    pub fn parse(text: &'a str) -> Result<Self, Unreadable> {
        if let Err(error) = serde_json::from_str::<IgnoredAny>(text) {
            let message = error.to_string();
            let cause = message.split(" at line ").next().unwrap_or_default().to_owned();
            return Err(Unreadable::Syntax { language: "JSON", cause, line: error.line(), column: error.column() });
        }
        let start = text.len() - text.trim_start().len();
        Ok(Self { text, head: start, start, end: text.trim_end().len() })
    }

    pub fn source(self) -> &'a str {
        &self.text[self.start..self.end]
    }

    pub fn span(self) -> Range<usize> {
        self.start..self.end
    }

    /// With its key, if it has one.
    pub fn entry_span(self) -> Range<usize> {
        self.head..self.end
    }

    pub fn is_object(self) -> bool {
        self.source().starts_with('{')
    }

    pub fn is_array(self) -> bool {
        self.source().starts_with('[')
    }

    pub fn is_null(self) -> bool {
        self.source() == "null"
    }

    /// `None` also for a string with half a surrogate pair.
    pub fn text(self) -> Option<String> {
        self.source().starts_with('"').then(|| serde_json::from_str(self.source()).ok())?
    }

    pub fn value(self) -> Option<Value> {
        serde_json::from_str(self.source()).ok()
    }

    /// The elements of an array. Anything else has none.
    pub fn items(self) -> impl Iterator<Item = Self> {
        self.is_array().then(|| self.tokens()).into_iter().flatten()
    }

    /// The entries of an object, as written. Anything else has none.
    pub fn members(self) -> impl Iterator<Item = (String, Self)> {
        let mut tokens = self.is_object().then(|| self.tokens()).into_iter().flatten();
        std::iter::from_fn(move || {
            let (key, value) = (tokens.next()?, tokens.next()?);
            Some((key.text().unwrap_or_else(|| key.source().into()), Self { head: key.start, ..value }))
        })
    }

    /// The entries of an object or the elements of an array, each with its token in a JSON Pointer.
    pub fn children(self) -> impl Iterator<Item = (String, Self)> {
        self.members().chain(self.items().enumerate().map(|(index, item)| (index.to_string(), item)))
    }

    pub fn get(self, key: &str) -> Option<Self> {
        self.members().find(|(name, _)| name == key).map(|(_, value)| value).filter(|value| !value.is_null())
    }

    pub fn text_at(self, key: &str) -> Option<String> {
        self.get(key)?.text()
    }

    /// The keys and values between the brackets.
    fn tokens(self) -> impl Iterator<Item = Self> {
        let inside = &self.text.as_bytes()[..self.end - 1];
        let mut position = self.start + 1;
        std::iter::from_fn(move || {
            let start = position + inside[position..].iter().position(|byte| !is_separator(*byte))?;
            position = end_of_value(inside, start);
            Some(Self { text: self.text, head: start, start, end: position })
        })
    }
}

fn is_separator(byte: u8) -> bool {
    matches!(byte, b',' | b':' | b' ' | b'\t' | b'\r' | b'\n')
}

fn end_of_value(bytes: &[u8], start: usize) -> usize {
    let (mut position, mut depth, mut in_string) = (start, 0_usize, false);
    while position < bytes.len() {
        match bytes[position] {
            b'\\' => position += 1,
            b'"' => in_string = !in_string,
            _ if in_string => {}
            b'[' | b'{' => depth += 1,
            b']' | b'}' => depth -= 1,
            byte if depth == 0 && is_separator(byte) => break,
            _ => {}
        }
        position += 1;
    }
    position
}
