//! Works a body out into a spec.
//!
//! What stays unknown becomes an expression. Two such places are written alike only if they have the same value, which is
//! how the rules and the impact compare them.

use std::ops::Range;

use serde_json::{Map, Value as Json, json};

use super::{Assigned, Assignment, Body, Dynamic, Nested};
use crate::base::eval::{Cause, Data, Evaluator, Origin, Stop, Type, Unknown, Value, convert};
use crate::base::expr::is_marker;
use crate::base::hcl::text;
use crate::base::input::measure;
use crate::base::{DYNAMIC, Expression, Pointer, expr, print};
use crate::model::{Argument, Nesting, Presence};

/// What a block takes in memory beside its values, and how many times its own weight a value takes as JSON with its trace.
const BLOCK_UNITS: usize = 2048;
const UNITS_PER_BYTE: usize = 4;
/// Stands for a secret, whose value is never kept.
const SECRET: &str = "var.secret";

/// Where the parts of a spec came from.
#[derive(Clone, Debug, Default)]
pub struct Trace {
    /// In the order of their pointers.
    sources: Vec<Source>,
    pub gaps: Vec<Gap>,
    /// Computed arguments that came to nothing, where a running pool keeps what it has.
    pub emptied: Vec<Pointer>,
    /// Where the values of secret arguments were written.
    pub secrets: Vec<Origin>,
}

#[derive(Clone, Debug)]
pub struct Source {
    pub pointer: Pointer,
    /// The place in the pool's own body.
    pub written: Origin,
    /// Where its value was written.
    pub origin: Origin,
    /// It is a whole argument, as against a block or a part of an argument.
    pub is_argument: bool,
}

/// A value that is unknown.
#[derive(Clone, Debug)]
pub struct Gap {
    pub pointer: Pointer,
    pub causes: Vec<Cause>,
}

impl Trace {
    pub fn sources(&self) -> &[Source] {
        &self.sources
    }

    /// That of the place, or else of the closest one around it.
    pub fn nearest(&self, pointer: &Pointer) -> Option<&Source> {
        let mut outwards =
            std::iter::successors(Some(pointer.clone()), |at| (*at != Pointer::ROOT).then(|| at.parent()));
        outwards.find_map(|at| self.sources.get(self.sources.binary_search_by(|source| source.pointer.cmp(&at)).ok()?))
    }

    /// What holds this part of an argument.
    pub fn argument_around(&self, part: &Source) -> Option<&Source> {
        let outer = self.nearest(&part.pointer.parent()).filter(|outer| outer.pointer != part.pointer)?;
        if outer.is_argument { Some(outer) } else { self.argument_around(outer) }
    }

    pub fn add(&mut self, source: Source) {
        self.sources.insert(self.sources.partition_point(|other| other.pointer < source.pointer), source);
    }
}

pub struct Expansion<'x, 'a> {
    evaluator: &'x mut Evaluator<'a>,
    /// The module that the body is in. The same source means something else in another.
    module: &'x str,
    /// The dynamic blocks around what is being worked out, each with the position of its element.
    around: Vec<(&'x Dynamic, usize)>,
    /// Inside a dynamic block that may yield nothing.
    is_speculative: bool,
    trace: Trace,
}

/// One block to work out.
enum Yield<'b> {
    Plain(&'b Body),
    Element(&'b Body, &'b Dynamic, usize, Value),
    Unknown(&'b Body, &'b Dynamic, Vec<Cause>),
}

impl<'x, 'a> Expansion<'x, 'a> {
    /// The spec is not whole if the evaluator's budget is spent afterwards.
    pub fn run(evaluator: &'x mut Evaluator<'a>, module: &'x str, body: &'x Body, block: &Argument) -> (Json, Trace) {
        let mut expansion = Self::new(evaluator, module);
        let spec = expansion.body(body, Some(block), &block.pointer);
        (spec, expansion.finish())
    }

