//! Walks an expression, within a budget.

use std::cell::Cell;
use std::ops::Range;
use std::sync::Arc;

use super::unknown::Hint;
use super::value::{NODE_BYTES, key_of};
use super::{Cause, Data, Origin, Outcome, Stop, Type, Unknown, Value, convert, functions, operators};
use crate::base::hcl::{BinaryOperator, Call, Key, UnaryOperator};
use crate::base::{Budget, Expression, limits};

/// Through expressions and the locals, variables and outputs that they read.
const DEEPEST: usize = 1000;
/// The most that one expression may take, so that it leaves some of the work to the others.
const UNITS_IN_EXPRESSION: usize = 60_000_000;
const STACK_MARGIN: usize = 256 << 10;

/// What the references in an expression stand for.
pub trait Scope {
    /// `names` are the root and the attributes that follow it. Gives a value, and how many of the names lead to it.
    fn resolve(&self, names: &[&str]) -> Option<(Value, usize)>;

    /// The text for `file(path)`, where a file may be read.
    fn file(&self, _path: &str) -> Option<Arc<str>> {
        None
    }

    /// Whether a value that passes through this place counts as written there.
    fn claims(&self, _place: Origin) -> bool {
        false
    }
}

/// For a place where Terraform takes no reference.
impl Scope for () {
    fn resolve(&self, _: &[&str]) -> Option<(Value, usize)> {
        None
    }
}

/// What all the evaluators of one job share.
#[derive(Default)]
pub struct Work {
    pub budget: Budget,
    depth: Cell<usize>,
}

impl Work {
    pub fn within(units: usize) -> Self {
        Self { budget: Budget::of(units), depth: Cell::new(0) }
    }
}

pub struct Evaluator<'a> {
    pub scope: &'a dyn Scope,
    pub work: &'a Work,
    /// `each`, `count`, and the iterators and `for` names in force, innermost last.
    pub bindings: Vec<(String, Value)>,
    /// The argument, element or entry that is being worked out.
    here: Option<Origin>,
    allowance: Budget,
    /// Counts the steps that may fail when Terraform takes them, so that `try` and `can` cannot be decided.
    pub(super) doubts: usize,
}

impl<'a> Evaluator<'a> {
    pub fn new(scope: &'a dyn Scope, work: &'a Work) -> Self {
        Self { scope, work, bindings: Vec::new(), here: None, allowance: Budget::default(), doubts: 0 }
    }

    pub fn binding(&self, name: &str) -> Option<&Value> {
        self.bindings.iter().rev().find(|(bound, _)| bound == name).map(|(_, value)| value)
    }

    /// What fails, or is too much, is unknown.
    pub fn value(&mut self, tree: &Expression) -> Value {
        self.value_at(tree, None)
    }

    pub fn value_at(&mut self, tree: &Expression, origin: Option<Origin>) -> Value {
        let outer = self.bindings.len();
        self.allowance = Budget::of(UNITS_IN_EXPRESSION);
        let outcome = self.placed(origin, |evaluator| evaluator.evaluate(tree));
        self.bindings.truncate(outer);
        outcome.unwrap_or_else(|stop| Value::from(stop).from_origin(origin))
    }

    fn placed(&mut self, place: Option<Origin>, work: impl FnOnce(&mut Self) -> Outcome) -> Outcome {
        let outer = std::mem::replace(&mut self.here, place);
        let outcome = work(self);
        self.here = outer;
        match (outcome, place.filter(|place| self.scope.claims(*place))) {
            (Ok(value), Some(place)) => self.spend(value.weight()).map(|()| value.claimed_by(place)),
            (outcome, _) => outcome,
        }
    }

    fn at_span(&mut self, span: Option<&Range<usize>>, tree: &Expression) -> Outcome {
        match self.here.zip(span) {
            Some((here, span)) => self.placed(Some(here.at(span)), |evaluator| evaluator.evaluate(tree)),
            None => self.evaluate(tree),
        }
    }

