//! An impact in words, for a stack or a plan alike.

use serde_json::{Value, json};

use crate::base::counted;
use crate::engine::{Action, Impact};
use crate::model::{Change, Effect};

const LONGEST_VALUE: usize = 120;

pub fn action(impact: &Impact) -> String {
    json!(impact.action).as_str().unwrap_or_default().into()
}

/// What becomes of the running nodes.
pub fn consequence(impact: &Impact) -> &'static str {
    match impact.action {
        Action::Destroy => "deleted",
        Action::Create => "new nodes only",
        Action::Forget => "left running, outside Terraform",
        Action::Replace if !impact.destructive => "left running outside Terraform, beside a new pool",
        _ if impact.creates_first => "deleted once a new pool is up",
        _ if impact.destructive => "deleted, and the pool is created again",
        _ if impact.nodes_cycled && impact.may_shrink => "drained and rebuilt, and some may be ended",
        _ if impact.nodes_cycled => "drained and rebuilt",
        _ if impact.may_shrink => "some may be ended",
        _ => "kept",
    }
}

/// As many as fit, and the number of the rest.
pub fn fitted(mut pieces: impl Iterator<Item = String>, bytes: usize, noun: &str) -> String {
    let mut text = String::new();
    while let Some(piece) = pieces.next() {
        if text.len() + piece.len() > bytes {
            return format!("{text}… and {}\n", counted(1 + pieces.count(), noun));
        }
        text += &piece;
    }
    text
}

/// `place` is what to call its pointer.
pub fn describe(change: &Change, place: &str, action: Action) -> String {
    let effect = match change.effect {
        Effect::None => "no effect",
        Effect::Create => "adds copies",
        Effect::Update | Effect::Cycle if action == Action::Replace => "in the new pool",
        Effect::Update => "in place",
        Effect::Cycle => "cycles the nodes",
        Effect::Rebuild => "rebuilds the pool",
        Effect::Destroy => "destroys copies",
        Effect::Replace => "replaces the pool",
    };
    let doubt = if change.unsure { ", at worst" } else { "" };
    let note = change.note.as_ref().map(|note| format!(" {note}")).unwrap_or_default();
    format!("  ~ {place}: {} -> {} ({effect}{doubt}){note}", brief(&change.from), brief(&change.to))
}

pub fn brief(value: &Value) -> String {
    let text = if value.is_null() { "unset".into() } else { value.to_string() };
    text.char_indices().nth(LONGEST_VALUE).map_or_else(|| text.clone(), |(cut, _)| format!("{}…", &text[..cut]))
}