    /// The same for each pool that these blocks of a cluster yield. One that stands for unknown ones has the causes of that.
    pub fn run_each(
        evaluator: &'x mut Evaluator<'a>,
        module: &'x str,
        blocks: &'x [Nested],
        block: &Argument,
    ) -> Vec<(Json, Trace, Option<Vec<Cause>>)> {
        let mut expansion = Self::new(evaluator, module);
        let yields: Vec<_> = blocks.iter().flat_map(|nested| expansion.yields(nested)).collect();
        let one = |one: Yield<'x>| {
            let (one, causes) = match one {
                Yield::Unknown(body, dynamic, causes) => {
                    let element = Value::from(Unknown::new(Type::Unknown, causes.clone()));
                    (Yield::Element(body, dynamic, 0, element), Some(causes))
                }
                known => (known, None),
            };
            (expansion.block(&block.name, &one, Some(block), &block.pointer), expansion.finish(), causes)
        };
        yields.into_iter().map(one).collect()
    }

    fn new(evaluator: &'x mut Evaluator<'a>, module: &'x str) -> Self {
        Self { evaluator, module, around: Vec::new(), is_speculative: false, trace: Trace::default() }
    }

    fn finish(&mut self) -> Trace {
        let mut trace = std::mem::take(&mut self.trace);
        trace.sources.sort_by(|one, other| one.pointer.cmp(&other.pointer));
        trace.sources.dedup_by(|later, earlier| later.pointer == earlier.pointer);
        trace
    }

    fn spend(&self, units: usize) -> bool {
        self.evaluator.work.budget.spend(units).is_some()
    }

    fn note(&mut self, pointer: &Pointer, written: Origin, origin: Option<Origin>, is_argument: bool) {
        let origin = origin.unwrap_or(written);
        self.trace.sources.push(Source { pointer: pointer.clone(), written, origin, is_argument });
    }

    fn body(&mut self, body: &'x Body, block: Option<&Argument>, at: &Pointer) -> Json {
        let (mut spec, described) = (Map::new(), |name: &str| block?.arguments.get(name));
        if !self.spend(BLOCK_UNITS) {
            return spec.into();
        }
        self.note(at, body.at, None, false);
        let mut keep = |trace: &mut Trace, name: &String, value: Json| {
            let is_nothing = value.is_null() || value == "" || value.as_array().is_some_and(Vec::is_empty);
            if is_nothing && described(name).is_some_and(|argument| argument.presence == Presence::Computed) {
                trace.emptied.push(at.key(name));
            }
            spec.insert(name.clone(), value);
        };
        for assignment in &body.arguments {
            let value = self.assignment(assignment, described(&assignment.name), &at.key(&assignment.name));
            keep(&mut self.trace, &assignment.name, value);
        }
        for (name, blocks) in &body.blocks {
            let value = self.blocks(name, blocks, described(name), &at.key(name));
            keep(&mut self.trace, name, value);
        }
        spec.into()
    }

    fn assignment(
        &mut self,
        Assignment { at, value, .. }: &Assignment,
        argument: Option<&Argument>,
        pointer: &Pointer,
    ) -> Json {
        match value {
            Assigned::Verbatim(json) => {
                self.note(pointer, *at, None, true);
                if self.spend(measure(json).0) { json.clone() } else { Json::Null }
            }
            Assigned::Expression(tree) if argument.is_some_and(|argument| argument.sensitive) => {
                let value = self.evaluator.value_at(tree, Some(*at));
                self.note(pointer, *at, None, true);
                self.trace.secrets.extend(value.origin.into_iter().chain([*at]));
                if value.is_null() || value.text().is_ok_and(|text| text.is_empty()) {
                    Json::Null
                } else {
                    expr::wrap(SECRET)
                }
            }
            Assigned::Expression(tree) => {
                let first = self.trace.sources.len();
                let json = self.expression(tree, *at, pointer);
                self.trace.sources[first].is_argument = true;
                json
            }
        }
    }