    pub(super) fn spend(&self, units: usize) -> Outcome<()> {
        self.allowance.spend(units).and_then(|()| self.work.budget.spend(units)).ok_or(Stop::TooLarge)
    }

    /// Never stops with `Stop::Unknown`: that is a value by now.
    pub(super) fn evaluate(&mut self, tree: &Expression) -> Outcome {
        self.spend(NODE_BYTES)?;
        let depth = Some(self.work.depth.get()).filter(|depth| *depth < DEEPEST).ok_or(Stop::TooLarge)?;
        self.work.depth.set(depth + 1);
        let outcome = stacker::maybe_grow(STACK_MARGIN, 8 * STACK_MARGIN, || self.by_form(tree.unwrapped()));
        self.work.depth.set(depth);
        let is_modest = |value: &Value| value.weight() <= limits::VALUE_BYTES && value.depth() <= limits::NESTING;
        Some(outcome?.from_origin(self.here)).filter(is_modest).ok_or(Stop::TooLarge)
    }

    /// The outcome of a step on `operands`, which is unknown of the type `ty` if the step could not be taken.
    pub(super) fn computed(&mut self, outcome: Outcome, ty: Type, operands: &[Value]) -> Outcome {
        let origins = self.here.into_iter().chain(operands.iter().filter_map(|operand| operand.origin));
        let nearest = origins.min_by_key(|origin| origin.distance);
        let value = match outcome {
            Err(Stop::Unknown) => {
                self.spend(operands.iter().filter(|operand| !operand.is_known()).map(Value::weight).sum())?;
                self.doubts += 1;
                Unknown::after(ty, operands).into()
            }
            other => other?,
        };
        Ok(value.from_origin(nearest))
    }

    fn by_form(&mut self, tree: &Expression) -> Outcome {
        match tree {
            Expression::Null => Ok(Value::NULL),
            Expression::Bool(flag) => Ok((*flag).into()),
            Expression::Number(source) => Ok(Value::number(source)),
            Expression::Text(text) => self.spend(text.len()).map(|()| text.as_str().into()),
            Expression::Template(parts) => self.template(parts),
            Expression::Parenthesis(inner) => self.evaluate(inner),
            Expression::List(items, spans) => {
                let items = items.iter().enumerate().map(|(index, item)| self.at_span(spans.get(index), item));
                items.collect::<Outcome<_>>().map(Value::tuple)
            }
            Expression::Object(entries, spans) => self.object(entries, spans),
            Expression::Name(_) => self.traversal(tree, &[]),
            Expression::Traversal(root, accessors) => self.traversal(root, accessors),
            Expression::Unary(operator, operand) => {
                let operand = self.evaluate(operand)?;
                let (outcome, ty) = match operator {
                    UnaryOperator::Not => (operand.flag().map(|flag| (!flag).into()), Type::Bool),
                    UnaryOperator::Neg => (operand.float().map(|it| Value::number(&(-it).to_string())), Type::Number),
                };
                self.computed(outcome, ty, &[operand])
            }
            Expression::Binary(operator, sides) => self.binary(*operator, sides),
            Expression::Conditional(choice) => self.conditional(choice),
            Expression::Call(call) => self.call(call),
            Expression::For(each) => self.for_expression(each),
        }
    }

    /// The text of an object's key, if it is known.
    pub fn key(&mut self, key: &Key) -> Option<Arc<str>> {
        match key {
            Key::Name(name) => Some(key_of(name)),
            Key::Expression(tree) => self.value(tree).text().ok(),
        }
    }

    fn object(&mut self, entries: &[(Key, Expression)], spans: &[Range<usize>]) -> Outcome {
        let (mut keys, mut values) = (Vec::new(), Vec::new());
        for (index, (key, value)) in entries.iter().enumerate() {
            keys.push(match key {
                Key::Name(name) => name.as_str().into(),
                // Bare, a keyword is a key like any other name.
                Key::Expression(Expression::Null) => "null".into(),
                Key::Expression(tree) => self.evaluate(tree)?,
            });
            values.push(self.at_span(spans.get(index), value)?);
        }
        let names = keys.iter().map(Value::text).collect::<Outcome<Vec<_>>>();
        let object = names.map(|names| Value::object(names.into_iter().zip(values)).from_origin(self.here));
        self.computed(object, Type::Unknown, &keys)
    }

