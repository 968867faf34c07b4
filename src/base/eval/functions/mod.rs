//! Terraform's functions. One that is not here gives an unknown value, and so does any case that is in doubt.

mod collections;
mod encoding;
mod numbers;
mod patterns;
mod sets;
mod text;

use std::cell::Cell;
use std::ops::RangeInclusive;

use super::value::NODE_BYTES;
use super::{Outcome, Stop, Type, Value, convert};

/// The arguments of a call, of which there are as many as the function takes.
struct Arguments<'a> {
    all: &'a [Value],
    /// For work or memory beyond what the arguments take themselves.
    spend: &'a dyn Fn(usize) -> Outcome<()>,
    doubt: &'a Cell<bool>,
}

impl Arguments<'_> {
    /// Converts to a type that Terraform chooses for several values. If that is unknown, there may be none.
    fn unified(&self, value: &Value, ty: &Type) -> Outcome {
        let converted = convert(value, ty)?;
        self.doubt_if(ty.holds(&Type::Unknown) || converted.ty().holds(&Type::Unknown));
        Ok(converted)
    }

    /// The result is right if there is one, but Terraform may fail instead.
    fn doubt_if(&self, may_fail: bool) {
        self.doubt.set(self.doubt.get() || may_fail);
    }
}

impl std::ops::Index<usize> for Arguments<'_> {
    type Output = Value;

    fn index(&self, position: usize) -> &Value {
        &self.all[position]
    }
}

struct Function {
    name: &'static str,
    arguments: RangeInclusive<usize>,
    /// The type of its result, where that is unknown.
    result: Type,
    run: fn(&Arguments) -> Outcome,
}

const MANY: usize = usize::MAX;

const fn function(
    name: &'static str,
    arguments: RangeInclusive<usize>,
    result: Type,
    run: fn(&Arguments) -> Outcome,
) -> Function {
    Function { name, arguments, result, run }
}

static ALL: [&[Function]; 6] = [collections::ALL, sets::ALL, text::ALL, patterns::ALL, numbers::ALL, encoding::ALL];

/// Those that take the same time whatever their first argument holds, so that a call for each copy is cheap.
const LOOKUPS: &[&str] = &["lookup", "element", "length", "nonsensitive", "coalescelist"];

/// Also gives the type of the result, for where it is unknown.
pub fn call(name: &str, all: &[Value], spend: &dyn Fn(usize) -> Outcome<()>, doubt: &Cell<bool>) -> (Outcome, Type) {
    let mut functions = ALL.iter().copied().flatten();
    let Some(function) = functions.find(|function| function.name == name && function.arguments.contains(&all.len()))
    else {
        return (Err(Stop::Unknown), Type::Unknown);
    };
    let cost = |argument: &Value| match name {
        _ if LOOKUPS.contains(&name) => argument.as_text().map_or(0, |text| text.len()),
        "merge" | "keys" | "values" | "zipmap" | "slice" => NODE_BYTES * argument.children().size_hint().0,
        _ => argument.weight(),
    };
    let outcome = spend(all.iter().map(cost).sum()).and_then(|()| (function.run)(&Arguments { all, spend, doubt }));
    (outcome, function.result.clone())
}

/// Whether the function only moves the unknown parts of its arguments about, so that they cannot make it fail.
pub fn cannot_fail_later(name: &str) -> bool {
    LOOKUPS.contains(&name) || ["merge", "values", "zipmap", "slice", "reverse", "concat"].contains(&name)
}

fn texts(list: &Value) -> Outcome<Vec<std::sync::Arc<str>>> {
    list.items()?.iter().map(Value::text).collect()
}

fn list_of_texts<'t>(texts: impl IntoIterator<Item = &'t str>) -> Value {
    Value::list(Type::String, texts.into_iter().map(Into::into).collect())
}