    /// A list or a map that is written out is taken part by part, so that one that fails leaves the others.
    fn expression(&mut self, tree: &Expression, at: Origin, pointer: &Pointer) -> Json {
        let within = |spans: &[Range<usize>], index: usize| spans.get(index).map_or(at, |span| at.at(span));
        match tree.unwrapped() {
            Expression::List(items, spans) => {
                self.note(pointer, at, None, false);
                let item = |(index, item)| self.expression(item, within(spans, index), &pointer.index(index));
                items.iter().enumerate().map(item).collect()
            }
            Expression::Object(entries, spans)
                if let Some(keys) = entries
                    .iter()
                    .map(|(key, _)| key.as_text().filter(|key| !is_marker(key)))
                    .collect::<Option<Vec<_>>>() =>
            {
                self.note(pointer, at, None, false);
                let entry = |(index, (key, (_, value))): (usize, (&str, &(_, _)))| {
                    (key.to_owned(), self.expression(value, within(spans, index), &pointer.key(key)))
                };
                keys.into_iter().zip(entries).enumerate().map(entry).collect()
            }
            tree => {
                let value = self.evaluator.value_at(tree, Some(at));
                let value = if self.spend(UNITS_PER_BYTE * value.weight()) { value } else { Stop::TooLarge.into() };
                self.value(&value, (tree, at), "", pointer)
            }
        }
    }

    /// `path` leads from the value of the written tree to this one.
    fn value(&mut self, value: &Value, written: (&Expression, Origin), path: &str, pointer: &Pointer) -> Json {
        let value = value.before_conversion();
        self.note(pointer, written.1, value.origin, false);
        // Only a place that stays unknown needs its path.
        let mut part = |part: &Value, step: &dyn Fn() -> String, pointer: Pointer| {
            let path = if part.is_known() && part.depth() == 0 { String::new() } else { format!("{path}[{}]", step()) };
            self.value(&part.clone().from_origin(value.origin), written, &path, &pointer)
        };
        match &value.data {
            Data::Sequence(all) => all
                .items
                .iter()
                .enumerate()
                .map(|(index, item)| part(item, &|| index.to_string(), pointer.index(index)))
                .collect(),
            Data::Mapping(all) if !all.items.keys().any(|key| is_marker(key)) => all
                .items
                .iter()
                .map(|(key, item)| (&**key, part(item, &|| text::literal(key), pointer.key(key))))
                .collect(),
            _ => value.to_json().unwrap_or_else(|| {
                self.gap(pointer, value.unknown().map_or(&[], |unknown| &unknown.causes));
                let reference = value.unknown().and_then(|unknown| unknown.reference.as_deref());
                expr::wrap(reference.map_or_else(|| self.source(written.0, path), Into::into))
            }),
        }
    }

    fn gap(&mut self, pointer: &Pointer, causes: &[Cause]) {
        if !self.is_speculative {
            self.trace.gaps.push(Gap { pointer: pointer.clone(), causes: causes.to_vec() });
        }
    }

    /// An expression that gives what `tree` gives here, at `path`.
    fn source(&self, tree: &Expression, path: &str) -> String {
        let mut source = print::expression(tree);
        if !path.is_empty() {
            source = format!("({source}){path}");
        }
        if self.around.iter().any(|(dynamic, _)| source.contains(&dynamic.iterator)) {
            for (Dynamic { iterator, for_each, .. }, position) in self.around.iter().rev() {
                let element =
                    format!("[for key, value in {} : {{ key = key, value = value }}]", print::expression(for_each));
                source = format!("[for {iterator} in {element} : {source}][{position}]");
            }
        }
        self.spend(UNITS_PER_BYTE * source.len());
        if self.module.is_empty() { source } else { format!("[{}, {source}][1]", self.module) }
    }

