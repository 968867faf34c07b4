//! Recognises text that may hold a secret, so that it is not shown.
//!
//! Masking the value of `password` would not do: a misspelt or repeated key, a comment, a YAML anchor or a
//! variable's default can each put it somewhere else. So this goes by the words in the text, and errs towards hiding.

use std::sync::LazyLock;

use regex::Regex;

static CREDENTIAL: LazyLock<Regex> = LazyLock::new(|| {
    let names = "passw|passphrase|pwd|credentials|(secret|access|private).?key|client.?secret|(access|security).?token";
    // A letter written as an escape could disguise any of them.
    Regex::new(&format!(r"(?i-u){}|\\(x|u00|U000000)[4-7]", names.replace(".?", "[_-]?"))).expect("a valid pattern")
});

/// A password given as it should be, in braces that show that nothing else comes with it.
static REFERENCE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"password"?\s*:\s*\{\s*"?\$expr"?\s*:\s*"?var\.[A-Za-z0-9_-]+"?\s*\}"#).expect("a valid pattern")
});

fn is_named_in(text: &str) -> bool {
    let words = text.split(|character: char| !character.is_ascii_alphabetic());
    let words: foldhash::HashSet<&str> = words.filter(|word| (6..=10).contains(&word.len())).collect();
    let is_misspelt = |word: &&str| strsim::osa_distance(&word.to_ascii_lowercase(), "password") <= 2;
    CREDENTIAL.is_match(text) || words.iter().any(is_misspelt)
}

pub fn may_be_in_pools(text: &str) -> bool {
    is_named_in(&REFERENCE.replace_all(text, ""))
}

/// Also heeds words that are too common to hide a whole file for.
pub fn may_be_in_line(line: &str) -> bool {
    let lower = line.to_ascii_lowercase();
    is_named_in(line) || lower.contains("secret") || lower.contains("token")
}
