//! Functions of regular expressions, as far as Go's and Rust's read alike.

use regex::bytes::{Captures, Regex, RegexBuilder};

use super::{Arguments, Function, function};
use crate::base::eval::value::NODE_BYTES;
use crate::base::eval::{Data, Outcome, Stop, Type, Value};

/// In bytes of compiled pattern, and in units of work for compiling one.
const LARGEST_PATTERN: usize = 1 << 16;
/// What means something else to Go, or nothing.
const OURS_ALONE: &[&str] = &[
    "&&", "--", "~~", "\\<", "\\>", "\\b{", "\\p", "\\P", "\\u", "\\U", "\\x", "{,", "{ ", ", ", "**", "++", "*+",
    "+*", "?+", "?*", "}{", "}*", "}+", "*{", "+{", "?{", "???", "*??", "+??", "(?x", "(?u", "(?R", "(?<", "(?-",
];

pub const ALL: &[Function] = &[
    function("regex", 2..=2, Type::Unknown, regex),
    function("regexall", 2..=2, Type::Unknown, regexall),
    function("replace", 3..=3, Type::String, replace),
];

fn compile(call: &Arguments, pattern: &str, subject: &str) -> Outcome<Regex> {
    let is_plain = |text: &str| text.bytes().all(|byte| matches!(byte, b' '..=b'~' | b'\n' | b'\t'));
    let nests_a_class = || {
        let unescaped = pattern.replace("\\\\", "").replace("\\[", "").replace("\\]", "").replace("[:", "");
        unescaped.split(']').any(|part| part.matches('[').count() > 1)
    };
    if !is_plain(pattern)
        || !is_plain(subject)
        || OURS_ALONE.iter().any(|mark| pattern.contains(mark))
        || nests_a_class()
    {
        return Err(Stop::Unknown);
    }
    // Finding every match can take quadratic time.
    (call.spend)(LARGEST_PATTERN + subject.len().saturating_mul(subject.len() / 64 + pattern.len()))?;
    RegexBuilder::new(pattern).unicode(false).size_limit(LARGEST_PATTERN).build().map_err(|_| Stop::Unknown)
}

/// The whole match, or its groups by position or by name. Without captures, it shows the type of one.
fn matched(pattern: &Regex, captures: Option<&Captures>) -> Outcome {
    let group = |index: usize| {
        let found = captures.and_then(|captures| captures.get(index));
        found.map_or(Data::Null(Type::String).into(), |found| Value::from(&*String::from_utf8_lossy(found.as_bytes())))
    };
    let names: Vec<_> = pattern.capture_names().enumerate().skip(1).collect();
    match names.iter().filter(|(_, name)| name.is_some()).count() {
        _ if names.is_empty() => Ok(group(0)),
        0 => Ok(Value::tuple(names.iter().map(|(index, _)| group(*index)).collect())),
        all if all == names.len() => {
            Ok(Value::object(names.iter().filter_map(|(index, name)| Some(((*name)?, group(*index))))))
        }
        _ => Err(Stop::Unknown),
    }
}

fn regex(call: &Arguments) -> Outcome {
    let subject = call[1].text()?;
    let pattern = compile(call, &call[0].text()?, &subject)?;
    let captures = pattern.captures(subject.as_bytes()).ok_or(Stop::Fails("regex() finds no match"))?;
    matched(&pattern, Some(&captures))
}

fn regexall(call: &Arguments) -> Outcome {
    let subject = call[1].text()?;
    let pattern = compile(call, &call[0].text()?, &subject)?;
    let one = |captures| {
        let value = matched(&pattern, Some(&captures))?;
        (call.spend)(value.weight()).map(|()| value)
    };
    Ok(Value::list(
        matched(&pattern, None)?.ty(),
        pattern.captures_iter(subject.as_bytes()).map(one).collect::<Outcome<_>>()?,
    ))
}

fn replace(call: &Arguments) -> Outcome {
    let (subject, old, new) = (call[0].text()?, call[1].text()?, call[2].text()?);
    let Some(pattern) = old.strip_prefix('/').and_then(|rest| rest.strip_suffix('/')) else {
        (call.spend)(subject.matches(&*old).count().saturating_mul(new.len()))?;
        return Ok(subject.replace(&*old, &new).as_str().into());
    };
    let pattern = compile(call, pattern, &subject)?;
    // The two differ on what names a group, except for a plain number.
    let is_plain = |after: &str| {
        let (digits, rest) = after.split_at(after.bytes().take_while(u8::is_ascii_digit).count());
        digits.len() == 1 && !rest.starts_with(|next: char| next.is_alphanumeric() || next == '_')
    };
    if !new.split('$').skip(1).all(is_plain) {
        return Err(Stop::Unknown);
    }
    (call.spend)((subject.len() + 1).saturating_mul(new.len() + NODE_BYTES))?;
    Ok(Value::from(&*String::from_utf8_lossy(&pattern.replace_all(subject.as_bytes(), new.as_bytes()))))
}
