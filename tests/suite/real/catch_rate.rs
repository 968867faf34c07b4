//! How many of the faulty cases `tofu validate` catches, beside Poolsmith. To see the table:
//!
//!     cargo test --test suite -- --ignored --nocapture real::catch_rate

use std::collections::BTreeSet;

use poolsmith::base::expr;
use poolsmith::base::hcl::text::json_template;
use poolsmith::model::Finding;
use regex::Regex;
use serde_json::{Map, Value, json};

use super::{folder_for, kinds};
use crate::support::terraform::Tool;
use crate::support::{cases, pools};

/// The spec as a person would have written it for Terraform. Poolsmith's own reader would drop its faults.
fn verbatim(value: &Value) -> Value {
    match value {
        Value::String(text) => json_template(text).into(),
        Value::Array(items) => items.iter().map(verbatim).collect(),
        Value::Object(entries) => match expr::source_of(value) {
            Some(source) => format!("${{{source}}}").into(),
            None => entries.iter().map(|(key, child)| (json_template(key), verbatim(child))).collect(),
        },
        other => other.clone(),
    }
}

#[test]
#[ignore = "needs OpenTofu and the providers"]
fn poolsmith_catches_all_that_tofu_does_and_more() {
    let mut all: Vec<_> = kinds().into_iter().flat_map(cases::validation).collect();
    all.retain(|case| ["accept", "reject"].contains(&case.expect.as_str()));
    let folder = folder_for(Tool::Tofu, &kinds());
    let (variable, mut variables) = (Regex::new(r"\bvar\.(\w+)").unwrap(), Map::new());
    for case in &all {
        folder.write(
            &format!("{}.tf.json", case.id),
            json!({"resource": {&case.kind: {&case.id: verbatim(&case.spec)}}}),
        );
        variables.extend(variable.captures_iter(&case.spec.to_string()).map(|found| (found[1].into(), json!({}))));
    }
    folder.write("variables.tf.json", json!({"variable": variables}));
    let refused: BTreeSet<String> = folder.validate().iter().map(|error| error.file.replace(".tf.json", "")).collect();

    let mut counts = vec![[0; 3]; kinds().len() + 1];
    for case in &all {
        let (by_tofu, by_poolsmith) =
            (refused.contains(&case.id), pools::findings(&case.pool()).iter().any(Finding::is_error));
        assert!(!by_tofu || (by_poolsmith && case.expect == "reject"), "tofu refuses {}", case.id);
        if case.expect == "reject" {
            for row in [kinds().iter().position(|kind| *kind == case.kind).unwrap(), kinds().len()] {
                counts[row] =
                    [0, 1, 2].map(|column| counts[row][column] + usize::from([true, by_tofu, by_poolsmith][column]));
            }
        }
    }
    println!("\n| Kind | Faulty cases | `tofu validate` | Poolsmith |\n|---|---|---|---|");
    for (kind, [faulty, by_tofu, by_poolsmith]) in kinds().into_iter().chain(["All"]).zip(&counts) {
        println!("| {kind} | {faulty} | {by_tofu} | {by_poolsmith} |");
    }
    assert!(counts.iter().all(|[_, by_tofu, by_poolsmith]| (1..*by_poolsmith).contains(by_tofu)));
}
