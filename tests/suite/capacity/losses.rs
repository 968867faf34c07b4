//! No argument is lost without a finding. This does not trust the conversion's own account: an argument that has
//! no finding must make a difference, so changing it must change the outcome.

use poolsmith::CATALOG;
use poolsmith::base::Pointer;
use poolsmith::model::Argument;
use serde_json::{Value, json};

use super::{conversions, converted};
use crate::support::pools;

/// Each plain value or expression, with another that could stand there.
fn changes(value: &Value, argument: Option<&Argument>, at: Pointer, found: &mut Vec<(Pointer, Value)>) {
    let other = match value {
        Value::Object(marker) if marker.contains_key("$expr") => json!({"$expr": "var.changed"}),
        Value::Object(entries) => {
            for (key, inner) in entries {
                changes(inner, argument.and_then(|block| block.arguments.get(key)), at.key(key), found);
            }
            return;
        }
        Value::Array(items) => {
            return items.iter().enumerate().for_each(|(index, item)| changes(item, argument, at.index(index), found));
        }
        Value::Bool(flag) => json!(!flag),
        Value::Number(number) => json!(number.as_i64().unwrap_or(0) + 1),
        text => {
            let choice = argument.into_iter().flat_map(Argument::choices).find(|choice| *choice != text);
            choice.cloned().unwrap_or_else(|| json!(format!("x{}", text.as_str().unwrap())))
        }
    };
    found.push((at, other));
}

#[test]
fn what_has_no_finding_is_in_the_result() {
    let (mut silent, mut checked) = (Vec::new(), 0);
    for (id, source, to) in conversions() {
        let source = json!(pools::read(&source));
        let Ok(conversion) = converted(&source, to) else { continue };
        let (kind, mut all) = (CATALOG.kind(source["kind"].as_str().unwrap()).unwrap(), Vec::new());
        changes(&source["spec"], Some(kind.spec()), Pointer::new("/spec"), &mut all);
        changes(&source["terraform"], None, Pointer::new("/terraform"), &mut all);
        let losses: Vec<_> =
            conversion.findings.iter().filter(|finding| finding.rule != "convert-needs-input").collect();
        assert!(
            losses
                .iter()
                .all(|loss| loss.pointer.tokens().count() > 1 || loss.pointer.as_str() == "/autoscaler_owns_size"),
            "{id}"
        );
        for (at, other) in
            all.into_iter().filter(|(at, _)| !losses.iter().any(|loss| at.is_within(loss.pointer.as_str())))
        {
            let mut changed = source.clone();
            *changed.pointer_mut(at.as_str()).unwrap() = other;
            checked += 1;
            if converted(&changed, to).is_ok_and(|outcome| json!(outcome) == json!(conversion)) {
                silent.push(format!("{id}: {at}"));
            }
        }
    }
    assert!(silent.is_empty(), "lost without a finding:\n{}", silent.join("\n"));
    assert!(checked > 1000, "{checked}");
}
