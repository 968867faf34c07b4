//! Good specs that reach every argument of a kind, made from its cases and its description.

use std::collections::HashMap;

use poolsmith::CATALOG;
use poolsmith::model::{Admitted, Argument, Element, Finding, Kind, Lifetime, Nesting, Presence, Support, is_zero};
use serde_json::{Value, json};

use crate::support::{cases, pools};

/// For an argument that no case sets. Those that Poolsmith objects to are tried last.
const TEXTS: &[&str] = &[
    "sample",
    "other",
    "10s",
    "20s",
    "10",
    "20",
    "10%",
    "20%",
    "100Mi",
    "200Mi",
    "10.8.0.0/20",
    "10.9.0.0/20",
    "1.34",
    "1.35",
];

pub struct Specs {
    pub kind: &'static Kind,
    /// The good cases that hold no expression, the shortest first.
    good: Vec<Value>,
    values: HashMap<&'static str, Vec<Value>>,
}

impl Specs {
    pub fn of(kind: &str) -> Self {
        let accepted = cases::validation(kind).into_iter().filter(|case| case.expect == "accept").map(|case| case.spec);
        let edited = cases::impact(kind).into_iter().flat_map(|case| [case.from, case.to]);
        let mut specs = Self { kind: CATALOG.kind(kind).unwrap(), good: Vec::new(), values: HashMap::new() };
        let plain = accepted.chain(edited).filter(|spec| !spec.to_string().contains("\"$"));
        let mut good: Vec<_> = plain
            .filter(|spec| specs.errors(spec).is_empty())
            .map(|spec| pools::read(&specs.pool(&spec)).spec)
            .collect();
        good.sort_by_cached_key(|spec| spec.to_string().len());
        specs.good = good;
        let attributes = specs.arguments().into_iter().filter(|argument| !argument.is_block());
        specs.values = attributes.map(|argument| (argument.path.as_str(), specs.ranked_values(argument))).collect();
        specs
    }

