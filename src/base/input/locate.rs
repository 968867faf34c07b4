//! Finds the text that a JSON Pointer names, in JSON or YAML.

use std::cell::OnceCell;
use std::ops::Range;

use serde_saphyr::granit_parser::{Event, Parser, StrInput};

use super::{Json, Source, Syntax};
use crate::base::{Pointer, limits};

/// Where each value of a text is. Several YAML documents count as a list, as they do for `Document`.
#[derive(Debug)]
pub struct Locator(Option<Place>);

#[derive(Debug)]
struct Place {
    span: Range<usize>,
    /// Where its key begins, or the value itself if it has none.
    head: usize,
    /// In JSON they are found when they are first asked for.
    children: OnceCell<Children>,
}

/// Of a repeated key the last, which is the one that is read.
type Children = foldhash::HashMap<String, Place>;

impl Locator {
    pub fn new(Source { text, syntax, .. }: &Source) -> Self {
        Self(match syntax {
            Ok(Syntax::Json) => Json::parse(text).ok().map(|json| in_json(json, 0)),
            _ => in_yaml(text),
        })
    }

    /// In the same `text`, the value at `pointer` from its key on, or else the nearest value around it. `None` only if
    /// the text does not parse.
    pub fn find(&self, text: &str, pointer: &Pointer) -> Option<Range<usize>> {
        let mut place = self.0.as_ref()?;
        for token in pointer.tokens() {
            let children = place.children.get_or_init(|| children_in_json(text, &place.span));
            let Some(child) = children.get(&*token) else { break };
            place = child;
        }
        Some(place.head..place.span.end)
    }
}

/// `offset` is where the text that `json` was parsed from begins.
fn in_json(json: Json, offset: usize) -> Place {
    let (span, head) = (json.span(), json.entry_span().start);
    Place { span: offset + span.start..offset + span.end, head: offset + head, children: OnceCell::new() }
}

fn children_in_json(text: &str, span: &Range<usize>) -> Children {
    let children = Json::parse(&text[span.clone()]).into_iter().flat_map(Json::children);
    children.map(|(token, child)| (token, in_json(child, span.start))).collect()
}

fn in_yaml(text: &str) -> Option<Place> {
    let mut events = Events(Parser::new_from_str(text));
    let mut documents = Vec::new();
    loop {
        let (event, span) = events.next()?;
        if matches!(event, Event::StreamEnd { .. }) {
            break;
        }
        let is_null = event.scalar().is_some_and(|(text, _)| matches!(text, "" | "~" | "null" | "Null" | "NULL"));
        documents.extend(Some(events.place(&event, span, 0)?).filter(|_| !is_null));
    }
    if documents.len() <= 1 {
        return documents.pop();
    }
    let children: Children =
        documents.into_iter().enumerate().map(|(index, place)| (index.to_string(), place)).collect();
    Some(Place { span: 0..text.len(), head: 0, children: children.into() })
}

struct Events<'a>(Parser<'a, StrInput<'a>>);

impl<'a> Events<'a> {
    /// The next event that begins or ends a value.
    fn next(&mut self) -> Option<(Event<'a>, Range<usize>)> {
        loop {
            let (event, span) = self.0.next_event()?.ok()?;
            if event.is_node() || is_end(&event) {
                return Some((event, span.byte_range()?));
            }
        }
    }

    fn place(&mut self, event: &Event<'a>, span: Range<usize>, depth: usize) -> Option<Place> {
        let mut place = Place { head: span.start, span, children: Children::default().into() };
        let mut children = Children::default();
        let is_mapping = matches!(event, Event::MappingStart { .. });
        if !is_mapping && !matches!(event, Event::SequenceStart { .. }) {
            return Some(place);
        }
        if depth > limits::NESTING {
            return None;
        }
        loop {
            let (first, first_span) = self.next()?;
            if is_end(&first) {
                // Only a bracket has a width. An indented collection ends with its last value.
                place.span.end = if first_span.is_empty() { place.span.end } else { first_span.end };
                return Some(Place { children: children.into(), ..place });
            }
            let (token, child) = if is_mapping {
                let (value, span) = self.next()?;
                // A key with nothing after it stands for its value.
                let is_blank = span.is_empty() && value.scalar().is_some();
                let child = self.place(&value, if is_blank { first_span.clone() } else { span }, depth + 1)?;
                (first.scalar()?.0.to_owned(), Place { head: first_span.start, ..child })
            } else {
                (children.len().to_string(), self.place(&first, first_span, depth + 1)?)
            };
            place.span.end = place.span.end.max(child.span.end);
            children.insert(token, child);
        }
    }
}

fn is_end(event: &Event) -> bool {
    matches!(event, Event::SequenceEnd { .. } | Event::MappingEnd { .. } | Event::StreamEnd { .. })
}
