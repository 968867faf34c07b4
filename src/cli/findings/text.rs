//! Findings as a compiler would show them.

use std::collections::BTreeMap;

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};

use super::{Excerpt, Findings, Located};
use crate::base::counted;
use crate::cli::output::harmless;
use crate::model::Finding;

/// Shows the same warning at most `repeats` times, and counts the rest.
pub fn write(findings: &Findings, repeats: usize, in_colour: bool) -> String {
    let renderer = if in_colour { Renderer::styled() } else { Renderer::plain() };
    let (mut text, mut warnings) = (String::new(), BTreeMap::new());
    for (located, more) in findings.folded() {
        let Finding { rule, message, .. } = &located.finding;
        let seen = warnings.entry((rule, message)).or_insert(0);
        *seen += usize::from(!located.finding.is_error());
        if located.finding.is_error() || *seen <= repeats {
            text += &(renderer.render(&[group(located, more)]) + "\n\n");
        }
    }
    for ((rule, _), seen) in warnings.into_iter().filter(|(_, seen)| *seen > repeats) {
        let more = counted(seen - repeats, "more place");
        text += &format!("warning[{}]: The same in {more}. `poolsmith validate` shows each.\n\n", harmless(rule));
    }
    if findings.is_truncated {
        text += "There are more findings than these.\n\n";
    }
    text
}

fn group(located: &Located, more: usize) -> Group<'_> {
    let finding = &located.finding;
    let level = if finding.is_error() { Level::ERROR } else { Level::WARNING };
    let mut group = Group::with_title(level.primary_title(harmless(&finding.message)).id(harmless(&finding.rule)));
    match (located.file.as_deref().map(harmless), located.line, &located.excerpt) {
        (Some(file), Some(line), Excerpt::Line(text, mark)) => {
            let mark = AnnotationKind::Primary.span(mark.clone());
            group = group.element(Snippet::source(text).path(file).line_start(line).annotation(mark));
        }
        (Some(file), line, _) => {
            let origin = line.into_iter().fold(Origin::path(file), Origin::line);
            group = group.element(located.column.into_iter().fold(origin, Origin::char_column));
        }
        (None, ..) => {}
    }
    let withheld = matches!(located.excerpt, Excerpt::Withheld)
        .then(|| "the source is not shown, as it may hold a secret".to_owned());
    let notes = [(Level::NOTE, located.subject(more)), (Level::NOTE, withheld), (Level::HELP, located.advice())];
    group.elements(notes.into_iter().filter_map(|(level, text)| Some(level.message(harmless(&text?)))))
}