    fn blocks(&mut self, name: &str, blocks: &'x [Nested], argument: Option<&Argument>, at: &Pointer) -> Json {
        let mut yields: Vec<_> = blocks.iter().flat_map(|nested| self.yields(nested)).collect();
        let is_unknown = |one: &Yield| matches!(one, Yield::Unknown(..));
        let is_single = argument.is_some_and(|argument| argument.ty.nesting == Nesting::One);
        // Beside a block that is there, any other must yield nothing.
        if is_single && !yields.iter().all(is_unknown) {
            yields.retain(|one| !is_unknown(one));
        }
        // A later provider may have it.
        if argument.is_none() && yields.is_empty() {
            return Json::Null;
        }
        if is_single && let [only] = yields.as_slice() {
            return self.block(name, only, argument, at);
        }
        if let Some(first) = blocks.first() {
            self.trace.sources.push(Source {
                pointer: at.clone(),
                written: first.body.at,
                origin: first.body.at,
                is_argument: false,
            });
        }
        yields.iter().enumerate().map(|(index, one)| self.block(name, one, argument, &at.index(index))).collect()
    }

    fn yields(&mut self, Nested { dynamic, body }: &'x Nested) -> Vec<Yield<'x>> {
        let Some(dynamic) = dynamic else { return vec![Yield::Plain(body)] };
        let collection = self.evaluator.value_at(&dynamic.for_each, Some(dynamic.at));
        // Whatever type it takes, it has these values. In a set they would be their own keys.
        let is_doubtful = collection.unknown().is_some();
        let element = |(position, (key, value)): (usize, (Value, Value))| {
            let key = if is_doubtful { Unknown::after(Type::Unknown, [&collection]).into() } else { key };
            let value = if is_doubtful { convert(&value, &Type::Unknown).unwrap_or(value) } else { value };
            Yield::Element(body, dynamic, position, Value::object([("key", key), ("value", value)]))
        };
        let all = collection.before_conversion();
        let pairs = all.pairs().and_then(|pairs| match pairs.len() {
            // A set would drop repeats.
            2.. if is_doubtful && !all.is_known() => Err(Stop::Unknown),
            count => self.spend(count * BLOCK_UNITS).then_some(pairs).ok_or(Stop::TooLarge),
        });
        match pairs {
            Ok(pairs) => pairs.into_iter().enumerate().map(element).collect(),
            Err(stop) => {
                vec![Yield::Unknown(body, dynamic, Unknown::after(Type::Unknown, [&collection, &stop.into()]).causes)]
            }
        }
    }

    fn block(&mut self, name: &str, one: &Yield<'x>, argument: Option<&Argument>, at: &Pointer) -> Json {
        let (bindings, around, is_speculative) =
            (self.evaluator.bindings.len(), self.around.len(), self.is_speculative);
        let json = match one {
            Yield::Plain(body) => self.body(body, argument, at),
            Yield::Element(body, dynamic, position, element) => {
                let origin = element.children().last().and_then(|value| value.origin);
                self.note(at, body.at, origin.filter(|origin| origin.distance < body.at.distance), false);
                self.evaluator.bindings.push((dynamic.iterator.clone(), element.clone()));
                self.around.push((dynamic, *position));
                self.body(body, argument, at)
            }
            Yield::Unknown(body, dynamic, causes) => {
                self.note(at, dynamic.at, None, false);
                self.gap(at, causes);
                let for_each = expr::wrap(self.source(&dynamic.for_each, ""));
                self.evaluator.bindings.push((dynamic.iterator.clone(), Stop::Unknown.into()));
                self.is_speculative = true;
                let content = self.body(body, argument, &at.key(DYNAMIC).key("content"));
                json!({ DYNAMIC: {"for_each": for_each, "content": content, "iterator": (dynamic.iterator != name).then_some(&dynamic.iterator)} })
            }
        };
        self.evaluator.bindings.truncate(bindings);
        self.around.truncate(around);
        self.is_speculative = is_speculative;
        json
    }
}
