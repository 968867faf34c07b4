//! Prints a syntax tree on one line, spaced as `tofu fmt` would, without comments or heredocs.

use super::{Accessor, Call, For, Key, Loop, Part, Strip, text};
use crate::base::{Expression, Malformed};

pub fn expression(tree: &Expression) -> String {
    match tree {
        Expression::Null => "null".into(),
        Expression::Bool(flag) => flag.to_string(),
        Expression::Number(source) | Expression::Name(source) => source.clone(),
        Expression::Text(literal) => text::literal(literal),
        Expression::Template(parts) => format!("\"{}\"", template(parts)),
        Expression::Parenthesis(inner) => format!("({})", expression(inner)),
        Expression::List(items, _) => format!("[{}]", list(items)),
        Expression::Object(entries, _) if entries.is_empty() => "{}".into(),
        Expression::Object(entries, _) => {
            let entries = entries.iter().map(|(key, value)| format!("{} = {}", object_key(key), expression(value)));
            format!("{{ {} }}", entries.collect::<Vec<_>>().join(", "))
        }
        Expression::Call(Call { name, arguments, expands }) => {
            format!("{name}({}{})", list(arguments), if *expands { "..." } else { "" })
        }
        Expression::Traversal(root, accessors) => {
            expression(root) + &accessors.iter().map(accessor).collect::<String>()
        }
        Expression::Unary(operator, operand) => format!("{}{}", operator.as_str(), expression(operand)),
        Expression::Binary(operator, sides) => {
            sides.each_ref().map(expression).join(&format!(" {} ", operator.as_str()))
        }
        Expression::Conditional(choice) => {
            let [condition, yes, no] = choice.each_ref().map(expression);
            format!("{condition} ? {yes} : {no}")
        }
        Expression::For(each) => for_expression(each),
    }
}

/// `source` in that one spelling.
pub fn respelt(source: &str) -> Result<String, Malformed> {
    super::parse_expression(source).map(|tree| expression(&tree))
}

fn list(items: &[Expression]) -> String {
    items.iter().map(expression).collect::<Vec<_>>().join(", ")
}

fn object_key(key: &Key) -> String {
    match key {
        // Bare, it would open a `for` expression.
        Key::Name(name) if name == "for" => text::literal(name),
        Key::Name(name) => name.clone(),
        Key::Expression(key) => expression(key),
    }
}

fn accessor(accessor: &Accessor) -> String {
    match accessor {
        Accessor::AttributeSplat => ".*".into(),
        Accessor::Splat => "[*]".into(),
        Accessor::Attribute(name) => format!(".{name}"),
        Accessor::Index(key) => format!("[{}]", expression(key)),
        Accessor::LegacyIndex(index) => format!(".{index}"),
    }
}

fn for_clause(head: &Loop) -> String {
    format!("for {} in {}", head.names.join(", "), expression(&head.collection))
}

fn for_expression(each: &For) -> String {
    let (clause, value) = (for_clause(&each.head), expression(&each.value));
    let condition = each.condition.as_ref().map(|test| format!(" if {}", expression(test))).unwrap_or_default();
    let grouping = if each.groups { "..." } else { "" };
    match &each.key {
        Some(key) => format!("{{ {clause} : {} => {value}{grouping}{condition} }}", expression(key)),
        None => format!("[{clause} : {value}{condition}]"),
    }
}

fn template(parts: &[Part]) -> String {
    let (mut printed, mut literal) = (String::new(), String::new());
    for part in parts {
        let sequence = match part {
            Part::Text(text) => {
                literal += text;
                continue;
            }
            Part::Interpolation(inside, strip) => marked("${", *strip, &expression(inside)),
            Part::If { condition, then, otherwise, strips: [open, close] } => {
                let head = marked("%{", *open, &format!("if {}", expression(condition)));
                let otherwise =
                    otherwise.as_ref().map(|(strip, parts)| marked("%{", *strip, "else") + &template(parts));
                head + &template(then) + &otherwise.unwrap_or_default() + &marked("%{", *close, "endif")
            }
            Part::For { head, body, strips: [open, close] } => {
                marked("%{", *open, &for_clause(head)) + &template(body) + &marked("%{", *close, "endfor")
            }
        };
        printed += &(literal_part(&std::mem::take(&mut literal)) + &sequence);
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
