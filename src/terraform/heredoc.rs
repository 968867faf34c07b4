//! Gives an indented heredoc the text that Terraform gives it. The parser's own version loses carriage returns, and
//! one byte of difference in user data replaces a pool.

use hcl_edit::Span;
use hcl_edit::expr::Expression;
use hcl_edit::template::{Element, HeredocTemplate, Template};
use hcl_edit::visit_mut::{self, VisitMut};

/// Mends each heredoc of `tree`, which was parsed from `source`. False if one's white space cannot be vouched for.
pub fn mend(tree: &mut Expression, source: &str) -> bool {
    let mut mender = Mender { source, is_exact: true };
    mender.visit_expr_mut(tree);
    mender.is_exact
}

/// Only text and interpolations: no directive, and no `~` that strips white space.
pub fn is_simple(template: &Template) -> bool {
    template.iter().all(|element| match element {
        Element::Literal(_) => true,
        Element::Interpolation(part) => !part.strip.strip_start() && !part.strip.strip_end(),
        Element::Directive(_) => false,
    })
}

struct Mender<'a> {
    source: &'a str,
    is_exact: bool,
}

impl VisitMut for Mender<'_> {
    fn visit_heredoc_template_mut(&mut self, heredoc: &mut HeredocTemplate) {
        self.is_exact &= is_simple(&heredoc.template) && self.restore(heredoc).is_some();
        visit_mut::visit_heredoc_template_mut(self, heredoc);
    }
}

impl Mender<'_> {
    fn restore(&self, heredoc: &mut HeredocTemplate) -> Option<()> {
        let span = heredoc.template.span()?;
        let opening = self.source.get(..span.start)?.trim_end().strip_suffix(heredoc.delimiter.as_str())?;
        if !opening.ends_with("<<-") {
            return Some(());
        }
        // The text is what lies between the interpolations.
        let (mut texts, mut position) = (Vec::new(), span.start);
        let mut interpolations = Vec::new();
        for element in heredoc.template.iter().filter(|element| element.is_interpolation()) {
            let inside = element.span()?;
            texts.push(self.source.get(position..inside.start)?);
            interpolations.push(element.clone());
            position = inside.end;
        }
        texts.push(self.source.get(position..span.end)?);

        let mut interpolations = interpolations.into_iter();
        heredoc.template.clear();
        for text in dedented(&texts) {
            heredoc.template.push(text);
            heredoc.template.extend(interpolations.next());
        }
        Some(())
    }
}

/// Takes off the indent that all lines share. A blank line neither counts nor changes.
fn dedented(texts: &[&str]) -> Vec<String> {
    let lines = |position: usize| {
        let count = texts[position].matches('\n').count();
        texts[position].split('\n').enumerate().map(move |(number, line)| {
            let precedes_interpolation = number == count && position + 1 < texts.len();
            let begins_line = position == 0 || number > 0;
            (line, begins_line && (precedes_interpolation || !line.trim().is_empty()))
        })
    };
    let indents = (0..texts.len()).flat_map(lines).filter(|(_, counts)| *counts);
    let indent = indents.map(|(line, _)| line.chars().take_while(|c| c.is_whitespace()).count()).min().unwrap_or(0);
    let cut = |(line, counts): (&str, bool)| line.chars().skip(if counts { indent } else { 0 }).collect::<String>();
    (0..texts.len()).map(|position| lines(position).map(cut).collect::<Vec<_>>().join("\n")).collect()
}
