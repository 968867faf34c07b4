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
            "properties": {"findingsTruncated": findings.is_truncated},
        }],
    })
}

fn rule(id: &str) -> Value {
    let Some(rule) = CATALOG.rule(id) else { return json!({"id": id}) };
    json!({
        "id": id,
        "shortDescription": {"text": id},
        "fullDescription": {"text": rule.reason},
        "help": {"text": rule.remedy},
    })
}

fn result(located: &Located) -> Value {
    let finding = &located.finding;
    // In SARIF, even a plain message makes a link of [text](target).
    let message = finding.message.replace('\\', r"\\").replace('[', r"\[").replace(']', r"\]");
    json!({
        "ruleId": finding.rule,
        "level": located.level(),
        "message": {"text": message},
        "locations": located.file.iter().map(|file| location(file, located)).collect::<Value>(),
        "properties": {"pool": finding.pool, "pointer": finding.pointer, "fix": finding.fix},
    })
}

fn location(file: &str, located: &Located) -> Value {
    let path = file.replace(std::path::MAIN_SEPARATOR, "/");
    json!({"physicalLocation": {
        "artifactLocation": {"uri": utf8_percent_encode(&path, ESCAPED_IN_PATH).to_string()},
        "region": {"startLine": located.line.unwrap_or(1), "startColumn": located.column.unwrap_or(1)},
    }})
}
