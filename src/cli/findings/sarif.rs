//! Findings as a SARIF 2.1.0 log. It holds none of the source.

use std::collections::BTreeSet;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use super::{Findings, Located};
use crate::CATALOG;

const ESCAPED_IN_PATH: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');

pub fn log(findings: &Findings) -> Value {
    let ids: BTreeSet<&str> = findings.list.iter().map(|located| located.finding.rule.as_str()).collect();
    json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": {
                "name": "Poolsmith",
                "version": env!("CARGO_PKG_VERSION"),
                "rules": ids.into_iter().map(rule).collect::<Value>(),
            }},
            "columnKind": "unicodeCodePoints",
            "results": findings.list.iter().map(result).collect::<Value>(),
            "properties": {"findingsTruncated": findings.is_truncated, "unchecked": findings.unchecked},
        }],
    })
}

fn rule(id: &str) -> Value {
    let Some(rule) = CATALOG.rule(id) else { return json!({"id": id}) };
    json!({
        "id": id,
        "shortDescription": {"text": id},
        "fullDescription": {"text": plain(rule.reason)},
        "help": {"text": plain(rule.remedy)},
    })
}

fn result(located: &Located) -> Value {
    let finding = &located.finding;
    json!({
        "ruleId": finding.rule,
        "level": located.level(),
        "message": {"text": plain(&finding.message)},
        "locations": located.path_in_repository().iter().map(|path| location(path, located)).collect::<Value>(),
        "properties": {"pool": finding.pool, "address": finding.address, "pointer": finding.pointer, "fix": finding.fix},
    })
}

/// In SARIF, even a plain message makes a link of `[text](target)`, and a placeholder of `{0}`.
fn plain(text: &str) -> String {
    text.replace('\\', r"\\").replace('[', r"\[").replace(']', r"\]").replace('{', "{{").replace('}', "}}")
}

fn location(path: &str, located: &Located) -> Value {
    json!({"physicalLocation": {
        "artifactLocation": {"uri": utf8_percent_encode(path, ESCAPED_IN_PATH).to_string()},
        "region": {"startLine": located.line.unwrap_or(1), "startColumn": located.column.unwrap_or(1)},
    }})
}
