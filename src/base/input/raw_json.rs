//! JSON read in place. Unlike a `Value`, it keeps positions, order and repeated keys, all of which mean something to
//! Terraform, and what is never asked for costs no memory.

use std::ops::Range;

use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;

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
        serde_json::from_str::<&RawValue>(text)?;
        let start = text.len() - text.trim_start().len();
        Ok(Self { text, head: start, start, end: text.trim_end().len() })
    }

    /// The value that begins at `start`, after any white space and separators. What follows it is not read.
    pub fn at(text: &'a str, start: usize) -> Option<Self> {
        let rest = text.get(start..)?.trim_start_matches([',', ':', ' ', '\t', '\r', '\n']);
        let length = <&RawValue>::deserialize(&mut serde_json::Deserializer::from_str(rest)).ok()?.get().len();
        let start = text.len() - rest.len();
        Some(Self { text, head: start, start, end: start + length })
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
        let next = move |start: usize| Self::at(&self.text[..self.end - 1], start);
        std::iter::successors(next(self.start + 1), move |token| next(token.end))
    }
}
