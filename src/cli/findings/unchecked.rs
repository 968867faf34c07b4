//! What a check of Terraform could not see.

use std::path::Path;

use indexmap::IndexMap;
use serde::Serialize;

use super::Findings;
use crate::base::counted;
use crate::cli::output::harmless;
use crate::terraform::Unchecked;

const MOST_LINES: usize = 20;

#[derive(Serialize)]
pub struct Skipped {
    #[serde(flatten)]
    pub what: Unchecked,
    /// The root module, where several are checked.
    #[serde(skip_serializing_if = "Option::is_none")]
    folder: Option<String>,
}

impl Findings {
    pub fn add_unchecked(&mut self, unchecked: Vec<Unchecked>, module: Option<&Path>) {
        let folder = module.map(|module| module.display().to_string());
        self.unchecked.extend(unchecked.into_iter().map(|what| Skipped { what, folder: folder.clone() }));
    }

    pub fn unchecked_in_words(&self) -> String {
        let named = self.unchecked.iter().map(|Skipped { what, folder }| {
            let parts = folder.iter().chain([&what.address]).filter(|part| !part.is_empty());
            (parts.cloned().collect::<Vec<_>>().join(": "), &what.reason)
        });
        Some(in_words(named))
            .filter(|lines| !lines.is_empty())
            .map(|lines| format!("Not checked:\n{lines}\n"))
            .unwrap_or_default()
    }
}

/// A line for each reason, with the first address that has it.
pub fn in_words<'r>(unchecked: impl Iterator<Item = (String, &'r String)>) -> String {
    let mut reasons = IndexMap::new();
    unchecked.for_each(|(address, reason)| {
        _ = reasons.entry(reason).and_modify(|(_, more)| *more += 1).or_insert((address, 0))
    });
    let line = |(reason, (address, more)): (&&String, &(String, usize))| {
        let others = if *more == 0 { String::new() } else { format!(" and {}", counted(*more, "other")) };
        // A line that began with the user's text could be a command to a CI runner.
        format!("  - {}\n", harmless(format!("{address}{others}: {reason}").trim_start_matches(": ")))
    };
    let rest = reasons.len().checked_sub(MOST_LINES).filter(|rest| *rest > 0);
    let rest = rest.map(|rest| format!("  - {}, which --format json lists.\n", counted(rest, "more reason")));
    reasons.iter().take(MOST_LINES).map(line).chain(rest).collect()
}
