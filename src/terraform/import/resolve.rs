//! Turns an expression into what a pool stores: values where they are known, and `$expr` for the rest.

use serde_json::{Map, Value};

use super::locals::Locals;
use super::secrets::Secrets;
use crate::base::eval::{self, Evaluator, Stop};
use crate::base::expr::is_marker;
use crate::base::hcl::{Accessor, For, Key, Loop, Part};
use crate::base::{Address, Expression, expr, limits, print};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Sets {
    /// The argument's type decides what the value is, so a list will do.
    BecomeLists,
    StaySets,
}

pub struct Resolver<'a> {
    locals: &'a Locals<'a, 'a>,
    pub evaluator: Evaluator<'a>,
    pub secrets: Secrets,
    /// Whether the expression in hand read a known local or iterator.
    has_read: bool,
    /// An iterator whose block is being expanded is still referred to.
    pub is_dangling: bool,
}

impl<'a> Resolver<'a> {
    pub fn new(locals: &'a Locals<'a, 'a>, secrets: Secrets) -> Self {
        Self { locals, evaluator: Evaluator::new(locals, &locals.work), secrets, has_read: false, is_dangling: false }
    }

    pub fn keep_secret(&mut self, tree: &Expression) {
        self.secrets.add(tree, self.locals, &mut self.evaluator);
    }

    fn shows_secret(&self, value: &eval::Value) -> bool {
        self.secrets.are_in(value, &self.evaluator.work.budget)
    }

    /// Whether it is a plain reference to a variable, so that storing it stores no value.
    pub fn is_outside(&self, tree: &Expression) -> bool {
        Address::from_tree(tree.unwrapped()).is_some_and(|address| address.names()[0] == "var")
    }

    /// The value, if all of it is known and a pool could hold it.
    pub fn known(&mut self, tree: &Expression) -> Option<eval::Value> {
        Some(self.evaluator.value(tree)).filter(|value| self.fits(value))
    }

    fn fits(&self, value: &eval::Value) -> bool {
        // Parsing what is written out compares each key of an object with all before it.
        let comparisons = || value.entries().map_or(0, |entries| entries.len().pow(2) / 2);
        value.is_known()
            && value.weight() <= limits::POOL_BYTES
            && value.depth() <= limits::NESTING / 2
            && self.evaluator.work.budget.spend(4 * value.weight() + comparisons()).is_some()
    }

    /// Makes a name stand for a value, or for one that only Terraform has.
    pub fn bind(&mut self, name: &str, value: Option<eval::Value>) {
        self.evaluator.bindings.push((name.into(), value.unwrap_or_else(|| Stop::Unknown.into())));
    }

    pub fn value(&mut self, tree: &Expression, sets: Sets) -> Value {
        let tree = tree.unwrapped();
        if let Expression::List(items, _) = tree {
            return items.iter().map(|item| self.value(item, sets)).collect();
        }
        if let Expression::Object(entries, _) = tree
            && let Some(keys) = entries.iter().map(|(key, _)| self.key(key)).collect::<Option<Vec<_>>>()
        {
            let values = entries.iter().map(|(_, value)| self.value(value, sets));
            return keys.into_iter().zip(values).collect::<Map<_, _>>().into();
        }
        let (mut rest, was_dangling) = (tree.clone(), self.is_dangling);
        self.has_read = false;
        self.inline(&mut rest);
        // A calculation over nothing but literals is the author's way of writing it, and stays.
        let known = (self.has_read || is_literal(tree)).then(|| self.known(tree)).flatten();
        let is_storable = |known: &eval::Value| {
            (sets == Sets::BecomeLists || !known.holds(&eval::Value::is_set))
                && !(self.has_read && self.shows_secret(known))
        };
        let stored = known.filter(is_storable).and_then(|known| known.to_json());
        self.is_dangling = if stored.is_some() { was_dangling } else { self.is_dangling };
        stored.unwrap_or_else(|| expr::wrap(print::expression(&rest)))
    }

    fn key(&mut self, key: &Key) -> Option<String> {
        let text = self.evaluator.key(key).filter(|text| !is_marker(text))?;
        let is_computed = matches!(key, Key::Expression(tree) if !is_literal(tree));
        (!is_computed || !self.shows_secret(&(*text).into())).then(|| text.to_string())
    }

