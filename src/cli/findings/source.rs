//! Gives a finding its line and column in a file, and the line itself where that is safe to show.

use std::ops::Range;

use super::{Excerpt, Located, secrets};
use crate::base::input::Locator;
use crate::base::{Pointer, Source};
use crate::cli::output::harmless;
use crate::model::Finding;
use crate::terraform::ImportFinding;

/// In bytes. A longer line was written by a program.
const LONGEST_LINE: usize = 4096;

pub struct SourceMap<'a> {
    name: &'a str,
    text: &'a str,
    line_starts: Vec<usize>,
    /// The bytes that begin no character. With them a column needs no count along its line, which may be the whole file.
    trailing_bytes: Vec<usize>,
    locator: Option<Locator>,
    is_withheld: bool,
}

impl<'a> SourceMap<'a> {
    /// For a Terraform file, of which the reader of Terraform decides what may be shown.
    pub fn new(file: &'a Source) -> Self {
        let text = file.text.as_str();
        let breaks = text.match_indices(['\n', '\r']).filter(|(offset, _)| !text[*offset..].starts_with("\r\n"));
        let line_starts = std::iter::once(0).chain(breaks.map(|(offset, _)| offset + 1)).collect();
        let trailing_bytes = (0..text.len()).filter(|offset| !text.is_char_boundary(*offset)).collect();
        Self { name: &file.name, text, line_starts, trailing_bytes, locator: None, is_withheld: false }
    }

    pub fn of_pools(file: &'a Source, has_settings: bool) -> Self {
        let source = Self::new(file);
        // Any variable's default may be the password of a pool, in this file or another.
        let is_withheld = secrets::may_be_in_pools(source.text) || (has_settings && source.text.contains("default"));
        Self { locator: Some(Locator::new(file)), is_withheld, ..source }
    }

    pub fn at_pointer(&self, finding: Finding, pointer: &Pointer) -> Located {
        self.at(finding, self.locator.as_ref().and_then(|locator| locator.find(self.text, pointer)))
    }

    pub fn imported(&self, found: ImportFinding) -> Located {
        match found.span {
            None if found.line.is_some() => {
                Located { line: found.line, excerpt: Excerpt::Withheld, ..self.at(found.finding, None) }
            }
            span => self.at(found.finding, span),
        }
    }

    fn at(&self, finding: Finding, span: Option<Range<usize>>) -> Located {
        let located = Located { file: Some(self.name.into()), ..finding.into() };
        let Some(span) = span.filter(|span| self.text.get(span.clone()).is_some()) else { return located };
        let number = self.line_starts.partition_point(|start| *start <= span.start);
        let (start, end) =
            (self.line_starts[number - 1], self.line_starts.get(number).copied().unwrap_or(self.text.len()));
        let line = self.text[start..end].trim_end();
        let characters = |end: usize| end - self.trailing_bytes.partition_point(|offset| *offset < end);
        let before = characters(span.start) - characters(start);

        let excerpt = if line.len() > LONGEST_LINE {
            Excerpt::None
        } else if self.is_withheld || secrets::may_be_in_line(line) {
            Excerpt::Withheld
        } else {
            let marked = self.text[span.start..span.end.min(end)].chars().count();
            let line = harmless(line);
            let offset = |characters: usize| line.char_indices().nth(characters).map_or(line.len(), |(at, _)| at);
            let mark = offset(before)..offset(before + marked);
            Excerpt::Line(line, mark)
        };
        Located { line: Some(number), column: Some(before + 1), excerpt, ..located }
    }
}
