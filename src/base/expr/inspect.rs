//! Walks a syntax tree for its references, its calls and its depth.

use hcl_edit::expr::{Expression, ObjectKey, Traversal, TraversalOperator};
use hcl_edit::template::{Directive, Element, Template};
use hcl_edit::{Decorated, Ident};

use super::{Address, Expr, Malformed, Reference, print};
use crate::base::limits;

pub fn inspect(tree: &Expression) -> Result<Expr, Malformed> {
    let mut walk = Walk::default();
    walk.expression(tree)?;
    Ok(Expr { is_bare: Address::from_tree(tree).is_some(), ..walk.found })
}

#[derive(Default)]
struct Walk<'a> {
    found: Expr,
    bound: Vec<&'a str>,
    depth: usize,
}

type Walked = Result<(), Malformed>;

impl<'a> Walk<'a> {
    fn nested(&mut self, work: impl FnOnce(&mut Self) -> Walked) -> Walked {
        self.depth += 1;
        if self.depth > limits::NESTING {
            return Err(Malformed::TooDeep);
        }
        work(self)?;
        self.depth -= 1;
        Ok(())
    }

    fn binding(
        &mut self,
        (key, value): (&'a Option<Decorated<Ident>>, &'a Decorated<Ident>),
        work: impl FnOnce(&mut Self) -> Walked,
    ) -> Walked {
        let outer = self.bound.len();
        self.bound.extend(key.iter().chain([value]).map(|name| name.as_str()));
        work(self)?;
        self.bound.truncate(outer);
        Ok(())
    }

    fn each(&mut self, expressions: impl IntoIterator<Item = &'a Expression>) -> Walked {
        expressions.into_iter().try_for_each(|expression| self.expression(expression))
    }

    fn expression(&mut self, expression: &'a Expression) -> Walked {
        match expression {
            Expression::Null(_) | Expression::Bool(_) | Expression::Number(_) | Expression::String(_) => Ok(()),
            Expression::Variable(root) => {
                self.reference(root, &[]);
                Ok(())
            }
            Expression::Traversal(traversal) => self.traversal(traversal),
            Expression::UnaryOp(operation) => self.expression(&operation.expr),
            Expression::BinaryOp(operation) => self.each([&operation.lhs_expr, &operation.rhs_expr]),
            Expression::Conditional(choice) => self.each([&choice.cond_expr, &choice.true_expr, &choice.false_expr]),
            Expression::Parenthesis(inner) => self.nested(|walk| walk.expression(inner.inner())),
            Expression::Array(items) => self.nested(|walk| walk.each(items.iter())),
            Expression::StringTemplate(template) => self.template(template),
            Expression::HeredocTemplate(heredoc) => self.template(&heredoc.template),
            Expression::Object(object) => self.nested(|walk| {
                object.iter().try_for_each(|(key, value)| {
                    if let ObjectKey::Expression(key) = key {
                        walk.expression(key)?;
                    }
                    walk.expression(value.expr())
                })
            }),
            Expression::FuncCall(call) => {
                self.found.functions.push(print::function_name(&call.name));
                self.nested(|walk| walk.each(call.args.iter()))
            }
            Expression::ForExpr(each) => self.nested(|walk| {
                walk.expression(&each.intro.collection_expr)?;
                walk.binding((&each.intro.key_var, &each.intro.value_var), |walk| {
                    let condition = each.cond.iter().map(|condition| &condition.expr);
                    walk.each(each.key_expr.iter().chain([&each.value_expr]).chain(condition))
                })
            }),
        }
    }

    fn traversal(&mut self, traversal: &'a Traversal) -> Walked {
        match &traversal.expr {
            Expression::Variable(root) => self.reference(root, &traversal.operators),
            other => self.expression(other)?,
        }
        traversal.operators.iter().try_for_each(|operator| match operator.value() {
            TraversalOperator::Index(key) => self.nested(|walk| walk.expression(key)),
            _ => Ok(()),
        })
    }

    fn reference(&mut self, root: &str, operators: &[Decorated<TraversalOperator>]) {
        if self.bound.contains(&root) {
            return;
        }
        let (mut attributes, mut keys) = (Vec::new(), Vec::new());
        for operator in operators {
            match operator.value() {
                TraversalOperator::GetAttr(name) => attributes.push(name.as_str().to_owned()),
                _ if attributes.is_empty() => break,
                TraversalOperator::Index(key) if !is_position(key) => keys.push(attributes.len()),
                _ => {}
            }
        }
        self.found.references.push(Reference { root: root.into(), attributes, keys });
    }

    fn template(&mut self, template: &'a Template) -> Walked {
        self.nested(|walk| template.iter().try_for_each(|element| walk.element(element)))
    }

    fn element(&mut self, element: &'a Element) -> Walked {
        match element {
            Element::Literal(_) => Ok(()),
            Element::Interpolation(interpolation) => self.expression(&interpolation.expr),
            Element::Directive(directive) => match directive.as_ref() {
                Directive::If(choice) => {
                    self.expression(&choice.if_expr.cond_expr)?;
                    self.template(&choice.if_expr.template)?;
                    choice.else_expr.iter().try_for_each(|otherwise| self.template(&otherwise.template))
                }
                Directive::For(each) => {
                    let each = &each.for_expr;
                    self.expression(&each.collection_expr)?;
                    self.binding((&each.key_var, &each.value_var), |walk| walk.template(&each.template))
                }
            },
        }
    }
}

fn is_position(index: &Expression) -> bool {
    index.is_number() || Address::from_tree(index).is_some_and(|address| address.to_string() == "count.index")
}
