//! Functions of text.

use super::{Arguments, Function, MANY, function, list_of_texts, texts};
use crate::base::eval::value::NODE_BYTES;
use crate::base::eval::{Data, Outcome, Stop, Type, Value, convert};

pub const ALL: &[Function] = &[
    function("basename", 1..=1, Type::String, basename),
    function("chomp", 1..=1, Type::String, |call| Ok(call[0].text()?.trim_end_matches(['\r', '\n']).into())),
    function("endswith", 2..=2, Type::Bool, |call| Ok(call[0].text()?.ends_with(&*call[1].text()?).into())),
    function("format", 1..=MANY, Type::String, |call| format(call, &call[0].text()?, &call.all[1..])),
    function("formatlist", 1..=MANY, Type::Unknown, formatlist),
    function("join", 2..=MANY, Type::String, join),
    function("lower", 1..=1, Type::String, |call| Ok(plain(&call[0].text()?)?.to_lowercase().as_str().into())),
    function("split", 2..=2, Type::Unknown, split),
    function("startswith", 2..=2, Type::Bool, |call| Ok(call[0].text()?.starts_with(&*call[1].text()?).into())),
    function("strcontains", 2..=2, Type::Bool, |call| Ok(call[0].text()?.contains(&*call[1].text()?).into())),
    function("substr", 3..=3, Type::String, substr),
    function("title", 1..=1, Type::String, title),
    function("tostring", 1..=1, Type::String, |call| convert(&call[0], &Type::String)),
    function("trim", 2..=2, Type::String, trim),
    function("trimprefix", 2..=2, Type::String, |call| strip(call, |text, part| text.strip_prefix(part))),
    function("trimspace", 1..=1, Type::String, |call| Ok(call[0].text()?.trim().into())),
    function("trimsuffix", 2..=2, Type::String, |call| strip(call, |text, part| text.strip_suffix(part))),
    function("upper", 1..=1, Type::String, |call| Ok(plain(&call[0].text()?)?.to_uppercase().as_str().into())),
];

/// Text in which a byte is a character. Terraform counts graphemes, by the Unicode tables of its own build.
pub(super) fn plain(text: &str) -> Outcome<&str> {
    Some(text).filter(|text| text.is_ascii() && !text.contains('\r')).ok_or(Stop::Unknown)
}

fn basename(call: &Arguments) -> Outcome {
    let path = call[0].text()?;
    let name = path.trim_end_matches('/').rsplit('/').next().filter(|name| !name.is_empty() && !path.contains('\\'));
    name.map(Into::into).ok_or(Stop::Unknown)
}

fn join(call: &Arguments) -> Outcome {
    let (separator, parts) = (call[0].text()?, call.all[1..].iter().map(texts).collect::<Outcome<Vec<_>>>()?.concat());
    (call.spend)(separator.len().saturating_mul(parts.len()))?;
    Ok(parts.join(&separator).as_str().into())
}

fn split(call: &Arguments) -> Outcome {
    let (separator, text) = (call[0].text()?, call[1].text()?);
    let separator = Some(&*separator).filter(|separator| !separator.is_empty()).ok_or(Stop::Unknown)?;
    (call.spend)(text.matches(separator).count() * NODE_BYTES)?;
    Ok(list_of_texts(text.split(separator)))
}

fn strip(call: &Arguments, without: for<'t> fn(&'t str, &str) -> Option<&'t str>) -> Outcome {
    let text = call[0].text()?;
    Ok(without(&text, &call[1].text()?).unwrap_or(&text).into())
}

fn trim(call: &Arguments) -> Outcome {
    let (text, cut) = (call[0].text()?, call[1].text()?);
    let cut: foldhash::HashSet<char> = cut.chars().collect();
    Ok(text.trim_matches(|character| cut.contains(&character)).into())
}

fn substr(call: &Arguments) -> Outcome {
    let (text, offset, length) = (call[0].text()?, call[1].whole()?, call[2].whole()?);
    let size = plain(&text)?.len() as i64;
    if offset < -size || (offset < 0 && length == 0) {
        return Err(Stop::Unknown);
    }
    let start = if offset < 0 { size + offset } else { offset.min(size) };
    let end = if length < 0 { size } else { (start + length).min(size) };
    Ok(text[start as usize..end as usize].into())
}

fn title(call: &Arguments) -> Outcome {
    let (text, mut is_in_word) = (call[0].text()?, false);
    let capitalise = |letter: char| {
        let was_in_word = std::mem::replace(&mut is_in_word, letter.is_ascii_alphanumeric() || letter == '_');
        if was_in_word { letter } else { letter.to_ascii_uppercase() }
    };
    Ok(plain(&text)?.chars().map(capitalise).collect::<String>().as_str().into())
}

/// Has `%s`, `%v`, `%t`, and `%d` with a width.
fn format(call: &Arguments, mut pattern: &str, values: &[Value]) -> Outcome {
    let (mut text, mut values) = (String::new(), values.iter());
    while let Some((before, after)) = pattern.split_once('%') {
        let (width, after) = after.split_at(after.bytes().take_while(u8::is_ascii_digit).count());
        let (verb, rest) = after.split_at_checked(1).ok_or(Stop::Unknown)?;
        let mut next = || values.next().filter(|value| !value.is_null()).ok_or(Stop::Unknown);
        let piece = match (verb, width) {
            ("%", "") => "%".into(),
            ("s", "") => next()?.text()?.to_string(),
            ("t", "") => next()?.flag()?.to_string(),
            ("v", "") => match next()? {
                Value { data: Data::Number(number), .. } if number.fract() != 0.0 || number.abs() >= 1e5 => {
                    return Err(Stop::Unknown);
                }
                value => value.text().map_err(|_| Stop::Unknown)?.to_string(),
            },
            ("d", _) if width.len() <= 2 => {
                let (number, size) = (next()?.whole()?, width.parse().unwrap_or(0));
                if width.starts_with('0') { format!("{number:0size$}") } else { format!("{number:size$}") }
            }
            _ => return Err(Stop::Unknown),
        };
        (call.spend)(before.len() + piece.len() + NODE_BYTES)?;
        text.extend([before, &piece]);
        pattern = rest;
    }
    (call.spend)(pattern.len())?;
    values.next().map_or_else(|| Ok((text + pattern).as_str().into()), |_| Err(Stop::Unknown))
}

fn formatlist(call: &Arguments) -> Outcome {
    let (pattern, values) = (call[0].text()?, &call.all[1..]);
    let mut lengths = values.iter().filter_map(|value| Some(value.items().ok()?.len()));
    let rows = lengths.next().unwrap_or(1);
    if lengths.any(|length| length != rows) || !values.iter().all(Value::is_known) {
        return Err(Stop::Unknown);
    }
    let row = |row: usize| {
        (call.spend)(values.len() * NODE_BYTES)?;
        let values: Vec<_> =
            values.iter().map(|value| value.items().map_or(value, |items| &items[row]).clone()).collect();
        format(call, &pattern, &values)
    };
    Ok(Value::list(Type::String, (0..rows).map(row).collect::<Outcome<_>>()?))
}
