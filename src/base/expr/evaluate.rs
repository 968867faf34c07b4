//! Works out expressions over literals, iterators and what a scope defines. It gives `None` wherever Terraform's answer is not
//! certain, and the caller then keeps the expression.

use std::collections::{BTreeMap, HashMap};
use std::rc::Rc;

use serde_json::Value;

use super::Known;
use crate::base::hcl::{Accessor, BinaryOperator, Call, Key, Part, UnaryOperator};
use crate::base::{Budget, Expression, limits};

/// Through expressions and the locals that they read.
const DEEPEST: usize = 200;
/// A float holds this many decimal digits for sure. Terraform's numbers hold more.
const EXACT_DIGITS: usize = 15;

/// What the names in an expression stand for.
pub trait Scope {
    /// The expression behind a reference such as `local.name`, if it is sure.
    fn definition(&self, root: &str, name: &str) -> Option<Expression>;
}

/// For a place where Terraform takes no reference.
impl Scope for () {
    fn definition(&self, _: &str, _: &str) -> Option<Expression> {
        None
    }
}

pub struct Evaluator<'a> {
    pub scope: &'a dyn Scope,
    resolved: HashMap<(String, String), Option<Rc<Known>>>,
    /// The iterators and `for` names in force, innermost last, each with its value if that is known.
    pub bindings: Vec<(String, Option<Rc<Known>>)>,
    pub budget: Budget,
    depth: usize,
}

/// The known start of a reference.
pub struct Prefix {
    pub value: Known,
    /// How many of the traversal's steps it covers.
    pub steps: usize,
}

impl<'a> Evaluator<'a> {
    pub fn new(scope: &'a dyn Scope) -> Self {
        Self { scope, resolved: HashMap::new(), bindings: Vec::new(), budget: Budget::default(), depth: 0 }
    }

    pub fn binding(&self, name: &str) -> Option<&Option<Rc<Known>>> {
        self.bindings.iter().rev().find(|(bound, _)| bound == name).map(|(_, value)| value)
    }

    pub fn evaluate(&mut self, tree: &Expression) -> Option<Known> {
        if self.depth >= DEEPEST {
            return None;
        }
        self.depth += 1;
        let value = self.by_form(tree);
        self.depth -= 1;
        value
    }

    fn by_form(&mut self, tree: &Expression) -> Option<Known> {
        match tree.unwrapped() {
            Expression::Null => Some(Known::Scalar(Value::Null)),
            Expression::Bool(flag) => Some(Known::scalar(*flag)),
            Expression::Number(source) => number(source),
            Expression::Text(text) => Some(Known::scalar(text.as_str())),
            Expression::Template(parts) => self.template(parts),
            Expression::Parenthesis(inner) => self.evaluate(inner),
            Expression::List(items) => self.each(items).map(Known::List),
            Expression::Object(entries) => {
                let entries = entries.iter().map(|(key, value)| Some((self.key(key)?, self.evaluate(value)?)));
                entries.collect::<Option<_>>().map(Known::Map)
            }
            Expression::Name(name) => self.copy(self.binding(name)?.as_ref()?),
            Expression::Traversal(root, accessors) => {
                self.prefix(root, accessors).filter(|known| known.steps == accessors.len()).map(|known| known.value)
            }
            Expression::Unary(operator, operand) => match (operator, self.evaluate(operand)?) {
                (UnaryOperator::Not, value) => Some(Known::scalar(!value.flag()?)),
                (UnaryOperator::Neg, Known::Scalar(Value::Number(value))) => number(&format!("-{value}")),
                _ => None,
            },
            Expression::Binary(operator, sides) => {
                binary(*operator, self.evaluate(&sides[0])?, self.evaluate(&sides[1])?)
            }
            Expression::Conditional(choice) => {
                let [holds, yes, no] = self.each(&**choice)?.try_into().ok()?;
                yes.is_typed_like(&no).then_some(if holds.flag()? { yes } else { no })
            }
            Expression::Call(call) => self.call(call),
            Expression::For(_) => None,
        }
    }

    fn each(&mut self, trees: &[Expression]) -> Option<Vec<Known>> {
        trees.iter().map(|tree| self.evaluate(tree)).collect()
    }

    pub fn key(&mut self, key: &Key) -> Option<String> {
        match key {
            Key::Name(name) => Some(name.clone()),
            Key::Expression(tree) => self.evaluate(tree)?.text(),
        }
    }

    fn copy(&self, value: &Known) -> Option<Known> {
        // Weighing takes time too, so it stops with the budget.
        self.budget.spend(1)?;
        self.budget.spend(value.weight()).map(|()| value.clone())
    }

    fn template(&mut self, parts: &[Part]) -> Option<Known> {
        let texts = parts.iter().map(|part| match part {
            Part::Text(text) => Some(text.clone()),
            Part::Interpolation(inside, _) if part.is_simple() => self.evaluate(inside)?.text(),
            _ => None,
        });
        texts.collect::<Option<String>>().map(Known::scalar)
    }

