//! Gives an indented heredoc the text that Terraform gives it. The parser's own version loses carriage returns, and
//! one byte of difference in user data replaces a pool.

use hcl_edit::Span;
use hcl_edit::template::HeredocTemplate;

/// The text before, between and after the interpolations of a heredoc that was parsed from `source`.
pub fn texts(heredoc: &HeredocTemplate, source: &str) -> Option<Vec<String>> {
    let span = heredoc.template.span()?;
    let opening = source.get(..span.start)?.trim_end().strip_suffix(heredoc.delimiter.as_str())?;
    let (mut texts, mut position) = (Vec::new(), span.start);
    for element in heredoc.template.iter().filter(|element| element.is_interpolation()) {
        let inside = element.span()?;
        texts.push(source.get(position..inside.start)?);
        position = inside.end;
    }
    texts.push(source.get(position..span.end)?);
    Some(if opening.ends_with("<<-") { dedented(&texts) } else { texts.into_iter().map(Into::into).collect() })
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
