//! Whatever `tofu validate` refuses, Poolsmith refuses too.
//!
//! Good specs are mutated argument by argument. `POOLSMITH_TEST_SEED` chooses other random mutants.

use std::collections::{BTreeMap, BTreeSet};

use poolsmith::model::{Argument, Element, Finding, Nesting};
use proptest::prelude::Strategy;
use proptest::sample::select;
use serde_json::{Value, json};

use super::specs::{Specs, collect};
use super::{AKS, GKE, GKE_ON_AZURE, Random, folder_for, fragment};
use crate::support::pools::EKS;
use crate::support::terraform::Tool;

/// A mutant that Poolsmith refuses proves only that the provider was listening, so this many of them are enough.
const REFUSED_TO_RUN: usize = 150;
const PAIRS_ACROSS_BLOCKS: usize = 100;
const BATCH: usize = 1000;

struct Mutant {
    spec: Value,
    /// What was done, for the report.
    label: String,
    /// The argument that was changed, if it is one.
    path: &'static str,
    /// The specs that it was made from. Faults that they have already are not its own.
    parents: Vec<usize>,
}

fn odd_scalars(argument: &Argument, good: &Value, random: &mut Random) -> Vec<Value> {
    let mut values = Vec::new();
    match argument.ty.element {
        Element::Bool => values.extend([json!(true), json!(false), json!("yes"), json!(2)]),
        Element::Number => {
            values.extend([-2, -1, 0, 1, 101, 1001, 100_001, 1 << 31, i64::MAX].map(Value::from));
            values.extend([json!(0.5), json!(1.5), json!(1e30), json!("many"), json!(true)]);
            let bounds = argument.checks.iter().flat_map(|limits| [limits.min, limits.max]).flatten();
            values.extend(bounds.flat_map(|bound| [-1, 0, 1].map(|step| json!((bound as i64).saturating_add(step)))));
            values.push(random.draw(0..5000_i64).into());
        }
        _ => {
            let good = good.as_str().unwrap_or("a");
            let limits = argument.checks.iter().flat_map(|limits| [limits.min_length, limits.max_length]).flatten();
            let lengths = limits.flat_map(|limit| [limit.saturating_sub(1), limit, limit + 1]).chain([64, 300]);
            let texts = ["", " ", "a", "-1", "é ☃/:"].map(String::from).into_iter();
            let texts = texts
                .chain([good.to_uppercase(), good.to_lowercase(), format!("{good}\n"), format!("{good}/x")])
                .chain(
                    lengths.filter(|length| *length < 5000).flat_map(|length| ["a", "é"].map(|one| one.repeat(length))),
                )
                .chain([random.draw("[ -~]{1,12}".prop_map(|text| text.replace('{', "(")))]);
            // Poolsmith accepts a value of a later provider, which the installed one refuses.
            let is_of_every_version =
                |choice: &&Value| choice.as_str().is_none_or(|text| !argument.value_versions.contains_key(text));
            values.extend(texts.map(Value::from).chain(argument.choices().iter().filter(is_of_every_version).cloned()));
        }
    }
    values
}

fn odd_values(argument: &Argument, good: &Value, random: &mut Random) -> Vec<Value> {
    let mut values = vec![json!([]), json!({}), json!("text"), json!(7), json!([["nested"]]), json!({"odd": {"a": 1}})];
    let element = match (argument.ty.nesting, good) {
        (Nesting::Map, Value::Object(entries)) => entries.values().next().unwrap_or(good),
        (_, Value::Array(items)) => items.first().unwrap_or(good),
        _ => good,
    };
    if argument.is_block() {
        values.extend([json!([{}]), json!([element, element])]);
    } else {
        values.extend(odd_scalars(argument, element, random).into_iter().map(|scalar| collect(argument, scalar)));
    }
    if argument.ty.nesting == Nesting::Map {
        values.extend(["", "A b", "é/☃", &"k".repeat(600)].map(|key| json!({key: element})));
        values.push((0..70).map(|index| (format!("key{index}"), element.clone())).collect());
    } else if argument.ty.is_sequence() {
        values.extend([2, 70].map(|count| (0..count).map(|index| numbered(element, index)).collect()));
    }
    values
}

/// Makes copies differ, so that a set keeps them all.
fn numbered(value: &Value, index: usize) -> Value {
    match value {
        Value::String(text) if text.chars().any(char::is_lowercase) => format!("{text}{index}").into(),
        Value::Object(entries) => entries.iter().map(|(name, child)| (name.clone(), numbered(child, index))).collect(),
        other => other.clone(),
    }
}