    fn binary(&mut self, operator: BinaryOperator, [left, right]: &[Expression; 2]) -> Outcome {
        let [left, right] = [self.evaluate(left), self.evaluate(right)];
        let decisive = match operator {
            BinaryOperator::And => Some(false),
            BinaryOperator::Or => Some(true),
            _ => None,
        };
        let flag = |side: &Outcome| side.as_ref().ok()?.flag().ok();
        if decisive.is_some() && flag(&left).zip(flag(&right)).is_none() {
            // Newer versions overlook an error on a side that does not matter, and older ones do not.
            let sides: Vec<Value> = [&left, &right].into_iter().flatten().cloned().collect();
            if let Some(side) = sides.iter().find(|side| side.flag().ok() == decisive) {
                self.doubts += 1;
                return Ok(Value::from(side.flag()?).from_origin(side.origin));
            } else if sides.iter().any(|side| side.unknown().is_some()) {
                return self.computed(Err(Stop::Unknown), Type::Bool, &sides);
            }
        }
        let sides = [left?, right?];
        self.spend(sides[0].weight().min(sides[1].weight()))?;
        self.computed(operators::binary(operator, &sides[0], &sides[1]), operators::result_type(operator), &sides)
    }

    /// The result takes a type that suits both branches, so the one that is not chosen matters too.
    fn conditional(&mut self, [condition, yes, no]: &[Expression; 3]) -> Outcome {
        let condition = self.evaluate(condition)?;
        let (chosen, other) = match condition.flag() {
            Ok(holds) => {
                if holds {
                    (yes, no)
                } else {
                    (no, yes)
                }
            }
            Err(Stop::Unknown) => {
                let branches = [self.evaluate(yes), self.evaluate(no)];
                let is_text = branches.iter().flatten().any(|branch| branch.ty() == Type::String);
                return self.computed(
                    Err(Stop::Unknown),
                    if is_text { Type::String } else { Type::Unknown },
                    &[condition],
                );
            }
            Err(stop) => return Err(stop),
        };
        let chosen = self.evaluate(chosen)?;
        let doubts = self.doubts;
        let other_type = match self.evaluate(other) {
            // If it fails in the end, it has no type.
            Ok(other) if self.doubts > doubts && (other.depth() == 0 || other.unknown().is_some()) => Type::Unknown,
            Ok(other) => self.type_of(&other)?,
            Err(Stop::TooLarge) => Type::Unknown,
            Err(_) => type_when_failed(other),
        };
        self.doubts = doubts;
        let own_type = self.type_of(&chosen)?;
        if other_type == Type::Any || other_type == own_type && !own_type.holds(&Type::Unknown) {
            return Ok(chosen);
        }
        let shared = if own_type == Type::Any { other_type } else { Type::unify(&[&own_type, &other_type]) };
        if shared.holds(&Type::Unknown) {
            // The two may have no type in common.
            self.doubts += 1;
        } else if shared == own_type {
            return Ok(chosen);
        }
        self.spend(chosen.weight())?;
        convert(&chosen, &shared)
    }

    /// That of a list, a set or a map is at hand. Any other is put together.
    fn type_of(&self, value: &Value) -> Outcome<Type> {
        let is_at_hand = match &value.data {
            Data::Sequence(all) => all.ty.is_some(),
            Data::Mapping(all) => all.ty.is_some(),
            _ => true,
        };
        self.spend(if is_at_hand { 0 } else { value.weight() }).map(|()| value.ty())
    }

