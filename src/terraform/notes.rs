//! Gathers findings with their places in the files.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use super::ImportFinding;
use super::import::rules::{LEFT_BEHIND, NOT_CARRIED};
use super::syntax::Cause;
use crate::base::eval::Origin;
use crate::base::{Pointer, Source, Unreadable, limits, quoted};
use crate::engine::TOO_DEEP;
use crate::model::{Catalog, Finding, Rule};

/// Of each severity, over all pools.
const MOST_FINDINGS: usize = 50 * limits::FINDINGS;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Location {
    pub file: usize,
    pub span: Range<usize>,
}

impl From<Origin> for Location {
    fn from(origin: Origin) -> Self {
        Self { file: origin.file as usize, span: origin.span() }
    }
}

/// Where the parts of a pool, or of the settings, came from.
#[derive(Debug, Default)]
pub struct Places(HashMap<Pointer, Location>);

impl Places {
    pub fn insert(&mut self, pointer: Pointer, at: &Location) {
        self.0.insert(pointer, at.clone());
    }

    pub fn insert_parts(&mut self, whole: &Pointer, at: &Location, parts: Vec<(String, Range<usize>)>) {
        self.0.extend(parts.into_iter().map(|(token, span)| (whole.key(&token), Location { file: at.file, span })));
    }

    pub fn nearest(&self, pointer: &Pointer) -> Location {
        let outwards = std::iter::successors(Some(pointer.clone()), |at| (*at != Pointer::ROOT).then(|| at.parent()));
        outwards.filter_map(|pointer| self.0.get(&pointer)).next().cloned().unwrap_or_default()
    }
}

pub struct Notes {
    pub catalog: &'static Catalog,
    /// Valid Terraform that a stack has no place for. Only an import reports it.
    pub leftovers: Vec<(Finding, Location)>,
    /// The first place that is nested past the limit.
    pub too_deep: Option<(Location, String)>,
    findings: Vec<(Finding, Location)>,
    /// A dynamic block's content is read once for each element.
    seen: HashSet<(Location, Option<String>, String)>,
    counts: HashMap<(Option<String>, bool), usize>,
    totals: [usize; 2],
    /// Text that no finding may mark, as the command line prints what is marked.
    hidden: Vec<Location>,
    pub is_truncated: bool,
}

impl Notes {
    pub fn new(catalog: &'static Catalog) -> Self {
        let (leftovers, findings, seen, counts, hidden) = Default::default();
        Self { catalog, leftovers, too_deep: None, findings, seen, counts, totals: [0; 2], hidden, is_truncated: false }
    }

    pub fn push(&mut self, finding: Finding, at: &Location) {
        if finding.rule == TOO_DEEP.id {
            self.too_deep.get_or_insert_with(|| (at.clone(), finding.message.clone()));
        }
        let subject = finding.address.clone().or_else(|| finding.pool.clone());
        let key = (at.clone(), subject.clone(), finding.message.clone());
        let total = &mut self.totals[usize::from(finding.is_error())];
        // Resources that are merely left behind can be many, and must not crowd out the rest.
        let count = self.counts.entry((subject, finding.rule == LEFT_BEHIND.id)).or_default();
        if *total >= MOST_FINDINGS || (*count >= limits::FINDINGS && !finding.is_error()) {
            self.is_truncated = true;
        } else if self.seen.insert(key) {
            (*total, *count) = (*total + 1, *count + 1);
            self.findings.push((finding, at.clone()));
        }
    }

    /// Adds a finding that is about no one pool.
    pub fn add(&mut self, rule: &Rule, at: &Location, message: impl Into<String>) {
        self.push(finding(rule, None, &Pointer::ROOT, message), at);
    }

    /// Notes a block that could not be read.
    pub fn skip(&mut self, name: &str, at: &Location, cause: impl Into<Cause>) {
        self.skip_part(None, &Pointer::ROOT, name, at, cause.into());
    }

