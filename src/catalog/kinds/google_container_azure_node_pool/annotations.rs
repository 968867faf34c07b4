//! Annotations on the pool, which follow the rules of Kubernetes annotations.

use super::PROVIDER_DOCS;

use crate::catalog::prelude::*;

pub const RULES: &[&Rule] = &[&ANNOTATIONS, &EMPTY_VALUE];

const MOST_BYTES: usize = 256 * 1024;

const ANNOTATIONS: Rule = Rule {
    id: "gke-azure-annotations",
    level: Level::Error,
    reason: "The API refuses a malformed key, and more than 256 KiB of keys and values together.",
    remedy: "A key is an optional DNS name and slash, then up to 63 letters, digits and -_. with a letter or digit at each end.",
    source: PROVIDER_DOCS,
    example: Example::Spec(r#"{"annotations": {"cost center": "4410"}}"#),
    check: Check::Value(annotations),
};

fn annotations(Context { value: annotations, .. }: &Context, report: &mut Reporter) {
    let bytes: usize =
        annotations.entries().iter().map(|(key, value)| key.len() + value.text().map_or(0, str::len)).sum();
    if bytes > MOST_BYTES {
        report.at(annotations, format!("The annotations come to {bytes} bytes. Cut them to {MOST_BYTES} (256 KiB)."));
    }
}

const EMPTY_VALUE: Rule = Rule {
    id: "gke-azure-empty-annotation",
    level: Level::Warning,
    reason: "The provider leaves an empty annotation out of its request, so every later plan shows an update.",
    remedy: "Give it a value, or remove it.",
    source: "hashicorp/google 7.33.0, applied against a mock API",
    example: Example::Spec(r#"{"annotations": {"reviewed": ""}}"#),
    check: Check::Value(empty_value),
};

fn empty_value(Context { value: annotations, .. }: &Context, report: &mut Reporter) {
    for (key, value) in annotations.entries().iter().filter(|(_, value)| value.is("")) {
        let message = format!(
            "The empty annotation {} is never sent, so every plan shows a change. Give it a value.",
            quoted(key)
        );
        report.at(value, message);
    }
}
