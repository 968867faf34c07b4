//! Writes labels, taints and tags. The new pool can do without one that the target refuses.

use serde_json::{Value, json};

use super::Writer;
use super::writer::place;
use crate::base::{expr, hcl, quoted};
use crate::model::kubernetes::is_under;
use crate::model::{Entries, Fact, Kind, State, Taint};

impl Writer<'_> {
    pub fn map(&mut self, path: &str, entries: &Entries) {
        self.respelt_map(path, entries, str::to_owned);
    }

    /// Writes the entries that there is room for, with each key and plain value in the target's spelling.
    pub fn respelt_map(&mut self, path: &str, entries: &Entries, respell: fn(&str) -> String) {
        if let State::Expression(source) = &entries.whole.state {
            self.put(path, &entries.whole, expr::wrap(source));
            self.approximate(&entries.whole, format!("The expression is kept, and must give what {path} allows."));
        }
        let most = self.most_items(path);
        let mut map = serde_json::Map::new();
        for (key, fact, value) in self.usable(entries) {
            let (new_key, new_value) =
                (respell(key), value.as_str().map_or_else(|| value.clone(), |text| respell(text).into()));
            if map.len() < most && !map.contains_key(&new_key) {
                if new_key != key || new_value != value {
                    let shown = new_value.as_str().map(|text| format!(": {}", quoted(text))).unwrap_or_default();
                    self.approximate(fact, format!("In {path} this is spelt {}{shown}.", quoted(&new_key)));
                }
                self.note_origin(place(path).key(&new_key), fact, true);
                map.insert(new_key, new_value);
            }
        }
        if !map.is_empty() {
            self.set(path, map);
        }
    }

    /// Writes entries as blocks with a `key` and a `value`.
    pub fn pairs(&mut self, path: &str, entries: &Entries) {
        for (key, fact, value) in self.usable(entries) {
            self.push(path, fact, json!({"key": key, "value": value}));
        }
    }

    pub fn taints(&mut self, path: &str, taints: &[Fact<Taint>], spell: fn(&Taint) -> Value) {
        for (fact, taint) in taints.iter().filter_map(|fact| Some((fact, fact.known()?))) {
            if self.may_carry(fact, taint.key.as_str().unwrap_or_default()) {
                self.push(path, fact, spell(taint));
            }
        }
    }

    /// Adds to a list, if there is room.
    pub fn push<T>(&mut self, path: &str, fact: &Fact<T>, item: Value) {
        let (most, list) = (self.most_items(path), self.slot(path));
        if list.is_null() {
            *list = json!([]);
        }
        if let Some(items) = list.as_array_mut().filter(|items| items.len() < most) {
            let index = items.len();
            items.push(item);
            self.note_origin(place(path).index(index), fact, true);
        }
    }

    /// Adds an entry to a map that is already written, be it an expression.
    pub fn add_entry(&mut self, path: &str, key: &str, value: &str) {
        let map = self.slot(path);
        match expr::source_of(map) {
            Some(source) => {
                *map = expr::wrap(format!(
                    "merge({source}, {{ {} = {} }})",
                    hcl::text::literal(key),
                    hcl::text::literal(value)
                ))
            }
            None => map[key] = value.into(),
        }
    }

    fn usable<'e>(&self, entries: &'e Entries) -> Vec<(&'e str, &'e Fact<String>, Value)> {
        let with_value = |(key, fact): &'e (String, Fact<String>)| match &fact.state {
            State::Expression(source) => Some((key.as_str(), fact, expr::wrap(source))),
            _ => Some((key.as_str(), fact, fact.known()?.as_str().into())),
        };
        entries.items.iter().filter(|(key, fact)| self.may_carry(fact, key)).filter_map(with_value).collect()
    }

    fn may_carry<T>(&self, fact: &Fact<T>, key: &str) -> bool {
        let is_of = |kind: &Kind| kind.hooks.capacity.domains.iter().any(|domain| is_under(key, domain));
        !self.refused.contains_key(&fact.at) && (!is_of(self.source.kind) || is_of(self.to))
    }

    fn most_items(&self, path: &str) -> usize {
        let checks = self.argument(path).into_iter().flat_map(|argument| &argument.checks);
        checks.filter_map(|limits| limits.max_items).chain(self.caps.get(path).copied()).min().unwrap_or(usize::MAX)
    }
}
