//! Findings with their places in files, and the forms in which people and CI read them.

mod github;
mod sarif;
mod secrets;
mod source;
mod text;

use std::collections::HashMap;
use std::ops::Range;

use serde::Serialize;
use serde_json::json;

pub use self::source::SourceMap;
use super::{FAILED, REFUSED, output};
use crate::base::{Pointer, Source, Unreadable};
use crate::model::{Finding, Level, Operation, Severity};
use crate::terraform::{ImportFinding, NOT_CARRIED};

/// Stands in for a rule where a file could not be checked at all.
const UNREADABLE: &str = "unreadable";
/// A warning that every pool gets would bury the others.
const REPEATS_ASIDE: usize = 5;

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Format {
    /// With the marked source, as a compiler would
    Text,
    Json,
    /// Annotations for GitHub Actions
    Github,
    /// SARIF 2.1.0, for code scanning
    Sarif,
}

#[derive(Serialize)]
pub struct Located {
    #[serde(flatten)]
    finding: Finding,
    file: Option<String>,
    /// From 1.
    line: Option<usize>,
    /// From 1, in characters.
    column: Option<usize>,
    #[serde(skip)]
    excerpt: Excerpt,
}

enum Excerpt {
    None,
    /// The line could give a secret away.
    Withheld,
    /// A line that is safe to show, and the bytes of it to mark.
    Line(String, Range<usize>),
}

impl From<Finding> for Located {
    fn from(finding: Finding) -> Self {
        Self { finding, file: None, line: None, column: None, excerpt: Excerpt::None }
    }
}

impl Located {
    /// The pool and the pointer, as far as there are any.
    fn subject(&self) -> Option<String> {
        match (&self.finding.pool, self.finding.pointer.as_str()) {
            (None, "") => None,
            (None, pointer) => Some(format!("at {pointer}")),
            (Some(pool), "") => Some(format!("in pool {pool}")),
            (Some(pool), pointer) => Some(format!("in pool {pool}, at {pointer}")),
        }
    }

    /// The fix in words.
    fn advice(&self) -> Option<String> {
        let step = |operation: &Operation| match operation {
            Operation::Add { path, value } => format!("add {value} at {path}"),
            Operation::Replace { path, value } => format!("set {path} to {value}"),
            Operation::Remove { path } => format!("remove {path}"),
            Operation::Move { from, path } => format!("move {from} to {path}"),
        };
        let steps: Vec<String> = self.finding.fix.iter().map(step).collect();
        (!steps.is_empty()).then(|| steps.join(", then "))
    }

    fn level(&self) -> &'static str {
        if self.finding.is_error() { "error" } else { "warning" }
    }
}

#[derive(Default)]
pub struct Findings {
    pub list: Vec<Located>,
    pub is_truncated: bool,
}

impl Findings {
    pub fn add_unreadable(&mut self, file: &str, cause: &Unreadable) {
        self.add_error(UNREADABLE, file, cause.line(), format!("The file cannot be read. {cause}"));
    }

    /// Adds findings in Terraform files.
    pub fn add_placed(&mut self, files: &[Source], found: Vec<ImportFinding>, is_truncated: bool) {
        let maps: HashMap<&str, SourceMap<'_>> = files.iter().map(|file| (&*file.name, SourceMap::new(file))).collect();
        self.list.extend(found.into_iter().map(|found| maps[found.file.as_str()].imported(found)));
        self.is_truncated |= is_truncated;
    }

    /// For the result of an import that says what it lost.
    pub fn add_loss(&mut self, file: &str, loss: &str) {
        let advice = "Mend that and import again or, if it is meant, delete that finding from the input.";
        self.add_error(NOT_CARRIED.id, file, None, format!("The import is not whole. {loss} {advice}"));
    }

    fn add_error(&mut self, rule: &str, file: &str, line: Option<usize>, message: String) {
        let finding = Finding {
            rule: rule.into(),
            severity: Severity::Error,
            pointer: Pointer::ROOT,
            message,
            fix: Vec::new(),
            pool: None,
            level: Level::Unwaivable,
        };
        self.list.push(Located { file: Some(file.into()), line: line.filter(|line| *line > 0), ..finding.into() });
    }

    pub fn append(&mut self, other: Self) {
        self.list.extend(other.list);
        self.is_truncated |= other.is_truncated;
    }

    pub fn errors(&self) -> usize {
        self.list.iter().filter(|located| located.finding.is_error()).count()
    }

    pub fn exit_code(&self) -> u8 {
        if self.list.iter().any(|located| located.finding.rule == UNREADABLE) {
            FAILED
        } else if self.errors() > 0 {
            REFUSED
        } else {
            0
        }
    }

    /// For a command whose result they are.
    pub fn print(&self, format: Format) -> anyhow::Result<()> {
        output::print(match format {
            Format::Text => text::write(self, usize::MAX, output::takes_colour(&std::io::stdout())),
            Format::Github => github::write(self),
            Format::Sarif => output::json(&sarif::log(self))?,
            Format::Json => output::json(
                &json!({"valid": self.errors() == 0, "findings": self.list, "findings_truncated": self.is_truncated}),
            )?,
        })
    }

    /// For a command whose result is something else.
    pub fn print_aside(&self) {
        output::print_aside(&text::write(self, REPEATS_ASIDE, output::takes_colour(&std::io::stderr())));
    }
}