    fn call(&mut self, call: &Call) -> Outcome {
        let name = call.name.strip_prefix("core::").unwrap_or(&call.name);
        match (name, call.arguments.as_slice(), call.expands) {
            ("try", [_, ..], false) => return self.first_that_works(&call.arguments),
            ("can", [tree], false) => return self.works(tree),
            ("convert", [tree, ty], false) if let Some(ty) = Type::from_tree(ty, None) => {
                let value = self.evaluate(tree)?;
                self.spend(value.weight())?;
                self.doubts += usize::from(!value.is_known());
                return convert(&value, &ty);
            }
            _ => {}
        }
        let mut arguments = call.arguments.iter().map(|tree| self.evaluate(tree)).collect::<Outcome<Vec<_>>>()?;
        if let Some(last) = arguments.pop_if(|_| call.expands) {
            match last.items() {
                Ok(items) => arguments.extend(items.iter().map(|item| item.clone().from_origin(last.origin))),
                Err(stop) => return self.computed(Err(stop), Type::Unknown, &[last]),
            }
        }
        let (outcome, ty) = match (name, arguments.as_slice()) {
            ("sensitive", _) => return Ok(Cause::Sensitive("a value".into()).into()),
            ("file", [path]) => (path.text().and_then(|path| self.read(&path)), Type::String),
            _ => {
                let doubt = Cell::new(false);
                let result = functions::call(name, &arguments, &|units| self.spend(units), &doubt);
                self.doubts += usize::from(doubt.get());
                result
            }
        };
        if outcome.as_ref().is_ok_and(|value| !value.is_known()) && !functions::cannot_fail_later(name) {
            self.doubts += 1;
        }
        let is_ours_to_blame = matches!(outcome, Err(Stop::Unknown)) && arguments.iter().all(Value::is_known);
        arguments.extend(is_ours_to_blame.then(|| Cause::Function(name.into()).into()));
        self.computed(outcome, ty, &arguments)
    }

    fn read(&self, path: &str) -> Outcome {
        let text = self.scope.file(path).ok_or(Stop::Unknown)?;
        self.spend(text.len()).map(|()| (&*text).into())
    }

    /// An expression's outcome, with whether Terraform could yet fail on it.
    fn attempt(&mut self, tree: &Expression) -> (Outcome, bool) {
        let (doubts, bindings) = (self.doubts, self.bindings.len());
        let outcome = self.evaluate(tree);
        self.bindings.truncate(bindings);
        (outcome, std::mem::replace(&mut self.doubts, doubts) > doubts)
    }

    fn first_that_works(&mut self, trees: &[Expression]) -> Outcome {
        for tree in trees {
            match self.attempt(tree) {
                (Ok(value), true) => return self.computed(Err(Stop::Unknown), Type::Unknown, &[value]),
                (Err(Stop::Fails(_)), _) => {}
                (outcome, _) => return outcome,
            }
        }
        Err(Stop::Fails("no expression in try() works"))
    }

    fn works(&mut self, tree: &Expression) -> Outcome {
        match self.attempt(tree) {
            (Ok(value), true) => Ok(Unknown::after(Type::Bool, [&value]).hinting(Hint::NotNull).into()),
            (Ok(_), false) => Ok(true.into()),
            (Err(Stop::Fails(_)), _) => Ok(false.into()),
            (Err(stop), _) => Err(stop),
        }
    }
}

/// The type that Terraform gives a branch that is not chosen and that fails, as `x.name` does where `x` is null.
fn type_when_failed(tree: &Expression) -> Type {
    match tree.unwrapped() {
        Expression::Parenthesis(inner) => type_when_failed(inner),
        Expression::Traversal(_, accessors) if !accessors.iter().any(super::traverse::is_splat) => Type::Any,
        Expression::Call(_) => Type::Any,
        _ => Type::Unknown,
    }
}

impl From<Stop> for Value {
    fn from(stop: Stop) -> Self {
        match stop {
            Stop::Fails(why) => Cause::Failure(why).into(),
            Stop::TooLarge => Cause::Limit.into(),
            Stop::Unknown => Unknown::new(Type::Unknown, []).into(),
        }
    }
}
