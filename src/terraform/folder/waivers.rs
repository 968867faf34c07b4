//! `# poolsmith:waive RULE [reason]`, on the line before what it is for.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use crate::base::Expression;
use crate::base::eval::Origin;
use crate::base::hcl::{Content, Entry};
use crate::engine::check::WAIVER;
use crate::terraform::notes::{Location, Notes};

static COMMENT: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?i)(?:#|//)[ \t]*poolsmith:[ \t]*waive\b[ \t]*([^\s,]*(?:,[ \t]*[^\s,]+)*)").expect("a valid pattern")
});

pub struct Waiver {
    pub rule: String,
    /// The block, argument or entry that follows the comment.
    pub target: Origin,
}

/// `file` is any origin in the file whose text and entries these are.
pub fn read(text: &str, entries: &[Entry], file: Origin, notes: &mut Notes) -> Vec<Waiver> {
    let (mut waivers, mut pending, mut offset) = (Vec::new(), Vec::new(), 0);
    if !COMMENT.is_match(text) {
        return waivers;
    }
    let mut spans = HashMap::new();
    gather(entries, &mut spans);
    let place = |span: Range<usize>| Location::from(file.at(&span));
    for line in text.split_inclusive('\n').chain(["the end"]) {
        let (code, start) = (line.trim(), offset + line.len() - line.trim_start().len());
        let is_comment = code.is_empty() || code.starts_with('#') || code.starts_with("//");
        for (rule, at) in pending.extract_if(.., |_| !is_comment) {
            match spans.get(&start) {
                Some(span) => waivers.push(Waiver { rule, target: file.at(span) }),
                None => notes.add(&WAIVER, &at, "No resource, module call or argument follows this waiver."),
            }
        }
        if let Some(found) = COMMENT.captures(code) {
            let at = place(start..start + code.len());
            for rule in found[1].split(',').map(|rule| rule.trim().trim_end_matches(':').to_lowercase()) {
                match notes.catalog.waiver_fault(&rule) {
                    _ if !is_comment => {
                        notes.add(&WAIVER, &at, "Put the waiver on a line of its own, before what it is for.")
                    }
                    Some(fault) => notes.add(&WAIVER, &at, fault),
                    None => pending.push((rule, at.clone())),
                }
            }
        }
        offset += line.len();
    }
    waivers
}

/// Every span, by its start.
fn gather(entries: &[Entry], spans: &mut HashMap<usize, Range<usize>>) {
    fn within(tree: &Expression, spans: &mut HashMap<usize, Range<usize>>) {
        if let Expression::List(_, parts) | Expression::Object(_, parts) = tree {
            spans.extend(parts.iter().map(|span| (span.start, span.clone())));
        }
        tree.children().into_iter().for_each(|child| within(child, spans));
    }
    for entry in entries {
        spans.insert(entry.span.start, entry.span.clone());
        match &entry.content {
            Content::Attribute(attribute) => within(&attribute.value, spans),
            Content::Block { body, .. } => gather(body, spans),
        }
    }
}
