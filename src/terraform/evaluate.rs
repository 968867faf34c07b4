//! Works out expressions over literals, locals and iterators. It gives `None` wherever Terraform's answer is not
//! certain, and the caller then keeps the expression.

use std::collections::{BTreeMap, HashMap};
use std::rc::Rc;

use hcl_edit::expr::{BinaryOperator, Expression, FuncCall, ObjectKey, Traversal, TraversalOperator, UnaryOperator};
use hcl_edit::template::{Element, Template};
use serde_json::Value;

use super::budget::Budget;
use super::heredoc::is_simple;
use super::known::Known;
use super::secrets::Secrets;
use super::syntax::{Item, Strings};
use crate::base::expr::print;
use crate::base::expr::text::unshield_markers;
use crate::base::limits;

/// Through expressions and the locals that they read.
const DEEPEST: usize = 200;
/// A float holds this many decimal digits for sure. Terraform's numbers hold more.
const EXACT_DIGITS: usize = 15;

pub struct Scope<'a> {
    /// `None` for a local that is defined twice.
    locals: &'a HashMap<String, Option<Item<'a>>>,
    resolved: HashMap<String, Option<Rc<Known>>>,
    /// The iterators and `for` names in force, innermost last, each with its value if that is known.
    pub bindings: Vec<(String, Option<Rc<Known>>)>,
    pub secrets: Secrets,
    pub budget: Budget,
    depth: usize,
}

/// The known start of a reference.
pub struct Prefix {
    pub value: Known,
    /// How many of the traversal's steps it covers.
    pub steps: usize,
}

impl<'a> Scope<'a> {
    pub fn new(locals: &'a HashMap<String, Option<Item<'a>>>, secrets: Secrets) -> Self {
        Self { locals, resolved: HashMap::new(), bindings: Vec::new(), secrets, budget: Budget::new(), depth: 0 }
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
        match tree {
            Expression::Null(_) => Some(Known::Scalar(Value::Null)),
            Expression::Bool(flag) => Some(Known::scalar(*flag.value())),
            Expression::Number(_) => number(&print::expression(tree)),
            Expression::String(text) => Some(Known::scalar(unshield_markers(text))),
            Expression::StringTemplate(template) => self.template(template),
            Expression::HeredocTemplate(heredoc) => self.template(&heredoc.template),
            Expression::Parenthesis(inner) => self.evaluate(inner.inner()),
            Expression::Array(items) => self.each(items.iter()).map(Known::List),
            Expression::Object(entries) => {
                let entries = entries.iter().map(|(key, value)| Some((self.key(key)?, self.evaluate(value.expr())?)));
                entries.collect::<Option<_>>().map(Known::Map)
            }
            Expression::Variable(name) => self.copy(self.binding(name)?.as_ref()?),
            Expression::Traversal(traversal) => {
                self.prefix(traversal).filter(|known| known.steps == traversal.operators.len()).map(|known| known.value)
            }
            Expression::UnaryOp(operation) => match (operation.operator.value(), self.evaluate(&operation.expr)?) {
                (UnaryOperator::Not, value) => Some(Known::scalar(!value.flag()?)),
                (UnaryOperator::Neg, Known::Scalar(Value::Number(value))) => number(&format!("-{value}")),
                _ => None,
            },
            Expression::BinaryOp(operation) => binary(
                *operation.operator.value(),
                self.evaluate(&operation.lhs_expr)?,
                self.evaluate(&operation.rhs_expr)?,
            ),
            Expression::Conditional(choice) => {
                let holds = self.evaluate(&choice.cond_expr)?.flag()?;
                let (yes, no) = (self.evaluate(&choice.true_expr)?, self.evaluate(&choice.false_expr)?);
                yes.is_typed_like(&no).then_some(if holds { yes } else { no })
            }
            Expression::FuncCall(call) => self.call(call),
            Expression::ForExpr(_) => None,
        }
    }

