//! Functions that compare elements with each other.

use std::collections::BTreeSet;

use super::collections::placed;
use super::{Arguments, Function, MANY, function};
use crate::base::eval::convert::{set, shared_type};
use crate::base::eval::value::NODE_BYTES;
use crate::base::eval::{Outcome, Stop, Type, Value, convert};

pub const ALL: &[Function] = &[
    function("distinct", 1..=1, Type::Unknown, distinct),
    function("setintersection", 1..=MANY, Type::Unknown, |call| combine(call, |found, others| found == others)),
    function("setproduct", 2..=MANY, Type::Unknown, product),
    function("setsubtract", 2..=2, Type::Unknown, |call| combine(call, |found, _| found == 0)),
    function("setunion", 1..=MANY, Type::Unknown, union),
    function("sort", 1..=1, Type::Unknown, sort),
    function("toset", 1..=1, Type::Unknown, |call| call.unified(&call[0], &Type::Set(Type::Any.into()))),
];

/// The same for two known values of one type only if they are equal.
fn identity(value: &Value) -> Outcome<String> {
    value.to_json().map(|json| json.to_string()).ok_or(Stop::Unknown)
}

fn element_of(collection: &Type) -> Outcome<Type> {
    match collection {
        Type::List(element) | Type::Set(element) if !element.holds(&Type::Unknown) => Ok((**element).clone()),
        _ => Err(Stop::Unknown),
    }
}

fn distinct(call: &Arguments) -> Outcome {
    let (list, mut seen, mut kept) =
        (call.unified(&call[0], &Type::List(Type::Any.into()))?, BTreeSet::new(), Vec::new());
    for item in placed(&list)? {
        kept.extend(seen.insert(identity(&item)?).then_some(item));
    }
    Ok(Value::list(element_of(&list.ty()).unwrap_or(Type::Unknown), kept))
}

fn sort(call: &Arguments) -> Outcome {
    let mut items = placed(&convert(&call[0], &Type::List(Type::String.into()))?)?;
    items.iter().try_for_each(|item| item.text().map(drop))?;
    items.sort_by(|one, other| one.as_text().cmp(&other.as_text()));
    Ok(Value::list(Type::String, items))
}

/// The arguments as sets of one type, and the type of their elements.
fn as_sets(call: &Arguments) -> Outcome<(Type, Vec<Vec<Value>>)> {
    let sets =
        call.all.iter().map(|one| call.unified(one, &Type::Set(Type::Any.into()))).collect::<Outcome<Vec<_>>>()?;
    // Beside text, an empty set can change nothing, whatever its type.
    let has_text = sets.iter().any(|set| set.ty() == Type::Set(Type::String.into()));
    let is_typed = |set: &&Value| {
        set.ty() != Type::Set(Type::Any.into())
            && !(has_text && set.ty() == Type::Set(Type::Unknown.into()) && set.items().is_ok_and(<[_]>::is_empty))
    };
    let shared =
        if sets.iter().any(|set| is_typed(&set)) { shared_type(sets.iter().filter(is_typed)) } else { sets[0].ty() };
    Ok((element_of(&shared)?, sets.iter().map(|set| placed(&convert(set, &shared)?)).collect::<Outcome<_>>()?))
}

fn union(call: &Arguments) -> Outcome {
    let (element, sets) = as_sets(call)?;
    Ok(set(element, sets.concat()))
}

/// The elements of the first set that `keeps` takes, given in how many of the others they are, and how many those are.
fn combine(call: &Arguments, keeps: fn(usize, usize) -> bool) -> Outcome {
    let (element, mut sets) = as_sets(call)?;
    let identities = |set: &Vec<Value>| set.iter().map(identity).collect::<Outcome<BTreeSet<_>>>();
    let (others, mut kept) = (sets[1..].iter().map(identities).collect::<Outcome<Vec<_>>>()?, Vec::new());
    (call.spend)(sets[0].len() * others.len() * NODE_BYTES)?;
    for item in sets.swap_remove(0) {
        let own = identity(&item)?;
        kept.extend(keeps(others.iter().filter(|other| other.contains(&own)).count(), others.len()).then_some(item));
    }
    Ok(set(element, kept))
}

fn product(call: &Arguments) -> Outcome {
    let lists =
        call.all.iter().map(|one| call.unified(one, &Type::List(Type::Any.into()))).collect::<Outcome<Vec<_>>>()?;
    let element = Type::Tuple(lists.iter().map(|list| element_of(&list.ty())).collect::<Outcome<_>>()?);
    let lists = lists.iter().map(placed).collect::<Outcome<Vec<_>>>()?;
    let count = lists.iter().map(Vec::len).fold(1, usize::saturating_mul);
    let heaviest = lists.iter().filter_map(|list| list.iter().map(Value::weight).max());
    (call.spend)(count.saturating_mul(NODE_BYTES + heaviest.sum::<usize>()))?;
    let row = |mut number: usize| {
        let mut pick = |list: &Vec<Value>| {
            let item = list[number % list.len()].clone();
            number /= list.len();
            item
        };
        let mut row: Vec<Value> = lists.iter().rev().map(&mut pick).collect();
        row.reverse();
        Value::tuple(row)
    };
    let rows = (0..count).map(row).collect();
    Ok(if call.all.iter().any(Value::is_set) { set(element, rows) } else { Value::list(element, rows) })
}
