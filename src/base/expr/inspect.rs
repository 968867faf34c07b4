//! Walks a syntax tree for its references, its calls and its depth.

use super::{Address, Expr, Reference};
use crate::base::eval::Type;
use crate::base::hcl::{Accessor, For, Key, Loop, Part};
use crate::base::{Expression, Malformed, limits};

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

    fn looping(&mut self, head: &'a Loop, work: impl FnOnce(&mut Self) -> Walked) -> Walked {
        self.expression(&head.collection)?;
        self.bound.extend(head.names.iter().map(String::as_str));
        work(self)?;
        self.bound.truncate(self.bound.len() - head.names.len());
        Ok(())
    }

    fn each(&mut self, expressions: impl IntoIterator<Item = &'a Expression>) -> Walked {
        expressions.into_iter().try_for_each(|expression| self.expression(expression))
    }

    fn expression(&mut self, expression: &'a Expression) -> Walked {
        match expression {
            Expression::Null | Expression::Bool(_) | Expression::Number(_) | Expression::Text(_) => Ok(()),
            Expression::Name(_) => self.traversal(expression, &[]),
            Expression::Traversal(root, accessors) => self.traversal(root, accessors),
            Expression::Unary(_, operand) => self.expression(operand),
            Expression::Binary(_, sides) => self.each(sides.iter()),
            Expression::Conditional(choice) => self.each(choice.iter()),
            Expression::Parenthesis(inner) => self.nested(|walk| walk.expression(inner)),
            Expression::List(items, _) => self.nested(|walk| walk.each(items)),
            Expression::Template(parts) => self.template(parts),
            Expression::Object(entries, _) => self.nested(|walk| {
                entries.iter().try_for_each(|(key, value)| match key {
                    Key::Name(_) => walk.expression(value),
                    Key::Expression(key) => walk.each([key, value]),
                })
            }),
            Expression::Call(call) => {
                self.found.functions.push(call.name.clone());
                // The second argument of `convert` is a type, whose words are no references and no calls.
                let has_type = matches!(expression.arguments_of("convert"), Some([_, ty]) if Type::is_inert(ty));
                self.nested(|walk| walk.each(&call.arguments[..call.arguments.len() - usize::from(has_type)]))
            }
            Expression::For(each) => {
                let For { head, key, value, condition, .. } = &**each;
                self.nested(|walk| walk.looping(head, |walk| walk.each(key.iter().chain([value]).chain(condition))))
            }
        }
    }

    fn traversal(&mut self, root: &'a Expression, accessors: &'a [Accessor]) -> Walked {
        match root.as_name() {
            Some(name) if self.bound.contains(&name) => {}
            Some(name) => self.found.references.push(reference(name, accessors)),
            None => self.expression(root)?,
        }
        accessors.iter().try_for_each(|accessor| match accessor {
            Accessor::Index(key) => self.nested(|walk| walk.expression(key)),
            _ => Ok(()),
        })
    }

    fn template(&mut self, parts: &'a [Part]) -> Walked {
        self.nested(|walk| {
            parts.iter().try_for_each(|part| match part {
                Part::Text(_) => Ok(()),
                Part::Interpolation(inside, _) => walk.expression(inside),
                Part::If { condition, then, otherwise, .. } => {
                    walk.expression(condition)?;
                    walk.template(then)?;
                    otherwise.iter().try_for_each(|(_, parts)| walk.template(parts))
                }
                Part::For { head, body, .. } => walk.looping(head, |walk| walk.template(body)),
            })
        })
    }
}

fn reference(root: &str, accessors: &[Accessor]) -> Reference {
    let (mut attributes, mut keys) = (Vec::new(), Vec::new());
    for accessor in accessors {
        match accessor {
            Accessor::Attribute(name) => attributes.push(name.clone()),
            _ if attributes.is_empty() => break,
            Accessor::Index(key) if !is_position(key) => keys.push(attributes.len()),
            _ => {}
        }
    }
    Reference { root: root.into(), attributes, keys }
}

fn is_position(index: &Expression) -> bool {
    matches!(index, Expression::Number(_))
        || Address::from_tree(index).is_some_and(|name| name.to_string() == "count.index")
}