    fn each<'t>(&mut self, trees: impl Iterator<Item = &'t Expression>) -> Option<Vec<Known>> {
        trees.map(|tree| self.evaluate(tree)).collect()
    }

    pub fn key(&mut self, key: &ObjectKey) -> Option<String> {
        match key {
            ObjectKey::Ident(name) => Some(name.as_str().into()),
            ObjectKey::Expression(tree) => self.evaluate(tree)?.text(),
        }
    }

    fn copy(&self, value: &Known) -> Option<Known> {
        // Weighing takes time too, so it stops with the budget.
        self.budget.spend(1)?;
        self.budget.spend(value.weight()).map(|()| value.clone())
    }

    fn template(&mut self, template: &Template) -> Option<Known> {
        if let Some(Element::Interpolation(only)) = template.as_single_element() {
            return self.evaluate(&only.expr);
        }
        let parts = Some(template).filter(|template| is_simple(template))?.iter().map(|element| match element {
            Element::Literal(text) => Some(unshield_markers(text)),
            other => self.evaluate(&other.as_interpolation()?.expr)?.text(),
        });
        parts.collect::<Option<String>>().map(Known::scalar)
    }

    pub fn prefix(&mut self, traversal: &Traversal) -> Option<Prefix> {
        let (root, mut steps) = match (&traversal.expr, traversal.operators.first()?.value()) {
            (Expression::Variable(name), _) if self.binding(name).is_some() => (self.binding(name)?.clone()?, 0),
            (Expression::Variable(root), TraversalOperator::GetAttr(name)) if root.as_str() == "local" => {
                (self.local(name)?, 1)
            }
            (other, _) => (Rc::new(self.evaluate(other)?), 0),
        };
        let mut value = &*root;
        for operator in &traversal.operators[steps..] {
            let Some(inner) = self.step(operator).and_then(|key| value.get(&key)) else { break };
            (value, steps) = (inner, steps + 1);
        }
        Some(Prefix { value: self.copy(value)?, steps })
    }

    fn step(&mut self, operator: &TraversalOperator) -> Option<Known> {
        match operator {
            TraversalOperator::GetAttr(name) => Some(Known::scalar(name.as_str())),
            TraversalOperator::LegacyIndex(index) => Some(Known::scalar(*index.value())),
            TraversalOperator::Index(key) => self.evaluate(key),
            _ => None,
        }
    }

    pub fn definition(&self, local: &str) -> Option<Expression> {
        Some(self.locals.get(local)?.as_ref()?.expression(Strings::AreTemplates).ok()?.tree)
    }

    pub fn local(&mut self, name: &str) -> Option<Rc<Known>> {
        if let Some(resolved) = self.resolved.get(name) {
            return resolved.clone();
        }
        // While it is being worked out it is unknown, which ends a cycle.
        self.resolved.insert(name.into(), None);
        let tree = self.definition(name)?;
        let outer = std::mem::take(&mut self.bindings);
        let value = self.evaluate(&tree);
        self.bindings = outer;
        let is_modest = |value: &Known| value.weight() <= limits::POOL_BYTES && value.depth() <= limits::NESTING / 2;
        let value = value.filter(is_modest).map(Rc::new);
        self.resolved.insert(name.into(), value.clone());
        value
    }

    fn call(&mut self, call: &FuncCall) -> Option<Known> {
        if call.name.is_namespaced() || call.args.expand_final() {
            return None;
        }
        let name = call.name.name.as_str();
        if name == "try" {
            let first = call.args.iter().find(|tree| !self.is_missing(tree))?;
            return self.evaluate(first);
        }
        match (name, self.each(call.args.iter())?.as_slice()) {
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
        let Expression::Traversal(traversal) = tree else { return false };
        // Only plain names, so that nothing nested is worked out a second time.
        let is_plain = traversal.expr.is_variable()
            && traversal.operators.iter().all(|operator| matches!(operator.value(), TraversalOperator::GetAttr(_)));
        let stops_at_map =
            |known: Prefix| known.steps < traversal.operators.len() && matches!(known.value, Known::Map(_));
        is_plain && self.prefix(traversal).is_some_and(stops_at_map)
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
