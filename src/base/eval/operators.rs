//! Arithmetic and comparison.

use super::unknown::Hint;
use super::value::LARGEST_NUMBER;
use super::{Data, Outcome, Stop, Type, Unknown, Value};
use crate::base::hcl::BinaryOperator as Operator;

/// Terraform computes in binary, with far more digits. Both are exact on multiples of one over this.
const SCALE: i128 = 1024;
/// Past this, such a fraction has more digits than a float prints.
const LARGEST_FRACTION: f64 = 1e5;

pub fn result_type(operator: Operator) -> Type {
    let is_arithmetic =
        matches!(operator, Operator::Plus | Operator::Minus | Operator::Mul | Operator::Div | Operator::Mod);
    if is_arithmetic { Type::Number } else { Type::Bool }
}

pub fn binary(operator: Operator, left: &Value, right: &Value) -> Outcome {
    Ok(match operator {
        Operator::Eq => equal(left, right)?.into(),
        Operator::NotEq => (!equal(left, right)?).into(),
        Operator::And => (left.flag()? & right.flag()?).into(),
        Operator::Or => (left.flag()? | right.flag()?).into(),
        Operator::Less => (left.float()? < right.float()?).into(),
        Operator::LessEq => (left.float()? <= right.float()?).into(),
        Operator::Greater => (left.float()? > right.float()?).into(),
        Operator::GreaterEq => (left.float()? >= right.float()?).into(),
        _ => arithmetic(operator, left.float()?, right.float()?)?,
    })
}

pub fn arithmetic(operator: Operator, left: f64, right: f64) -> Outcome<Value> {
    let near = match operator {
        Operator::Plus => left + right,
        Operator::Minus => left - right,
        Operator::Mul => left * right,
        Operator::Div => left / right,
        _ => left % right,
    };
    // Terraform has a negative zero and an infinity of its own.
    if !near.is_finite() || near.abs() >= LARGEST_NUMBER || (near == 0.0 && near.is_sign_negative()) {
        return Err(Stop::Unknown);
    }
    let scaled = |number: f64| Some(number * SCALE as f64).filter(|scaled| scaled.fract() == 0.0).map(|it| it as i128);
    let is_exact = match (scaled(left), scaled(right), scaled(near)) {
        (Some(left), Some(right), Some(result)) => match operator {
            Operator::Plus => left + right == result,
            Operator::Minus => left - right == result,
            Operator::Mul => left * right == result * SCALE,
            Operator::Div => left * SCALE == result * right,
            _ => true,
        },
        _ => false,
    };
    match operator {
        _ if is_exact && (near.fract() == 0.0 || near.abs() < LARGEST_FRACTION) => Ok(Data::Number(near).into()),
        Operator::Mul | Operator::Div => Ok(Unknown::new(Type::Number, []).hinting(Hint::Near(near)).into()),
        _ => Err(Stop::Unknown),
    }
}

/// Values of two types are never equal, so a tuple is not equal to a list.
pub fn equal(left: &Value, right: &Value) -> Outcome<bool> {
    let is_not_null = |unknown: &Unknown| !matches!(unknown.hint, Hint::None);
    match (&left.data, &right.data) {
        (Data::Null(_), Data::Null(_)) => Ok(true),
        (Data::Unknown(unknown), Data::Null(_)) | (Data::Null(_), Data::Unknown(unknown)) if is_not_null(unknown) => {
            Ok(false)
        }
        (Data::Unknown(_), _) | (_, Data::Unknown(_)) => Err(Stop::Unknown),
        (Data::Bool(left), Data::Bool(right)) => Ok(left == right),
        (Data::Number(left), Data::Number(right)) => Ok(left == right),
        (Data::Text(left), Data::Text(right)) => Ok(left == right),
        (Data::Sequence(one), Data::Sequence(other)) if one.items.len() == other.items.len() => {
            equal_parts(left, right)
        }
        (Data::Mapping(one), Data::Mapping(other)) if one.items.keys().eq(other.items.keys()) => {
            equal_parts(left, right)
        }
        _ => Ok(false),
    }
}

fn equal_parts(left: &Value, right: &Value) -> Outcome<bool> {
    let types = [left.ty(), right.ty()];
    // With a bare null inside, Terraform's answer varies with its version.
    if types.iter().any(|ty| ty.holds(&Type::Unknown))
        || (types[0] != types[1] && types.iter().any(|ty| ty.holds(&Type::Any)))
    {
        return Err(Stop::Unknown);
    }
    let mut pairs = left.children().zip(right.children());
    pairs.try_fold(types[0] == types[1], |is_equal, (left, right)| Ok(is_equal && equal(left, right)?))
}
