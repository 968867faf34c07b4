//! JSON through serde_json, with a visitor that notices duplicate keys and depth.

use std::fmt;

use serde::de::{self, DeserializeSeed, MapAccess, SeqAccess, Visitor};
use serde_json::map::Entry;
use serde_json::{Map, Value};

use super::{Document, Progress, Step, Unreadable};

pub fn parse(text: &str) -> Result<Document, Unreadable> {
    let mut progress = Progress::new(text);
    let mut parser = serde_json::Deserializer::from_str(text);
    match Builder(&mut progress).deserialize(&mut parser).and_then(|value| parser.end().map(|()| value)) {
        Ok(value) => Ok(Document { value, duplicates: progress.duplicates }),
        Err(error) => Err(progress.out_of_memory().unwrap_or_else(|| error.into())),
    }
}

struct Builder<'a>(&'a mut Progress);

impl<'de> DeserializeSeed<'de> for Builder<'_> {
    type Value = Value;

    fn deserialize<D: de::Deserializer<'de>>(self, deserializer: D) -> Result<Value, D::Error> {
        deserializer.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Builder<'_> {
    type Value = Value;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a JSON value")
    }

    fn visit_unit<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_bool<E>(self, value: bool) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_i64<E>(self, value: i64) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_u64<E>(self, value: u64) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_f64<E>(self, value: f64) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_str<E>(self, value: &str) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut sequence: A) -> Result<Value, A::Error> {
        self.0.check_depth(1).map_err(de::Error::custom)?;
        let mut items = Vec::new();
        loop {
            self.0.steps.push(Step::Index(items.len()));
            let item = sequence.next_element_seed(Builder(self.0))?;
            self.0.steps.pop();
            let Some(item) = item else { return Ok(items.into()) };
            self.0.spend(None, &item).map_err(de::Error::custom)?;
            items.push(item);
        }
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<Value, A::Error> {
        self.0.check_depth(1).map_err(de::Error::custom)?;
        let mut object = Map::new();
        while let Some(key) = entries.next_key()? {
            self.0.steps.push(Step::Key(key));
            let value = entries.next_value_seed(Builder(self.0))?;
            let key = self.0.leave_key();
            self.0.spend(Some(&key), &value).map_err(de::Error::custom)?;
            match object.entry(key) {
                Entry::Vacant(entry) => drop(entry.insert(value)),
                Entry::Occupied(mut entry) => {
                    self.0.note_duplicate(entry.key());
                    entry.insert(value);
                }
            }
        }
        Ok(object.into())
    }
}
