use poolsmith::base::input::merge_patch;
use serde_json::{Value, json};

fn merged(mut target: Value, patch: Value) -> Value {
    merge_patch(&mut target, patch);
    target
}

#[test]
fn plain_objects_merge() {
    assert_eq!(
        merged(json!({"a": {"b": 1, "c": 2}}), json!({"a": {"b": null, "d": [3]}})),
        json!({"a": {"c": 2, "d": [3]}})
    );
    assert_eq!(merged(json!({"a": {"b": 1}}), json!({"a": [{"c": 2}]})), json!({"a": {"b": 1, "c": 2}}));
}

#[test]
fn an_expression_is_replaced_whole() {
    let (expression, map) = (json!({"tags": {"$expr": "var.tags"}}), json!({"tags": {"a": "b"}}));
    assert_eq!(merged(expression.clone(), map.clone()), map);
    assert_eq!(merged(map, expression.clone()), expression);
}