    /// Every argument that the installed provider takes, at any depth.
    pub fn arguments(&self) -> Vec<&'static Argument> {
        let is_input = |argument: &&Argument| {
            let has = |block: &&Argument| self.is_installed(block.versions);
            argument.presence != Presence::Output && self.blocks_above(argument).iter().chain([argument]).all(has)
        };
        self.kind.spec().descendants().into_iter().filter(is_input).collect()
    }

    fn is_installed(&self, versions: Lifetime) -> bool {
        Admitted::by_default(self.kind.provider).support(versions) == Support::All
    }

    pub fn base(&self) -> &Value {
        &self.good[0]
    }

    pub fn pool(&self, spec: &Value) -> Value {
        json!({"name": "pool", "kind": self.kind.name, "spec": spec})
    }

    pub fn errors(&self, spec: &Value) -> Vec<Finding> {
        pools::findings(&self.pool(spec)).into_iter().filter(Finding::is_error).collect()
    }

    /// Where the argument is in a spec. Of repeatable blocks, the first is meant.
    pub fn pointer(&self, argument: &Argument) -> String {
        let step = |block: &&Argument| format!("/{}{}", block.name, if block.ty.is_sequence() { "/0" } else { "" });
        format!("{}/{}", self.blocks_above(argument).iter().map(step).collect::<String>(), argument.name)
    }

    fn blocks_above(&self, argument: &Argument) -> Vec<&'static Argument> {
        argument.path.match_indices('.').map(|(end, _)| self.kind.spec().find(&argument.path[..end]).unwrap()).collect()
    }

    /// Distinct values for the argument, the best first.
    pub fn values(&self, argument: &Argument) -> Vec<Value> {
        if !argument.is_block() {
            return self.values[argument.path.as_str()].clone();
        }
        let mut block = json!({});
        self.complete(&mut block, argument, None);
        vec![if argument.ty.is_sequence() { json!([block]) } else { block }]
    }

    fn ranked_values(&self, argument: &Argument) -> Vec<Value> {
        let pointer = self.pointer(argument);
        let seen = self.good.iter().filter_map(|spec| spec.pointer(&pointer).cloned());
        let bounds = argument.checks.iter().flat_map(|limits| [limits.min, limits.max]).flatten();
        let numbers = bounds.map(|bound| json!(bound as i64)).chain([2, 3, 100, 200, 2048, 4096].map(Value::from));
        let scalars: Vec<Value> = match argument.ty.element {
            Element::Bool => vec![true.into(), false.into()],
            Element::Number if argument.fractional => [json!(0.5), json!(0.25)].into_iter().chain(numbers).collect(),
            Element::Number => numbers.collect(),
            _ => TEXTS.iter().map(|text| json!(text)).collect(),
        };
        let is_installed = |choice: &&Value| {
            choice.as_str().and_then(|text| argument.value_versions.get(text)).is_none_or(|it| self.is_installed(*it))
        };
        let made = argument
            .choices()
            .iter()
            .filter(is_installed)
            .cloned()
            .chain(scalars)
            .map(|scalar| collect(argument, scalar));
        let mut values = Vec::new();
        for value in seen.chain(made) {
            if !values.contains(&value) {
                values.push(value);
            }
        }
        values.sort_by_cached_key(|value| {
            let mut spec = self.base().clone();
            self.block_of(&mut spec, argument, |_, _, _| {})[&argument.name] = value.clone();
            let is_refused = self.errors(&spec).iter().any(|error| error.pointer.is_within(&format!("/spec{pointer}")));
            (is_refused, is_zero(value), Some(value) == argument.default.as_ref())
        });
        values
    }

    /// A spec that sets the argument, and is as good as can be made.
    pub fn host(&self, argument: &Argument) -> Value {
        let having = |argument| {
            let pointer = self.pointer(argument);
            self.good.iter().find(|spec| spec.pointer(&pointer).is_some_and(|value| !is_zero(value)))
        };
        having(argument).cloned().unwrap_or_else(|| {
            let nearest = self.blocks_above(argument).into_iter().rev().find_map(having);
            self.fitted(nearest.unwrap_or(self.base()), argument)
        })
    }

    /// With a good value for the argument, with what must go with it, and without what must not.
    fn fitted(&self, spec: &Value, argument: &Argument) -> Value {
        let mut spec = spec.clone();
        self.block_of(&mut spec, argument, |value, block, wanted| self.complete(value, block, Some(wanted)));
        spec
    }

    /// With this value for the argument. Only blocks that have to be added are completed.
    pub fn with(&self, spec: &Value, argument: &Argument, value: Value) -> Value {
        let mut spec = spec.clone();
        let complete_if_new = |value: &mut Value, block: &Argument, wanted: &str| {
            if *value == json!({}) {
                self.complete(value, block, Some(wanted));
            }
        };
        self.block_of(&mut spec, argument, complete_if_new)[&argument.name] = value;
        spec
    }

    pub fn without(&self, spec: &Value, argument: &Argument) -> Value {
        let mut spec = spec.clone();
        self.block_of(&mut spec, argument, |_, _, _| {}).as_object_mut().unwrap().remove(&argument.name);
        spec
    }

    /// Goes down to the block that holds the argument, adding blocks as needed. `visit` gets each, with the next name.
    fn block_of<'v>(
        &self,
        spec: &'v mut Value,
        argument: &Argument,
        visit: impl Fn(&mut Value, &Argument, &str),
    ) -> &'v mut Value {
        let (mut value, mut block) = (spec, self.kind.spec());
        for inner in self.blocks_above(argument) {
            if value[&inner.name].is_null() || value[&inner.name] == json!([]) {
                value[&inner.name] = collect(inner, json!({}));
            }
            visit(value, block, &inner.name);
            value = if inner.ty.is_sequence() { &mut value[&inner.name][0] } else { &mut value[&inner.name] };
            block = inner;
        }
        visit(value, block, &argument.name);
        value
    }

    /// Adds `wanted` and whatever the block demands, and drops the rivals of `wanted`.
    fn complete(&self, value: &mut Value, block: &Argument, wanted: Option<&str>) {
        let entries = value.as_object_mut().unwrap();
        let is_wanted = |name: &String| Some(name.as_str()) == wanted;
        let required = block.inputs().filter(|argument| argument.presence == Presence::Required);
        let mut needed: Vec<&str> = required.map(|argument| argument.name.as_str()).chain(wanted).collect();
        for limits in &block.checks {
            for rivals in [&limits.at_most_one_of, &limits.exactly_one_of] {
                if rivals.iter().any(is_wanted) {
                    entries.retain(|name, _| is_wanted(name) || !rivals.contains(name));
                }
            }
            for group in [&limits.at_least_one_of, &limits.exactly_one_of] {
                if !group.iter().any(|name| is_wanted(name) || entries.contains_key(name)) {
                    needed.extend(group.first().map(String::as_str));
                }
            }
            if limits.all_or_none_of.iter().any(is_wanted) {
                needed.extend(limits.all_or_none_of.iter().map(String::as_str));
            }
        }
        // The providers cannot tell an empty block from none, and some crash on it.
        if needed.is_empty() && entries.is_empty() {
            needed.extend(block.inputs().next().map(|first| first.name.as_str()));
        }
        for argument in needed.into_iter().filter_map(|name| block.arguments.get(name)) {
            entries.entry(&argument.name).or_insert_with(|| self.values(argument).remove(0));
        }
    }
}

/// One element as a value of the argument's type.
pub fn collect(argument: &Argument, element: Value) -> Value {
    match argument.ty.nesting {
        Nesting::One => element,
        Nesting::List | Nesting::Set => json!([element]),
        Nesting::Map => json!({"key": element}),
    }
}
