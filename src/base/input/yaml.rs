//! YAML from the parser's events.
//!
//! A YAML library would turn `0x10`, `010` or `True` into a number or a boolean before anyone knows that text
//! is wanted. Here a plain scalar is a number or a boolean only if JSON spells it that way, and the argument's
//! type decides the rest.

use std::collections::HashMap;

use serde_json::{Map, Number, Value};
use serde_saphyr::granit_parser::{Event, Marker, Parser, ScalarStyle, StrInput, Tag};

use super::{Document, Progress, Step, Unreadable, measure};
use crate::base::limits;

pub fn parse(text: &str) -> Result<Document, Unreadable> {
    // The parser would take it for the end of the text.
    if let Some((before, _)) = text.split_once('\0') {
        let (cause, line) = ("a control character".into(), before.split('\n').count());
        return Err(Unreadable::Syntax { language: "YAML", cause, line, column: 1 });
    }
    let mut builder = Builder {
        parser: Parser::new_from_str(text),
        at: Marker::new(0, 1, 0),
        progress: Progress::new(text),
        anchors: HashMap::new(),
        copied_bytes: 0,
    };
    let mut documents = builder.stream().map_err(|cause| {
        let (line, column) = (builder.at.line(), builder.at.col() + 1);
        builder.progress.out_of_memory().unwrap_or(Unreadable::Syntax { language: "YAML", cause, line, column })
    })?;
    let mut duplicates = builder.progress.duplicates;
    if documents.len() > 1 {
        return Ok(Document { value: documents.into(), duplicates });
    }
    duplicates = duplicates.iter().filter_map(|pointer| pointer.beneath("/0")).collect();
    Ok(Document { value: documents.pop().ok_or(Unreadable::Empty)?, duplicates })
}

struct Builder<'a> {
    parser: Parser<'a, StrInput<'a>>,
    at: Marker,
    progress: Progress,
    anchors: HashMap<usize, Value>,
    copied_bytes: usize,
}

impl<'a> Builder<'a> {
    fn next(&mut self) -> Result<Event<'a>, String> {
        loop {
            match self.parser.next_event().ok_or("an unexpected end")? {
                Ok((event, span)) => {
                    self.at = span.start;
                    if event.is_node()
                        || matches!(
                            event,
                            Event::SequenceEnd { .. } | Event::MappingEnd { .. } | Event::StreamEnd { .. }
                        )
                    {
                        return Ok(event);
                    }
                }
                Err(error) => {
                    self.at = *error.marker();
                    return Err(error.info());
                }
            }
        }
    }

    fn stream(&mut self) -> Result<Vec<Value>, String> {
        let mut documents = Vec::new();
        loop {
            let event = self.next()?;
            if matches!(event, Event::StreamEnd { .. }) {
                return Ok(documents);
            }
            self.progress.steps = vec![Step::Index(documents.len())];
            let document = self.value(event)?;
            self.progress.spend(None, &document)?;
            documents.extend(Some(document).filter(|document| !document.is_null()));
        }
    }

    fn value(&mut self, event: Event<'a>) -> Result<Value, String> {
        if let Some(anchor) = event.alias_id() {
            let value = self.anchors.get(&anchor).ok_or("an alias to a value that holds it")?.clone();
            self.charge(&value)?;
            return Ok(value);
        }
        let is_text = event.tag().map(text_tag).transpose()?.unwrap_or(false);
        let value = match event.scalar() {
            Some((text, ScalarStyle::Plain { .. })) if !is_text => plain_scalar(text),
            Some((text, _)) => text.into(),
            None if matches!(event, Event::SequenceStart { .. }) => self.sequence()?,
            None if matches!(event, Event::MappingStart { .. }) => self.mapping()?,
            None => return Err("a missing value".into()),
        };
        if let Some(anchor) = event.anchor_id() {
            self.charge(&value)?;
            self.anchors.insert(anchor, value.clone());
        }
        Ok(value)
    }

    fn sequence(&mut self) -> Result<Value, String> {
        // The first step is the document's own number, which is no nesting.
        self.progress.check_depth(0)?;
        let mut items = Vec::new();
        loop {
            let event = self.next()?;
            if matches!(event, Event::SequenceEnd { .. }) {
                return Ok(items.into());
            }
            self.progress.steps.push(Step::Index(items.len()));
            let item = self.value(event)?;
            self.progress.spend(None, &item)?;
            items.push(item);
            self.progress.steps.pop();
        }
    }

    fn mapping(&mut self) -> Result<Value, String> {
        self.progress.check_depth(0)?;
        let (mut object, mut merged) = (Map::new(), Vec::new());
        loop {
            let event = self.next()?;
            if matches!(event, Event::MappingEnd { .. }) {
                break;
            }
            let (key, style) = event.scalar().ok_or("a key that is not text")?;
            let is_merge = key == "<<" && matches!(style, ScalarStyle::Plain { .. });
            self.progress.steps.push(Step::Key(key.to_owned()));
            let next = self.next()?;
            let value = self.value(next)?;
            self.progress.spend(Some(key), &value)?;
            self.progress.steps.pop();
            match value {
                Value::Array(sources) if is_merge => merged.extend(sources),
                source if is_merge => merged.push(source),
                value => {
                    if object.insert(key.to_owned(), value).is_some() {
                        self.progress.note_duplicate(key);
                    }
                }
            }
        }
        for source in merged {
            let Value::Object(entries) = source else { return Err("a merge key whose value is not a mapping".into()) };
            for (key, value) in entries {
                object.entry(key).or_insert(value);
            }
        }
        Ok(object.into())
    }

    /// Counts a copy against the limits on aliases and on depth.
    fn charge(&mut self, value: &Value) -> Result<(), String> {
        let (bytes, depth) = measure(value);
        self.copied_bytes += size_of::<Value>() + bytes;
        if self.copied_bytes > limits::ALIAS_BYTES {
            return Err(format!("aliases that expand to more than {} MiB", limits::ALIAS_BYTES >> 20));
        }
        self.progress.check_depth(depth.saturating_sub(1))
    }
}

/// Whether the tag asks for text. A custom tag such as `!Ref` means something that would be lost.
fn text_tag(tag: &Tag) -> Result<bool, String> {
    match tag.core_suffix() {
        Some(suffix) => Ok(suffix == "str"),
        None => Err("a custom tag (put text that starts with ! in quotes)".into()),
    }
}

fn plain_scalar(text: &str) -> Value {
    match text {
        "" | "~" | "null" | "Null" | "NULL" => Value::Null,
        "true" => true.into(),
        "false" => false.into(),
        _ => text.parse::<Number>().map_or_else(|_| text.into(), Value::Number),
    }
}
