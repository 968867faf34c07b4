//! Prints a syntax tree on one line, spaced as `tofu fmt` would, without comments or heredocs.

use hcl_edit::expr::{Expression, ForExpr, FuncName, ObjectKey, Traversal, TraversalOperator};
use hcl_edit::template::{Directive, Element, Strip, Template};
use hcl_edit::{Decorated, Ident};

use super::text;

pub fn expression(tree: &Expression) -> String {
    match tree {
        Expression::Null(_) => "null".into(),
        Expression::Bool(flag) => flag.value().to_string(),
        Expression::Number(number) => {
            number.as_repr().map_or_else(|| number.value().to_string(), |raw| raw.to_string())
        }
        Expression::String(literal) => text::quoted(&text::unshield_markers(literal)),
        Expression::Variable(name) => name.as_str().into(),
        Expression::StringTemplate(parts) => format!("\"{}\"", elements(parts, Escapes::InDirectives)),
        Expression::HeredocTemplate(heredoc) => format!("\"{}\"", elements(&heredoc.template, Escapes::Nowhere)),
        Expression::Parenthesis(inner) => format!("({})", expression(inner.inner())),
        Expression::Array(items) => format!("[{}]", list(items.iter())),
        Expression::Object(object) if object.is_empty() => "{}".into(),
        Expression::Object(object) => {
            let entries =
                object.iter().map(|(key, value)| format!("{} = {}", object_key(key), expression(value.expr())));
            format!("{{ {} }}", entries.collect::<Vec<_>>().join(", "))
        }
        Expression::FuncCall(call) => {
            let expansion = if call.args.expand_final() { "..." } else { "" };
            format!("{}({}{expansion})", function_name(&call.name), list(call.args.iter()))
        }
        Expression::Traversal(traversal) => steps(traversal),
        Expression::UnaryOp(operation) => format!("{}{}", operation.operator.as_str(), expression(&operation.expr)),
        Expression::BinaryOp(operation) => {
            let (left, right) = (expression(&operation.lhs_expr), expression(&operation.rhs_expr));
            format!("{left} {} {right}", operation.operator.as_str())
        }
        Expression::Conditional(choice) => {
            let [condition, yes, no] = [&choice.cond_expr, &choice.true_expr, &choice.false_expr].map(expression);
            format!("{condition} ? {yes} : {no}")
        }
        Expression::ForExpr(each) => for_expression(each),
    }
}

/// A template as an expression. A lone interpolation keeps its type, so it needs no quotes.
pub fn template(template: &Template) -> String {
    match template.as_single_element() {
        Some(Element::Interpolation(only)) => expression(&only.expr),
        _ => format!("\"{}\"", elements(template, Escapes::Nowhere)),
    }
}

pub fn function_name(name: &FuncName) -> String {
    name.namespace.iter().chain([&name.name]).map(|part| part.as_str()).collect::<Vec<_>>().join("::")
}

fn list<'a>(items: impl Iterator<Item = &'a Expression>) -> String {
    items.map(expression).collect::<Vec<_>>().join(", ")
}

fn object_key(key: &ObjectKey) -> String {
    match key {
        // Bare, it would open a `for` expression.
        ObjectKey::Ident(name) if name.as_str() == "for" => text::quoted(name),
        ObjectKey::Ident(name) => name.as_str().into(),
        ObjectKey::Expression(key) => expression(key),
    }
}

fn steps(traversal: &Traversal) -> String {
    let steps = traversal.operators.iter().map(|operator| match operator.value() {
        TraversalOperator::AttrSplat(_) => ".*".into(),
        TraversalOperator::FullSplat(_) => "[*]".into(),
        TraversalOperator::GetAttr(name) => format!(".{}", name.as_str()),
        TraversalOperator::Index(key) => format!("[{}]", expression(key)),
        TraversalOperator::LegacyIndex(index) => format!(".{}", index.value()),
    });
    std::iter::once(expression(&traversal.expr)).chain(steps).collect()
}

fn for_clause(key: Option<&Decorated<Ident>>, value: &Ident, collection: &Expression) -> String {
    let key = key.map(|key| format!("{}, ", key.as_str())).unwrap_or_default();
    format!("for {key}{} in {}", value.as_str(), expression(collection))
}

fn for_expression(each: &ForExpr) -> String {
    let clause = for_clause(each.intro.key_var.as_ref(), &each.intro.value_var, &each.intro.collection_expr);
    let value = expression(&each.value_expr);
    let condition = each.cond.as_ref().map(|cond| format!(" if {}", expression(&cond.expr))).unwrap_or_default();
    let grouping = if each.grouping { "..." } else { "" };
    match &each.key_expr {
        Some(key) => format!("{{ {clause} : {} => {value}{grouping}{condition} }}", expression(key)),
        None => format!("[{clause} : {value}{condition}]"),
    }
}

/// Where a template's literals still hold their backslash escapes. In a quoted string, the parser resolves only
/// those outside directives.
#[derive(Clone, Copy, PartialEq)]
enum Escapes {
    Nowhere,
    InDirectives,
    Everywhere,
}

fn unescaped(literal: &str) -> String {
    match hcl_edit::parser::parse_expr(&format!("\"{literal}\"")) {
        Ok(Expression::String(text)) => text.into_value(),
        _ => literal.into(),
    }
}

fn elements(template: &Template, escapes: Escapes) -> String {
    let (mut printed, mut literal) = (String::new(), String::new());
    for element in template.iter() {
        let sequence = match element {
            Element::Literal(part) => {
                let part = if escapes == Escapes::Everywhere { unescaped(part) } else { part.value().clone() };
                literal.push_str(&text::unshield_markers(&part));
                continue;
            }
            Element::Interpolation(part) => marked("${", part.strip, &expression(&part.expr)),
            Element::Directive(part) => {
                directive(part, if escapes == Escapes::Nowhere { escapes } else { Escapes::Everywhere })
            }
        };
        printed += &literal_part(&std::mem::take(&mut literal));
        printed += &sequence;
    }
    printed + &literal_part(&literal)
}

/// A last `$` or `%` would escape a marker that follows it, so those are written by number.
fn literal_part(literal: &str) -> String {
    let head = literal.trim_end_matches(['$', '%']);
    text::between_quotes(head) + &literal[head.len()..].replace('$', "\\u0024").replace('%', "\\u0025")
}

fn marked(opening: &str, strip: Strip, inside: &str) -> String {
    let tilde = |strips: bool| if strips { "~" } else { "" };
    format!("{opening}{}{inside}{}}}", tilde(strip.strip_start()), tilde(strip.strip_end()))
}

fn directive(directive: &Directive, escapes: Escapes) -> String {
    match directive {
        Directive::If(choice) => {
            let then = &choice.if_expr;
            let mut printed = marked("%{", then.strip, &format!("if {}", expression(&then.cond_expr)));
            printed += &elements(&then.template, escapes);
            if let Some(otherwise) = &choice.else_expr {
                printed += &(marked("%{", otherwise.strip, "else") + &elements(&otherwise.template, escapes));
            }
            printed + &marked("%{", choice.endif_expr.strip, "endif")
        }
        Directive::For(each) => {
            let head = &each.for_expr;
            let clause = for_clause(head.key_var.as_ref(), &head.value_var, &head.collection_expr);
            marked("%{", head.strip, &clause)
                + &elements(&head.template, escapes)
                + &marked("%{", each.endfor_expr.strip, "endfor")
        }
    }
}
