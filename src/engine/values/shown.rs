//! What a stored pool's expressions come to, as a reply shows it.

use std::collections::BTreeMap;

use serde::Serialize;
use serde_json::Value;
use utoipa::ToSchema;

use super::{Copies, Resolved};
use crate::base::input::measure;
use crate::base::{Pointer, expr, limits};
use crate::model::Pool;

const MOST_VALUES: usize = 5;
/// In bytes of memory. A larger value is not shown.
const LARGEST_VALUE: usize = 8 << 10;

/// What one expression comes to.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct ExpressionValue {
    pub pointer: Pointer,
    /// One value, or one for each copy or block in which it differs. Only the first five are given.
    pub values: Vec<Value>,
    /// It rests on a variable's default, which CI may override.
    pub assumed: bool,
}

impl Resolved {
    /// Each expression of `pool` whose whole value is known.
    pub fn values(&self, pool: &Pool) -> Vec<ExpressionValue> {
        let places: Vec<Pointer> = pool.uses().into_iter().map(|usage| usage.pointer).take(limits::FINDINGS).collect();
        let certain = self.gather(&self.certain, &places);
        let likely = self.likely.as_ref().map(|likely| self.gather(likely, &places));
        let is_known = |values: &&Vec<Value>| {
            !values.iter().any(|value| expr::holds_marker(value) || measure(value).0 > LARGEST_VALUE)
        };
        let shown = |pointer: &Pointer| {
            let sure = certain.get(pointer).filter(is_known);
            let values = sure.or_else(|| likely.as_ref()?.get(pointer).filter(is_known))?;
            Some(ExpressionValue { pointer: pointer.clone(), values: values.clone(), assumed: sure.is_none() })
        };
        places.iter().filter_map(shown).collect()
    }

    fn gather<'p>(&self, copies: &Copies, places: &'p [Pointer]) -> BTreeMap<&'p Pointer, Vec<Value>> {
        let mut found = BTreeMap::<_, Vec<Value>>::new();
        let mut add = |place, value: &Value| {
            let values = found.entry(place).or_default();
            // One that is unknown is always kept, as it makes the whole unknown.
            if !values.contains(value) && (values.len() < MOST_VALUES || expr::holds_marker(value)) {
                values.truncate(MOST_VALUES);
                values.push(value.clone());
            }
        };
        for copy in &copies.all {
            for source in copy.trace.sources().iter().filter(|source| source.is_argument) {
                let Some(written) = self.places.get(source.written.span().start) else { continue };
                for (place, rest) in places.iter().filter_map(|place| Some((place, place.beneath(written.as_str())?))) {
                    let at = format!("{}{rest}", source.pointer.beneath("/spec").unwrap_or_default());
                    add(place, copy.pool.spec.pointer(&at).unwrap_or(&Value::Null));
                }
            }
        }
        for (field, value) in
            [("/terraform/count", &copies.terraform.count), ("/terraform/for_each", &copies.terraform.for_each)]
        {
            places
                .iter()
                .filter(|place| place.as_str() == field)
                .zip(value)
                .for_each(|(place, value)| add(place, value));
        }
        found
    }
}
