//! Turns the parser's tree into ours.

use hcl_edit::expr::{self, ObjectKey, TraversalOperator};
use hcl_edit::structure::{self, Structure};
use hcl_edit::template::{self, Directive, HeredocTemplate, Template};
use hcl_edit::{Decorated, Ident, Span};

use super::{Accessor, Attribute, Call, Content, Entry, For, Key, Loop, Part, Spans, heredoc};
use crate::base::Expression;

/// Hides escaped markers from the parser, which unescapes some of them wrongly (as in `$${a} $ $${b}`). The
/// substitutes are the two private-use control codes; they take two bytes, as `$$` does, so offsets hold.
pub fn shield_markers(source: &str) -> String {
    source.replace("$${", "\u{91}{").replace("%%{", "\u{92}{")
}

fn unshield_markers(literal: &str) -> String {
    literal.replace("\u{91}{", "${").replace("\u{92}{", "%{")
}

/// Whether source holds a substitute of its own, which would be taken for a marker.
pub fn looks_shielded(source: &str) -> bool {
    ["\u{91}{", "\u{92}{", "\\u0091{", "\\u0092{"].iter().any(|substitute| source.contains(substitute))
}

/// Where a template's text still holds its backslash escapes. In a quoted string, the parser resolves only those
/// outside directives.
#[derive(Clone, Copy, PartialEq)]
pub enum Escapes {
    Nowhere,
    InDirectives,
    Everywhere,
}

#[derive(Default)]
pub struct Lowering<'a> {
    /// What the parser was given. Without it a heredoc keeps the parser's text, by which stored pools are rendered.
    file: Option<&'a str>,
    has_inexact_heredoc: bool,
    /// There the parser's spans are not offsets in the file.
    is_in_template: bool,
}

impl<'a> Lowering<'a> {
    pub fn of_file(shielded: &'a str) -> Self {
        Self { file: Some(shielded), ..Self::default() }
    }

    /// Takes the body, so that each part of it is freed as it is read.
    pub fn body(&mut self, body: structure::Body) -> Vec<Entry> {
        let entry = |structure| match structure {
            Structure::Attribute(one) => {
                // An attribute in a one-line block has no span of its own.
                let span = one.span().or_else(|| Some(one.key.span()?.start..one.value.span()?.end));
                let value = self.expression(&one.value);
                let is_exact = !std::mem::take(&mut self.has_inexact_heredoc);
                let content = Content::Attribute(Attribute { value, is_exact });
                Entry { name: one.key.as_str().into(), span: span.unwrap_or_default(), content }
            }
            Structure::Block(one) => {
                let (name, span) = (one.ident.as_str().into(), one.span().unwrap_or_default());
                let labels = one.labels.iter().map(|label| unshield_markers(label)).collect();
                Entry { name, span, content: Content::Block { labels, body: self.body(one.body) } }
            }
        };
        body.into_iter().map(entry).collect()
    }

    pub fn expression(&mut self, tree: &expr::Expression) -> Expression {
        use expr::Expression as Parsed;
        match tree {
            Parsed::Null(_) => Expression::Null,
            Parsed::Bool(flag) => Expression::Bool(*flag.value()),
            Parsed::Number(number) => {
                Expression::Number(number.as_repr().map_or_else(|| number.value().to_string(), |raw| raw.to_string()))
            }
            Parsed::String(text) => Expression::Text(unshield_markers(text)),
            Parsed::Variable(name) => Expression::Name(name.as_str().into()),
            Parsed::StringTemplate(parts) => Expression::Template(self.template(parts, Escapes::InDirectives)),
            Parsed::HeredocTemplate(heredoc) => Expression::Template(self.heredoc(heredoc)),
            Parsed::Parenthesis(inner) => Expression::Parenthesis(self.expression(inner.inner()).into()),
            Parsed::Array(items) => Expression::List(
                items.iter().map(|item| self.expression(item)).collect(),
                self.spans(items.iter().map(Span::span)),
            ),
            Parsed::Object(entries) => Expression::Object(
                entries.iter().map(|(key, value)| (self.key(key), self.expression(value.expr()))).collect(),
                self.spans(entries.iter().map(|(key, value)| Some(key.span()?.start..value.expr().span()?.end))),
            ),
            Parsed::FuncCall(call) => {
                let name: Vec<&str> =
                    call.name.namespace.iter().chain([&call.name.name]).map(|part| part.as_str()).collect();
                let arguments = call.args.iter().map(|argument| self.expression(argument)).collect();
                Expression::Call(Call { name: name.join("::"), arguments, expands: call.args.expand_final() })
            }
            Parsed::Traversal(traversal) => {
                let accessors = traversal.operators.iter().map(|operator| self.accessor(operator)).collect();
                Expression::Traversal(self.expression(&traversal.expr).into(), accessors)
            }
            Parsed::UnaryOp(one) => Expression::Unary(*one.operator.value(), self.expression(&one.expr).into()),
            Parsed::BinaryOp(two) => {
                Expression::Binary(*two.operator.value(), self.each([&two.lhs_expr, &two.rhs_expr]))
            }
            Parsed::Conditional(choice) => {
                Expression::Conditional(self.each([&choice.cond_expr, &choice.true_expr, &choice.false_expr]))
            }
            Parsed::ForExpr(each) => Expression::For(Box::new(For {
                head: self.head(each.intro.key_var.as_ref(), &each.intro.value_var, &each.intro.collection_expr),
                key: each.key_expr.as_ref().map(|key| self.expression(key)),
                value: self.expression(&each.value_expr),
                groups: each.grouping,
                condition: each.cond.as_ref().map(|condition| self.expression(&condition.expr)),
            })),
        }
    }

