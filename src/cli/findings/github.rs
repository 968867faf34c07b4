//! Findings as the workflow commands that GitHub Actions turns into annotations.

use super::{Findings, Located};
use crate::cli::output::harmless;

pub fn write(findings: &Findings) -> String {
    let mut text: String = findings.folded().into_iter().map(annotation).collect();
    if findings.is_truncated {
        text += "::notice::There are more findings than these.\n";
    }
    text
}

fn annotation((located, more): (&Located, usize)) -> String {
    let properties = [
        ("file", located.path_in_repository()),
        ("line", located.line.map(|line| line.to_string())),
        ("col", located.column.map(|column| column.to_string())),
        ("title", Some(located.finding.rule.clone())),
    ];
    let property = |(name, value): (&str, Option<String>)| {
        Some(format!("{name}={}", escaped(&value?).replace(':', "%3A").replace(',', "%2C")))
    };
    let properties: Vec<String> = properties.into_iter().filter_map(property).collect();
    let fix = located.advice().map(|advice| format!("fix: {advice}"));
    let lines = [Some(located.finding.message.clone()), located.subject(more), fix];
    let lines: Vec<String> = lines.iter().flatten().map(|line| escaped(line)).collect();
    format!("::{} {}::{}\n", located.level(), properties.join(","), lines.join("%0A"))
}

pub fn escaped(text: &str) -> String {
    harmless(text).replace('%', "%25")
}