/// The base spec, a host for each argument, and then their mutants.
fn mutants(specs: &Specs, random: &mut Random) -> Vec<Mutant> {
    let arguments = specs.arguments();
    let hosts: Vec<Value> = arguments.iter().map(|argument| specs.host(argument)).collect();
    let good = |index: usize| hosts[index].pointer(&specs.pointer(arguments[index])).unwrap().clone();
    let mut all = vec![Mutant { spec: specs.base().clone(), label: "the base".into(), path: "", parents: vec![] }];
    all.extend(arguments.iter().zip(&hosts).map(|(argument, host)| Mutant {
        spec: host.clone(),
        label: format!("in {host}"),
        path: &argument.path,
        parents: vec![],
    }));

    let mut seen = BTreeSet::new();
    let mut add = |spec: Value, label, path, hosts: &[usize]| {
        if seen.insert(spec.to_string()) {
            all.push(Mutant { spec, label, path, parents: hosts.iter().map(|index| index + 1).collect() });
        }
    };
    for (index, (argument, host)) in arguments.iter().zip(&hosts).enumerate() {
        add(specs.without(host, argument), "removed".into(), &argument.path, &[index]);
        for value in odd_values(argument, &good(index), random) {
            add(specs.with(host, argument, value.clone()), format!("= {value}"), &argument.path, &[index]);
        }
    }
    let block = |index: usize| arguments[index].path.rsplit_once('.').map(|(block, _)| block);
    let pairs = (0..arguments.len()).flat_map(|first| (0..first).map(move |second| (first, second)));
    let (siblings, strangers): (Vec<_>, Vec<_>) = pairs.partition(|(first, second)| block(*first) == block(*second));
    let strangers = select(strangers);
    for (first, second) in siblings.into_iter().chain((0..PAIRS_ACROSS_BLOCKS).map(|_| random.draw(&strangers))) {
        let label = format!("{} beside {}", arguments[first].path, arguments[second].path);
        add(specs.with(&hosts[first], arguments[second], good(second)), label, "", &[first, second]);
    }
    all
}

/// What the provider says against each file, by its number.
fn refusals(kind: &str, files: &BTreeMap<usize, String>) -> BTreeMap<usize, BTreeSet<String>> {
    let folder = folder_for(Tool::Tofu, &[kind]);
    let mut refusals = BTreeMap::<usize, BTreeSet<String>>::new();
    for batch in Vec::from_iter(files).chunks(BATCH) {
        for (index, text) in batch {
            folder.write(&format!("{index}.tf.json"), text);
        }
        for error in folder.validate() {
            let index = error.file.trim_end_matches(".tf.json").parse().unwrap_or_else(|_| panic!("{error}"));
            refusals.entry(index).or_default().insert(error.message.replace(&format!("m{index}"), "pool"));
        }
        for (index, _) in batch {
            folder.remove(&format!("{index}.tf.json"));
        }
    }
    refusals
}

fn compare(kind: &str) {
    let (specs, mut random) = (Specs::of(kind), Random::seeded());
    let mutants = mutants(&specs, &mut random);
    let errors: Vec<Vec<Finding>> = mutants.iter().map(|mutant| specs.errors(&mutant.spec)).collect();
    let is_caught = |index: usize| {
        let Mutant { path, parents, .. } = &mutants[index];
        let place = specs.kind.spec().find(path).map(|argument| format!("/spec{}", specs.pointer(argument)));
        errors[index].iter().any(|error| {
            let mut inherited = parents.iter().flat_map(|parent| &errors[*parent]);
            place.as_ref().is_some_and(|place| error.pointer.is_within(place))
                || !inherited.any(|old| old.rule == error.rule && old.pointer == error.pointer)
        })
    };
    let (caught, passed): (Vec<_>, Vec<_>) = (0..mutants.len()).partition(|index| is_caught(*index));
    let hosts = (0..mutants.len()).filter(|index| mutants[*index].parents.is_empty());
    let caught = select(caught);
    let sample: BTreeSet<usize> = (0..REFUSED_TO_RUN).map(|_| random.draw(&caught)).collect();

    let file = |index: usize| {
        let (name, spec) = (format!("m{index}"), &mutants[index].spec);
        let as_written = || json!({"resource": {kind: {&name: spec}}}).to_string();
        (index, if is_caught(index) { as_written() } else { fragment(&name, &specs.pool(spec)) })
    };
    let refusals = refusals(kind, &hosts.chain(passed.iter().chain(&sample).copied()).map(file).collect());
    assert_eq!((refusals.get(&0), errors[0].first()), (None, None), "the base must be good for both");

    let mut misses = BTreeMap::<&str, Vec<String>>::new();
    for index in &passed {
        let Mutant { label, path, parents, .. } = &mutants[*index];
        let is_own = |message: &&String| {
            !parents.iter().filter_map(|parent| refusals.get(parent)).any(|old| old.contains(*message))
        };
        if let Some(message) = refusals.get(index).into_iter().flatten().find(is_own) {
            misses.entry(path).or_default().push(format!("{path} {label:.200}\n    {message:.400}"));
        }
    }
    let agreed = sample.iter().filter(|index| refusals.contains_key(index)).count();
    println!(
        "{kind}: of {} mutants Poolsmith passes {}; of {} that it refuses, tofu refuses {agreed}",
        mutants.len(),
        passed.len(),
        sample.len(),
    );
    let shown = misses.iter().flat_map(|(path, all)| all.iter().take(if path.is_empty() { 50 } else { 4 }));
    assert!(misses.is_empty(), "Only tofu refuses:\n{}", shown.cloned().collect::<Vec<_>>().join("\n"));
    assert!(agreed * 4 > sample.len(), "the provider refuses too few mutants to have checked them");
    assert!(passed.len() * 10 > mutants.len(), "Poolsmith passes too few mutants for the test to mean much");
}

#[test]
#[ignore = "needs OpenTofu and the providers"]
fn aws_eks_node_group() {
    compare(EKS);
}

#[test]
#[ignore = "needs OpenTofu and the providers"]
fn google_container_node_pool() {
    compare(GKE);
}

#[test]
#[ignore = "needs OpenTofu and the providers"]
fn google_container_azure_node_pool() {
    compare(GKE_ON_AZURE);
}

#[test]
#[ignore = "needs OpenTofu and the providers"]
fn azurerm_kubernetes_cluster_node_pool() {
    compare(AKS);
}