    fn admit(&mut self, known: Option<eval::Value>) -> Option<eval::Value> {
        self.has_read |= known.is_some();
        known.filter(|known| !self.shows_secret(known))
    }

    /// Writes each known local and iterator out in place.
    fn inline(&mut self, tree: &mut Expression) {
        match tree {
            Expression::Name(name) if self.evaluator.binding(name).is_some_and(eval::Value::is_known) => {
                let known = self.known(tree);
                match self.admit(known).and_then(|known| known.to_tree()) {
                    Some(written) => *tree = written,
                    None => self.is_dangling = true,
                }
            }
            Expression::Null
            | Expression::Bool(_)
            | Expression::Number(_)
            | Expression::Text(_)
            | Expression::Name(_) => {}
            Expression::Traversal(root, accessors) => self.inline_traversal(root, accessors),
            Expression::Template(parts) => self.inline_template(parts),
            Expression::Parenthesis(inner) | Expression::Unary(_, inner) => self.inline(inner),
            Expression::Binary(_, sides) => self.inline_each(sides.iter_mut()),
            Expression::Conditional(choice) => self.inline_each(choice.iter_mut()),
            Expression::Call(call) => self.inline_each(&mut call.arguments),
            Expression::List(items, _) => self.inline_each(items),
            Expression::Object(entries, _) => entries.iter_mut().for_each(|(key, value)| match key {
                Key::Name(_) => self.inline(value),
                Key::Expression(key) => self.inline_each([key, value]),
            }),
            Expression::For(each) => {
                let For { head, key, value, condition, .. } = &mut **each;
                self.looping(head, |resolver| resolver.inline_each(key.iter_mut().chain([value]).chain(condition)));
            }
        }
    }

    fn inline_each<'t>(&mut self, trees: impl IntoIterator<Item = &'t mut Expression>) {
        trees.into_iter().for_each(|tree| self.inline(tree));
    }

    fn inline_traversal(&mut self, root: &mut Expression, accessors: &mut Vec<Accessor>) {
        let prefix = root.as_name().and_then(|_| self.evaluator.known_prefix(root, accessors));
        let (known, steps) = prefix.filter(|(known, _)| self.fits(known)).unzip();
        match self.admit(known).and_then(|known| known.to_tree()).zip(steps) {
            Some((written, steps)) => {
                *root = written;
                accessors.drain(..steps);
            }
            None => self.inline(root),
        }
        self.inline_each(
            accessors.iter_mut().filter_map(|step| if let Accessor::Index(key) = step { Some(key) } else { None }),
        );
    }

    /// `"${local.env}-${var.name}"` reads better as `"prod-${var.name}"` than as `"${"prod"}-${var.name}"`.
    fn inline_template(&mut self, parts: &mut [Part]) {
        let may_fold = parts.len() > 1 && parts.iter().all(Part::is_simple);
        for part in parts {
            match part {
                Part::Text(_) => {}
                Part::Interpolation(inside, _) => {
                    let is_reference = matches!(inside, Expression::Traversal(root, _) if root.as_name().is_some());
                    let known = (may_fold && is_reference).then(|| self.known(inside)).flatten();
                    // With nothing around it, an interpolation would no longer be converted to text.
                    match self.admit(known).and_then(|known| known.text().ok()).filter(|text| !text.is_empty()) {
                        Some(text) => *part = Part::Text(text.to_string()),
                        None => self.inline(inside),
                    }
                }
                Part::If { condition, then, otherwise, .. } => {
                    self.inline(condition);
                    self.inline_template(then);
                    otherwise.iter_mut().for_each(|(_, parts)| self.inline_template(parts));
                }
                Part::For { head, body, .. } => self.looping(head, |resolver| resolver.inline_template(body)),
            }
        }
    }

    fn looping(&mut self, head: &mut Loop, work: impl FnOnce(&mut Self)) {
        self.inline(&mut head.collection);
        let outer = self.evaluator.bindings.len();
        head.names.iter().for_each(|name| self.bind(name, None));
        work(self);
        self.evaluator.bindings.truncate(outer);
    }
}

fn is_literal(tree: &Expression) -> bool {
    match tree {
        Expression::Null | Expression::Bool(_) | Expression::Number(_) | Expression::Text(_) => true,
        Expression::Unary(_, operand) => matches!(**operand, Expression::Number(_)),
        Expression::Template(parts) => parts.iter().all(|part| matches!(part, Part::Text(_))),
        _ => false,
    }
}
