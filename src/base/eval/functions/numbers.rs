//! Functions of numbers.

use super::{Arguments, Function, MANY, function};
use crate::base::eval::operators::arithmetic;
use crate::base::eval::unknown::Hint;
use crate::base::eval::value::NODE_BYTES;
use crate::base::eval::{Data, Outcome, Stop, Type, Unknown, Value, convert};
use crate::base::hcl::BinaryOperator;

/// Terraform's own limit.
const LONGEST_RANGE: i64 = 1024;

pub const ALL: &[Function] = &[
    function("abs", 1..=1, Type::Number, |call| Ok(number(call[0].float()?.abs()))),
    function("ceil", 1..=1, Type::Number, |call| round(&call[0], f64::ceil)),
    function("floor", 1..=1, Type::Number, |call| round(&call[0], f64::floor)),
    function("max", 1..=MANY, Type::Number, |call| extreme(call, |next, best| next > best)),
    function("min", 1..=MANY, Type::Number, |call| extreme(call, |next, best| next < best)),
    function("range", 1..=3, Type::Unknown, range),
    function("signum", 1..=1, Type::Number, |call| Ok(number(call[0].whole()?.signum() as f64))),
    function("sum", 1..=1, Type::Number, sum),
    function("tobool", 1..=1, Type::Bool, |call| convert(&call[0], &Type::Bool)),
    function("tonumber", 1..=1, Type::Number, |call| convert(&call[0], &Type::Number)),
];

/// Adding zero turns a negative zero into the plain one.
fn number(value: f64) -> Value {
    Data::Number(value + 0.0).into()
}

fn round(value: &Value, to_whole: fn(f64) -> f64) -> Outcome {
    let float = match value.unknown() {
        // So far from a whole number, further digits do not matter.
        Some(Unknown { hint: Hint::Near(near), .. }) if (near - near.round()).abs() > 1e-9 * near.abs().max(1.0) => {
            *near
        }
        _ => value.float()?,
    };
    Ok(number(to_whole(float)))
}

fn extreme(call: &Arguments, beats: fn(f64, f64) -> bool) -> Outcome {
    let mut best = &call[0];
    for next in call.all {
        best = if beats(next.float()?, best.float()?) { next } else { best };
    }
    convert(best, &Type::Number)
}

fn range(call: &Arguments) -> Outcome {
    let (start, end) = match call.all {
        [start, end, ..] => (start.whole()?, end.whole()?),
        _ => (0, call[0].whole()?),
    };
    let step = call.all.get(2).map_or(Ok(if end < start { -1 } else { 1 }), Value::whole)?;
    if step == 0 || (end - start).signum() == -step.signum() {
        return Err(Stop::Unknown);
    }
    let count = ((end - start).abs() + step.abs() - 1) / step.abs();
    if count > LONGEST_RANGE {
        return Err(Stop::Fails("range() gives at most 1024 numbers"));
    }
    (call.spend)(count as usize * NODE_BYTES)?;
    Ok(Value::list(Type::Number, (0..count).map(|index| number((start + index * step) as f64)).collect()))
}

fn sum(call: &Arguments) -> Outcome {
    let items =
        Some(call[0].items()?).filter(|items| !items.is_empty()).ok_or(Stop::Fails("sum() has an empty list"))?;
    // Some versions take text that holds a number, and others do not.
    let add = |total: Value, item: &Value| match item.data {
        Data::Number(next) => arithmetic(BinaryOperator::Plus, total.float()?, next),
        _ => Err(Stop::Unknown),
    };
    items.iter().try_fold(number(0.0), add)
}
