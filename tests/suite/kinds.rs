//! What must hold of every kind's description.

use poolsmith::catalog::kinds;
use poolsmith::model::{Argument, Check, Effect, FIELDS, Kind, Presence, SETTINGS, json_schema};
use serde_json::json;

use crate::support::{cases, pools};

fn check_argument(owner: &str, argument: &Argument) {
    let place = format!("{owner}: {}", argument.path);
    assert!(argument.help.ends_with('.') && !argument.help.contains('\n'), "{place} needs one line of help");
    check_limits(&place, argument);
}

fn check_limits(place: &str, argument: &Argument) {
    for limits in &argument.checks {
        if let Some(pattern) = &limits.pattern {
            assert!(limits.expect.is_some(), "{place}: a pattern needs `expect`");
            pattern.matches("compiles it");
        }
        assert!(limits.rule.is_none_or(|rule| matches!(rule.check, Check::Value(_) | Check::Inline)), "{place}");
        let groups = [&limits.at_most_one_of, &limits.at_least_one_of, &limits.exactly_one_of, &limits.all_or_none_of];
        for name in groups.into_iter().flatten() {
            assert!(argument.find(name).is_some(), "{place} has no argument {name}");
        }
    }
}

#[test]
fn every_argument_is_described() {
    for kind in kinds::ALL {
        check_limits(kind.name, kind.spec());
        for argument in kind.spec().descendants() {
            check_argument(kind.name, argument);
            let has_an_effect = argument.edit.is_some_and(|effect| !matches!(effect, Effect::Create | Effect::Destroy));
            assert!(
                has_an_effect || argument.presence == Presence::Output,
                "{}: {} needs `edit`",
                kind.name,
                argument.path
            );
        }
    }
    for argument in FIELDS.descendants().into_iter().chain(SETTINGS.descendants()) {
        check_argument("fields", argument);
    }
}

#[test]
fn a_description_names_only_its_own_arguments() {
    for kind in kinds::ALL {
        let identity = kind.schema().identity.iter();
        for path in
            identity.flat_map(|identity| identity.cluster.iter().chain([&identity.name]).chain(&identity.stand_in))
        {
            assert!(kind.spec().find(path).is_some(), "{}: {path}", kind.name);
        }
        if let Some(path) = &kind.schema().live_size {
            let pool = pools::example(kind.name, &json!({"terraform": {"lifecycle": {"ignore_changes": [path]}}}));
            assert!(pools::findings(&pool).iter().all(|finding| !finding.is_error()), "{}: {path}", kind.name);
        }
    }
}

#[test]
fn every_example_is_clean_and_in_normal_form() {
    for kind in kinds::ALL {
        let example = kind.example();
        let mut findings = pools::findings(&example);
        // A notice that every pool of the kind gets has no argument to point at.
        findings.retain(|finding| finding.is_error() || finding.pointer.as_str() != "/spec");
        assert_eq!(findings, [], "{}", kind.name);
        assert_eq!(pools::read(&example).spec, example["spec"], "{}", kind.name);
    }
}

fn schema_of(kind: &Kind) -> jsonschema::Validator {
    jsonschema::validator_for(&json_schema(kind.spec())).unwrap()
}

#[test]
fn the_json_schema_admits_every_good_spec_and_not_an_empty_one() {
    for kind in kinds::ALL {
        let schema = schema_of(kind);
        for case in cases::validation(kind.name).iter().filter(|case| case.expect == "accept") {
            let spec = pools::read(&case.pool()).spec;
            assert_eq!(schema.validate(&spec).map_err(|error| error.to_string()), Ok(()), "{}", case.id);
        }
        assert!(!schema.is_valid(&json!({})), "{}", kind.name);
    }
}