    pub fn skip_part(&mut self, pool: Option<&str>, pointer: &Pointer, name: &str, at: &Location, cause: Cause) {
        let skipped =
            finding(&NOT_CARRIED, pool, pointer, format!("{} is not carried over: {}.", quoted(name), cause.text));
        if cause.is_too_deep {
            self.too_deep.get_or_insert_with(|| (at.clone(), skipped.message.clone()));
        }
        self.push(skipped, at);
    }

    /// For a file that does not parse, beside others that do.
    pub fn add_unreadable(&mut self, file: usize, text: &str, cause: &Unreadable) {
        let before = |line: usize| text.split_inclusive('\n').take(line.saturating_sub(1)).map(str::len).sum();
        let span = cause.line().map(before).map_or(0..0, |start: usize| start..start + 1);
        self.hide(&Location { file, span: 0..text.len() });
        self.add(&NOT_CARRIED, &Location { file, span }, format!("The file cannot be read. {cause}"));
    }

    pub fn add_leftover(&mut self, finding: Finding, at: &Location) {
        self.leftovers.push((finding, at.clone()));
    }

    pub fn leave_behind(&mut self, at: &Location, message: impl Into<String>) {
        self.add_leftover(finding(&LEFT_BEHIND, None, &Pointer::ROOT, message), at);
    }

    pub fn leave_whole(&mut self, what: &str, at: &Location) {
        self.leave_behind(at, format!("{what} is not imported. Keep it in your own Terraform files."));
    }

    pub fn hide(&mut self, at: &Location) {
        self.hidden.push(at.clone());
    }

    /// In the order of the files.
    pub fn into_findings(mut self, files: &[Source]) -> Vec<ImportFinding> {
        self.findings.sort_by_key(|(finding, at)| (at.file, at.span.start, finding.severity));
        self.hidden.sort_by_key(|at| (at.file, at.span.start));
        let hidden = |file: usize| {
            let first = self.hidden.partition_point(|at| at.file < file);
            self.hidden[first..].iter().take_while(move |at| at.file == file).map(|at| &at.span)
        };
        let lines: Vec<_> =
            files.iter().enumerate().map(|(file, source)| Lines::of(&source.text, hidden(file))).collect();
        let place = |(finding, at): (Finding, Location)| {
            let (Source { name, text, .. }, lines) = (&files[at.file], &lines[at.file]);
            let line = Some(lines.index(at.span.start)).filter(|_| at.span != (0..0));
            // A block is marked by its first line.
            let marked = line.filter(|line| !lines.is_hidden(*line)).and_then(|_| text.get(at.span.clone()));
            let span =
                marked.and_then(|text| text.lines().next()).map(|first| at.span.start..at.span.start + first.len());

            ImportFinding { finding, file: name.into(), line: line.map(|index| index + 1), span }
        };
        self.findings.into_iter().map(place).collect()
    }
}

pub fn finding(rule: &Rule, pool: Option<&str>, pointer: &Pointer, message: impl Into<String>) -> Finding {
    Finding::new(rule, pointer, message).in_pool(pool)
}

struct Lines {
    ends: Vec<usize>,
    hidden: Vec<bool>,
}

impl Lines {
    /// `hidden` comes in the order of its starts.
    fn of<'h>(text: &str, hidden: impl Iterator<Item = &'h Range<usize>>) -> Self {
        let mut lines = Self { ends: text.match_indices('\n').map(|(offset, _)| offset).collect(), hidden: Vec::new() };
        for span in hidden {
            let (first, last) = (lines.index(span.start), lines.index(span.end));
            lines.hidden.resize(lines.hidden.len().max(first), false);
            lines.hidden.resize(lines.hidden.len().max(last + 1), true);
        }
        lines
    }

    fn index(&self, offset: usize) -> usize {
        self.ends.partition_point(|end| *end < offset)
    }

    fn is_hidden(&self, line: usize) -> bool {
        self.hidden.get(line) == Some(&true)
    }
}
