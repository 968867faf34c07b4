//! Writes a user's text so that Terraform reads that text and nothing else.

use std::borrow::Cow;
use std::fmt::Write;

fn has_marker(text: &str) -> bool {
    text.as_bytes().windows(2).any(|pair| matches!(pair, [b'$' | b'%', b'{']))
}

fn double_markers(text: &str) -> Cow<'_, str> {
    if has_marker(text) { text.replace("${", "$${").replace("%{", "%%{").into() } else { text.into() }
}

/// For a string or a map key in Terraform JSON, where each is a template.
pub fn json_template(text: &str) -> Cow<'_, str> {
    // Terraform drops a leading byte-order mark, and after a lone carriage return it leaves markers doubled.
    let has_lone_return = || text.split('\r').skip(1).any(|after| !after.starts_with('\n'));
    if text.starts_with('\u{feff}') || (has_marker(text) && has_lone_return()) {
        format!("${{{}}}", literal(text)).into()
    } else {
        double_markers(text)
    }
}

/// A string literal in native syntax.
pub fn literal(text: &str) -> String {
    format!("\"{}\"", between_quotes(text))
}

pub fn between_quotes(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for character in double_markers(text).chars() {
        match character {
            '"' => escaped.push_str("\\\""),
            '\\' => escaped.push_str("\\\\"),
            '\n' => escaped.push_str("\\n"),
            '\r' => escaped.push_str("\\r"),
            '\t' => escaped.push_str("\\t"),
            unseen if unseen.is_control() || unseen == '\u{feff}' => {
                let _ = write!(escaped, "\\u{:04x}", u32::from(unseen));
            }
            plain => escaped.push(plain),
        }
    }
    escaped
}
