//! Small helpers for messages.

use std::fmt::Display;

use serde_json::Value;

const LONGEST_QUOTE: usize = 80;

/// A user's text as a message shows it: in quotes, on one line, and cut if long.
pub fn quoted(text: &str) -> String {
    match text.char_indices().nth(LONGEST_QUOTE) {
        Some((cut, _)) => Value::from(format!("{}…", &text[..cut])).to_string(),
        None => Value::from(text).to_string(),
    }
}

/// A scalar as it was written, and anything else by its sort.
pub fn shown(value: &Value) -> String {
    match value {
        Value::String(text) => quoted(text),
        Value::Array(_) => "a list".into(),
        Value::Object(_) => "an object".into(),
        scalar => scalar.to_string(),
    }
}

/// `a`, `a or b`, `a, b or c`.
pub fn either(items: impl IntoIterator<Item = impl Display>) -> String {
    joined(items, "or")
}

/// `a`, `a and b`, `a, b and c`.
pub fn all_of(items: impl IntoIterator<Item = impl Display>) -> String {
    joined(items, "and")
}

/// `a, b and 3 others`.
pub fn some_of(items: &[impl Display], most: usize) -> String {
    match items.split_at_checked(most).filter(|(_, rest)| rest.len() > 1) {
        Some((first, rest)) => all_of(first.iter().map(ToString::to_string).chain([counted(rest.len(), "other")])),
        None => all_of(items),
    }
}

fn joined(items: impl IntoIterator<Item = impl Display>, conjunction: &str) -> String {
    let items: Vec<String> = items.into_iter().map(|item| item.to_string()).collect();
    match items.split_last() {
        Some((last, rest)) if !rest.is_empty() => format!("{} {conjunction} {last}", rest.join(", ")),
        _ => items.concat(),
    }
}

/// `1 item`, `2 items`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