    fn spans(&self, spans: impl Iterator<Item = Option<std::ops::Range<usize>>>) -> Spans {
        let are_in_file = self.file.is_some() && !self.is_in_template;
        are_in_file.then(|| spans.collect()).flatten().unwrap_or_default()
    }

    fn each<const COUNT: usize>(&mut self, trees: [&expr::Expression; COUNT]) -> Box<[Expression; COUNT]> {
        trees.map(|tree| self.expression(tree)).into()
    }

    fn key(&mut self, key: &ObjectKey) -> Key {
        match key {
            ObjectKey::Ident(name) => Key::Name(name.as_str().into()),
            ObjectKey::Expression(key) => Key::Expression(self.expression(key)),
        }
    }

    fn accessor(&mut self, operator: &TraversalOperator) -> Accessor {
        match operator {
            TraversalOperator::AttrSplat(_) => Accessor::AttributeSplat,
            TraversalOperator::FullSplat(_) => Accessor::Splat,
            TraversalOperator::GetAttr(name) => Accessor::Attribute(name.as_str().into()),
            TraversalOperator::Index(key) => Accessor::Index(self.expression(key)),
            TraversalOperator::LegacyIndex(index) => Accessor::LegacyIndex(*index.value()),
        }
    }

    fn head(
        &mut self,
        key: Option<&Decorated<Ident>>,
        value: &Decorated<Ident>,
        collection: &expr::Expression,
    ) -> Loop {
        let names = key.into_iter().chain([value]).map(|name| name.as_str().into()).collect();
        Loop { names, collection: self.expression(collection) }
    }

    fn heredoc(&mut self, tree: &HeredocTemplate) -> Vec<Part> {
        let parts = self.template(&tree.template, Escapes::Nowhere);
        let texts = self.file.filter(|_| parts.iter().all(Part::is_simple)).and_then(|file| heredoc::texts(tree, file));
        self.has_inexact_heredoc |= texts.is_none();
        let Some(texts) = texts else { return parts };
        let mut interpolations = parts.into_iter().filter(|part| matches!(part, Part::Interpolation(..)));
        texts
            .iter()
            .flat_map(|text| [Some(Part::Text(unshield_markers(text))), interpolations.next()])
            .flatten()
            .collect()
    }

    pub fn template(&mut self, template: &Template, escapes: Escapes) -> Vec<Part> {
        let inner = if escapes == Escapes::Nowhere { escapes } else { Escapes::Everywhere };
        let was_in_template = std::mem::replace(&mut self.is_in_template, true);
        let part = |element: &template::Element| match element {
            template::Element::Literal(text) if escapes == Escapes::Everywhere => {
                Part::Text(unshield_markers(&unescaped(text)))
            }
            template::Element::Literal(text) => Part::Text(unshield_markers(text)),
            template::Element::Interpolation(one) => Part::Interpolation(self.expression(&one.expr), one.strip),
            template::Element::Directive(directive) => self.directive(directive, inner),
        };
        let parts = template.iter().map(part).collect();
        self.is_in_template = was_in_template;
        parts
    }

    fn directive(&mut self, directive: &Directive, escapes: Escapes) -> Part {
        match directive {
            Directive::If(choice) => Part::If {
                condition: self.expression(&choice.if_expr.cond_expr),
                then: self.template(&choice.if_expr.template, escapes),
                otherwise: choice
                    .else_expr
                    .as_ref()
                    .map(|other| (other.strip, self.template(&other.template, escapes))),
                strips: [choice.if_expr.strip, choice.endif_expr.strip],
            },
            Directive::For(each) => {
                let head = &each.for_expr;
                Part::For {
                    head: self.head(head.key_var.as_ref(), &head.value_var, &head.collection_expr),
                    body: self.template(&head.template, escapes),
                    strips: [head.strip, each.endfor_expr.strip],
                }
            }
        }
    }
}

fn unescaped(literal: &str) -> String {
    match hcl_edit::parser::parse_expr(&format!("\"{literal}\"")) {
        Ok(expr::Expression::String(text)) => text.into_value(),
        _ => literal.into(),
    }
}