    pub fn prefix(&mut self, root: &Expression, accessors: &[Accessor]) -> Option<Prefix> {
        let (start, mut steps) = match (root.as_name(), accessors.first()?) {
            (Some(name), _) if self.binding(name).is_some() => (self.binding(name)?.clone()?, 0),
            (Some(root), Accessor::Attribute(name)) => (self.resolve(root, name)?, 1),
            _ => (Rc::new(self.evaluate(root)?), 0),
        };
        let mut value = &*start;
        for accessor in &accessors[steps..] {
            let Some(inner) = self.step(accessor).and_then(|key| value.get(&key)) else { break };
            (value, steps) = (inner, steps + 1);
        }
        Some(Prefix { value: self.copy(value)?, steps })
    }

    fn step(&mut self, accessor: &Accessor) -> Option<Known> {
        match accessor {
            Accessor::Attribute(name) => Some(Known::scalar(name.as_str())),
            Accessor::LegacyIndex(index) => Some(Known::scalar(*index)),
            Accessor::Index(key) => self.evaluate(key),
            _ => None,
        }
    }

    /// The value of `root.name`.
    pub fn resolve(&mut self, root: &str, name: &str) -> Option<Rc<Known>> {
        let reference = (root.to_owned(), name.to_owned());
        if let Some(resolved) = self.resolved.get(&reference) {
            return resolved.clone();
        }
        // While it is being worked out it is unknown, which ends a cycle.
        self.resolved.insert(reference.clone(), None);
        let tree = self.scope.definition(root, name)?;
        let outer = std::mem::take(&mut self.bindings);
        let value = self.evaluate(&tree);
        self.bindings = outer;
        let is_modest = |value: &Known| value.weight() <= limits::POOL_BYTES && value.depth() <= limits::NESTING / 2;
        let value = value.filter(is_modest).map(Rc::new);
        self.resolved.insert(reference, value.clone());
        value
    }

    fn call(&mut self, call: &Call) -> Option<Known> {
        if call.expands {
            return None;
        }
        let name = call.name.as_str();
        if name == "try" {
            let first = call.arguments.iter().find(|tree| !self.is_missing(tree))?;
            return self.evaluate(first);
        }
        match (name, self.each(&call.arguments)?.as_slice()) {
            ("merge", maps @ [_, ..]) => {
                let mut merged = BTreeMap::new();
                for map in maps {
                    let Known::Map(entries) = map else { return None };
                    merged.extend(entries.clone());
                }
                Some(Known::Map(merged))
            }
            ("concat", lists @ [_, ..]) => {
                let items =
                    lists.iter().map(|list| if let Known::List(items) = list { Some(&items[..]) } else { None });
                Some(Known::List(items.collect::<Option<Vec<_>>>()?.concat()))
            }
            ("toset", [Known::List(items)]) => {
                let texts = items.iter().map(|item| item.to_json()?.as_str().map(str::to_owned));
                texts.collect::<Option<_>>().map(Known::Set)
            }
            ("lookup", [Known::Map(entries), key, fallback]) => {
                let found = entries.get(&key.text()?);
                found.cloned().or_else(|| Some(fallback.clone()))
            }
            _ => None,
        }
    }

    /// Whether it reads a key that a known map certainly lacks.
    fn is_missing(&mut self, tree: &Expression) -> bool {
        let Expression::Traversal(root, accessors) = tree else { return false };
        // Only plain names, so that nothing nested is worked out a second time.
        let is_plain = root.as_name().is_some() && accessors.iter().all(|step| matches!(step, Accessor::Attribute(_)));
        let stops_at_map = |known: Prefix| known.steps < accessors.len() && matches!(known.value, Known::Map(_));
        is_plain && self.prefix(root, accessors).is_some_and(stops_at_map)
    }
}

fn number(source: &str) -> Option<Known> {
    if let Ok(whole) = source.parse::<i64>() {
        return Some(Known::scalar(whole));
    }
    let float: f64 = source.parse().ok()?;
    let digits = source.split(['e', 'E']).next()?.trim_matches(['-', '0', '.']).replace('.', "");
    if digits.len() > EXACT_DIGITS || float.abs() >= 1e15 || !(float.is_normal() || digits.is_empty()) {
        return None;
    }
    Some(if float.fract() == 0.0 { Known::scalar(float as i64) } else { Known::scalar(float) })
}

fn binary(operator: BinaryOperator, left: Known, right: Known) -> Option<Known> {
    let (Known::Scalar(left), Known::Scalar(right)) = (left, right) else { return None };
    // Terraform composes Unicode before it compares.
    let is_comparable = [&left, &right].iter().all(|side| side.as_str().is_none_or(unicode_normalization::is_nfc));
    Some(match operator {
        BinaryOperator::Eq if is_comparable => Known::scalar(left == right),
        BinaryOperator::NotEq if is_comparable => Known::scalar(left != right),
        BinaryOperator::And => Known::scalar(left.as_bool()? & right.as_bool()?),
        BinaryOperator::Or => Known::scalar(left.as_bool()? | right.as_bool()?),
        BinaryOperator::Plus => Known::scalar(left.as_i64()?.checked_add(right.as_i64()?)?),
        BinaryOperator::Minus => Known::scalar(left.as_i64()?.checked_sub(right.as_i64()?)?),
        BinaryOperator::Mul => Known::scalar(left.as_i64()?.checked_mul(right.as_i64()?)?),
        _ => return None,
    })
}
