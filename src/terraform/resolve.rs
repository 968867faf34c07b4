//! Turns an expression into what a pool stores: values where they are known, and `$expr` for the rest.

use hcl_edit::expr::{Expression, ForExpr, Object, ObjectKey};
use hcl_edit::template::{Element, ForTemplateExpr, StringTemplate};
use hcl_edit::visit_mut::{self, VisitMut};
use hcl_edit::{Decorated, Ident};
use serde_json::{Map, Value};

use super::evaluate::Scope;
use super::heredoc::is_simple;
use super::known::Known;
use crate::base::expr;
use crate::base::expr::{is_marker, print};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Sets {
    /// The argument's type decides what the value is, so a list will do.
    BecomeLists,
    StaySets,
}

pub struct Resolver<'s, 'a> {
    scope: &'s mut Scope<'a>,
    /// Whether the expression in hand read a known local or iterator.
    has_read: bool,
    /// An iterator whose block is being expanded is still referred to.
    pub is_dangling: bool,
}

impl<'s, 'a> Resolver<'s, 'a> {
    pub fn new(scope: &'s mut Scope<'a>) -> Self {
        Self { scope, has_read: false, is_dangling: false }
    }

    pub fn value(&mut self, tree: &Expression, sets: Sets) -> Value {
        match tree {
            Expression::Array(items) => return items.iter().map(|item| self.value(item, sets)).collect(),
            Expression::Object(entries) => {
                if let Some(keys) = entries.iter().map(|(key, _)| self.key(key)).collect::<Option<Vec<_>>>() {
                    let values = entries.iter().map(|(_, value)| self.value(value.expr(), sets));
                    return keys.into_iter().zip(values).collect::<Map<_, _>>().into();
                }
            }
            Expression::StringTemplate(template) => {
                if let Some(Element::Interpolation(only)) = template.as_single_element() {
                    return self.value(&only.expr, sets);
                }
            }
            _ => {}
        }
        let (mut rest, was_dangling) = (tree.clone(), self.is_dangling);
        self.has_read = false;
        self.visit_expr_mut(&mut rest);
        // A calculation over nothing but literals is the author's way of writing it, and stays.
        let known = (self.has_read || is_literal(tree)).then(|| self.scope.evaluate(tree)).flatten();
        let is_storable = |known: &Known| {
            (sets == Sets::BecomeLists || !known.holds(&|part| matches!(part, Known::Set(_))))
                && !(self.has_read && self.scope.shows_secret(known))
        };
        let stored = known.filter(is_storable).and_then(|known| known.to_json());
        self.is_dangling = if stored.is_some() { was_dangling } else { self.is_dangling };
        stored.unwrap_or_else(|| expr::wrap(print::expression(&rest)))
    }

    fn key(&mut self, key: &ObjectKey) -> Option<String> {
        let text = self.scope.key(key).filter(|text| !is_marker(text))?;
        (key.as_expr().is_none_or(is_literal) || !self.scope.shows_secret(&Known::scalar(&*text))).then_some(text)
    }

    fn shadowing(&mut self, names: [Option<&Decorated<Ident>>; 2], work: impl FnOnce(&mut Self)) {
        let outer = self.scope.bindings.len();
        self.scope.bindings.extend(names.into_iter().flatten().map(|name| (name.as_str().into(), None)));
        work(self);
        self.scope.bindings.truncate(outer);
    }

    fn admit(&mut self, known: Option<Known>) -> Option<Known> {
        self.has_read |= known.is_some();
        known.filter(|known| !self.scope.shows_secret(known))
    }
}

fn is_literal(tree: &Expression) -> bool {
    match tree {
        Expression::Null(_) | Expression::Bool(_) | Expression::Number(_) | Expression::String(_) => true,
        Expression::UnaryOp(operation) => operation.expr.is_number(),
        Expression::StringTemplate(template) => template.iter().all(Element::is_literal),
        Expression::HeredocTemplate(heredoc) => heredoc.template.iter().all(Element::is_literal),
        _ => false,
    }
}

/// The tree is only printed from here on, and a name is printed as it stands.
fn spliced(known: &Known) -> Expression {
    Expression::Variable(Ident::new_unchecked(known.source()).into())
}

/// Writes each known local and iterator out in place.
impl VisitMut for Resolver<'_, '_> {
    fn visit_expr_mut(&mut self, tree: &mut Expression) {
        match tree {
            Expression::Variable(name) if self.scope.binding(name).is_some_and(Option::is_some) => {
                let known = self.scope.evaluate(tree);
                match self.admit(known) {
                    Some(known) => *tree = spliced(&known),
                    None => self.is_dangling = true,
                }
            }
            Expression::Traversal(traversal) if traversal.expr.is_variable() => {
                let (known, steps) = self.scope.prefix(traversal).map(|known| (known.value, known.steps)).unzip();
                match self.admit(known).zip(steps) {
                    Some((known, steps)) => {
                        traversal.expr = spliced(&known);
                        traversal.operators.drain(..steps);
                    }
                    None => self.visit_expr_mut(&mut traversal.expr),
                }
                traversal.operators.iter_mut().for_each(|operator| self.visit_traversal_operator_mut(operator));
            }
            _ => visit_mut::visit_expr_mut(self, tree),
        }
    }

    /// `"${local.env}-${var.name}"` reads better as `"prod-${var.name}"` than as `"${"prod"}-${var.name}"`.
    fn visit_string_template_mut(&mut self, template: &mut StringTemplate) {
        let may_fold = template.len() > 1 && is_simple(template);
        for element in template.iter_mut() {
            let inside = element.as_interpolation().map(|part| &part.expr);
            let reference =
                inside.filter(|tree| may_fold && tree.as_traversal().is_some_and(|it| it.expr.is_variable()));
            let known = reference.and_then(|tree| self.scope.evaluate(tree));
            // With nothing around it, an interpolation would no longer be converted to text.
            match self.admit(known).and_then(|known| known.text()).filter(|text| !text.is_empty()) {
                Some(text) => *element = text.into(),
                None => self.visit_element_mut(element),
            }
        }
    }

    /// The parser's own visitor leaves keys alone.
    fn visit_object_mut(&mut self, object: &mut Object) {
        for (mut key, mut value) in std::mem::take(object) {
            if let ObjectKey::Expression(key) = &mut key {
                self.visit_expr_mut(key);
            }
            self.visit_expr_mut(value.expr_mut());
            object.insert(key, value);
        }
    }

    fn visit_for_expr_mut(&mut self, each: &mut ForExpr) {
        self.visit_expr_mut(&mut each.intro.collection_expr);
        let condition = each.cond.iter_mut().map(|condition| &mut condition.expr);
        let inside = each.key_expr.iter_mut().chain([&mut each.value_expr]).chain(condition);
        self.shadowing([each.intro.key_var.as_ref(), Some(&each.intro.value_var)], |resolver| {
            inside.for_each(|tree| resolver.visit_expr_mut(tree));
        });
    }

    fn visit_for_template_expr_mut(&mut self, each: &mut ForTemplateExpr) {
        self.visit_expr_mut(&mut each.collection_expr);
        self.shadowing([each.key_var.as_ref(), Some(&each.value_var)], |resolver| {
            resolver.visit_template_mut(&mut each.template);
        });
    }
}
