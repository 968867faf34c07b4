//! The impact of an edit is what real `tofu plan` makes of it.

use std::collections::{BTreeMap, BTreeSet};

use poolsmith::CATALOG;
use poolsmith::engine::impact;
use poolsmith::engine::impact::{Action, Impact};
use poolsmith::model::{Argument, Effect, Presence};
use serde_json::{Value, json};

use super::specs::Specs;
use super::{GKE, GKE_ON_AZURE, folder_for, fragment, state};
use crate::support::pools::{self, EKS};
use crate::support::terraform::{Folder, Plan, Tool};

/// Two pools.
struct Edit {
    /// The argument that it is about.
    path: &'static str,
    label: String,
    from: Value,
    to: Value,
}

/// Changes, adds and removes the argument.
fn edits_of(specs: &Specs, argument: &'static Argument) -> Vec<Edit> {
    if argument.presence == Presence::Required && argument.choices().len() == 1 {
        return Vec::new();
    }
    let (host, pointer) = (specs.host(argument), specs.pointer(argument));
    let (present, bare) = (host.pointer(&pointer).unwrap(), specs.without(&host, argument));
    let with = |value: &Value| specs.with(&host, argument, value.clone());
    let others: Vec<Value> = specs.values(argument).into_iter().filter(|value| value != present).take(2).collect();

    let mut pairs: Vec<(Value, Value)> = others.iter().map(|other| (host.clone(), with(other))).collect();
    pairs.extend(others.first().map(|other| (with(other), host.clone())));
    if argument.presence != Presence::Required {
        pairs.extend([(host.clone(), bare.clone()), (bare.clone(), host.clone())]);
        let assumed = argument.default.iter().chain(&argument.implied);
        pairs.extend(assumed.flat_map(|value| [(bare.clone(), with(value)), (with(value), bare.clone())]));
    }
    let mut elements = others.iter().filter_map(|other| other.get(0));
    if let Some((first, second)) =
        present.get(0).and_then(|first| Some((first, elements.find(|other| *other != first)?)))
    {
        pairs.push((with(&json!([first, second])), with(&json!([second, first]))));
    }
    pairs.retain(|(from, to)| from != to);
    let shown =
        |spec: &Value| spec.pointer(&pointer).map_or("unset".into(), |value| format!("{:.100}", value.to_string()));
    let edit = |(from, to)| Edit {
        path: &argument.path,
        label: format!("{} -> {}", shown(&from), shown(&to)),
        from: specs.pool(&from),
        to: specs.pool(&to),
    };
    pairs.into_iter().map(edit).collect()
}

/// Plans the pools, leaving out those that the provider refuses, and says why it does.
fn plan_what_is_valid(
    folder: &Folder,
    mut pools: BTreeMap<String, &Value>,
    state: impl Fn(&BTreeMap<String, &Value>) -> Value,
) -> (Plan, BTreeMap<String, String>) {
    for (name, pool) in &pools {
        folder.write(&format!("{name}.tf.json"), fragment(name, pool));
    }
    let mut refused = BTreeMap::new();
    loop {
        folder.write("terraform.tfstate", state(&pools));
        match folder.plan(&["-refresh=false"]) {
            Ok(plan) => {
                for name in pools.keys() {
                    folder.remove(&format!("{name}.tf.json"));
                }
                return (plan, refused);
            }
            Err(errors) => {
                for error in errors {
                    let name = error.file.trim_end_matches(".tf.json");
                    if pools.remove(name).is_some() {
                        folder.remove(&error.file);
                        refused.insert(name.to_owned(), error.message.clone());
                    }
                    assert!(refused.contains_key(name), "{error}");
                }
            }
        }
    }
}

/// What Terraform plans for each edit, or why it plans nothing.
fn planned(specs: &Specs, edits: &[Edit]) -> Vec<Result<Action, String>> {
    let folder = folder_for(Tool::Tofu, &[specs.kind.name]);
    let settings = json!({
        "aws": {"region": "us-east-1", "skip_credentials_validation": true, "skip_requesting_account_id": true},
        "google": {"project": "fleet-demo-4821", "zone": "us-central1-a"},
    });
    let provider = specs.kind.provider.name;
    folder.write("provider.tf.json", json!({"provider": {provider: settings[provider]}}));

    let mut origins = BTreeMap::new();
    for (index, edit) in edits.iter().enumerate() {
        origins.entry(edit.from.to_string()).or_insert((format!("from{index}"), &edit.from));
    }
    let origin = |edit: &Edit| &origins[&edit.from.to_string()].0;
    let no_state = |_: &BTreeMap<String, &Value>| state::file(specs.kind, std::iter::empty());
    let (created, mut refused) = plan_what_is_valid(&folder, origins.values().cloned().collect(), no_state);
    let running = state::instances(specs.kind, &created);

    // Each origin is planned against its own state too, to show that the state is true to it.
    let unedited = origins.values().map(|(name, pool)| (name.clone(), (name, *pool)));
    let edited = edits.iter().enumerate().map(|(index, edit)| (format!("to{index}"), (origin(edit), &edit.to)));
    let all: BTreeMap<_, _> =
        unedited.chain(edited).filter(|(_, (origin, _))| !refused.contains_key(*origin)).collect();
    let (plan, more) =
        plan_what_is_valid(&folder, all.iter().map(|(name, (_, pool))| (name.clone(), *pool)).collect(), |pools| {
            state::file(specs.kind, pools.keys().filter_map(|name| Some((name.clone(), running.get(all[name].0)?))))
        });
    refused.extend(more);

    let mut actions = BTreeMap::<&str, BTreeSet<&str>>::new();
    for (address, action) in plan.actions() {
        actions.entry(address.split(['.', '[']).nth(1).unwrap()).or_default().insert(action);
    }
    let outcome = |name: &String| match refused.get(name) {
        Some(cause) => Err(cause.clone()),
        None => Ok(actions.get(name.as_str()).map_or(Action::None, overall)),
    };
    let judge = |(index, edit)| match outcome(origin(edit))? {
        Action::None => outcome(&format!("to{index}")),
        drift => Err(format!("with no edit at all, the plan is {drift:?}")),
    };
    edits.iter().enumerate().map(judge).collect()
}

/// One action for all the copies of a pool.
fn overall(actions: &BTreeSet<&str>) -> Action {
    let has = |action| actions.contains(action);
    let worst_first = [
        (has("replace") || (has("delete") && has("create")), Action::Replace),
        (has("delete"), Action::Destroy),
        (has("update"), Action::Update),
        (has("create"), Action::Create),
    ];
    worst_first.into_iter().find(|(holds, _)| *holds).map_or(Action::None, |(_, action)| action)
}

/// Poolsmith may expect worse than the plan, but only for changes that it calls unsure.
fn agrees(impact: &Impact, planned: Action) -> bool {
    let most = match planned {
        Action::None => Effect::None,
        Action::Update => Effect::Rebuild,
        _ => return impact.action == planned,
    };
    let mut worse = impact.changes.iter().filter(|change| change.effect > most).peekable();
    impact.action == planned || (worse.peek().is_some() && worse.all(|change| change.unsure))
}

/// Gives what was planned for each edit.
fn assert_agreement(specs: &Specs, edits: &[Edit]) -> Vec<Action> {
    let outcomes = planned(specs, edits);
    let compared = || edits.iter().zip(&outcomes).filter_map(|(edit, outcome)| Some((edit, *outcome.as_ref().ok()?)));
    let mut faults = Vec::new();
    for (Edit { path, label, from, to }, planned) in compared() {
        let impact = impact::compare_pools(pools::read(from), pools::read(to), &CATALOG);
        if !agrees(&impact, planned) {
            let alarm = if planned == Action::Replace { "MISSED REPLACEMENT " } else { "" };
            faults.push(format!("{alarm}{path}: {label}: tofu plans {planned:?}, Poolsmith says {:?}", impact.action));
        }
    }
    let mut reached: BTreeSet<&str> = compared().map(|(edit, _)| edit.path).collect();
    for (Edit { path, label, .. }, outcome) in edits.iter().zip(&outcomes) {
        if let Some(cause) = outcome.as_ref().err().filter(|_| reached.insert(path)) {
            faults.push(format!("{path}: no edit could be planned, such as {label}: {cause:.300}"));
        }
    }
    println!("{}: {} of {} edits were planned and compared", specs.kind.name, compared().count(), edits.len());
    assert!(faults.is_empty(), "{}", faults.join("\n"));
    compared().map(|(_, planned)| planned).collect()
}

fn compare_each_argument(kind: &str) {
    let specs = Specs::of(kind);
    let edits: Vec<Edit> = specs.arguments().into_iter().flat_map(|argument| edits_of(&specs, argument)).collect();
    let planned = assert_agreement(&specs, &edits);
    assert!([Action::None, Action::Update, Action::Replace].iter().all(|action| planned.contains(action)));
}

#[test]
#[ignore = "needs OpenTofu and the providers"]
fn aws_eks_node_group() {
    compare_each_argument(EKS);
}

#[test]
#[ignore = "needs OpenTofu and the providers"]
fn google_container_node_pool() {
    compare_each_argument(GKE);
}

#[test]
#[ignore = "needs OpenTofu and the providers"]
fn google_container_azure_node_pool() {
    compare_each_argument(GKE_ON_AZURE);
}

#[test]
#[ignore = "needs OpenTofu and the providers"]
fn copies_and_ignored_changes() {
    let copies = [
        json!({}),
        json!({"count": 0}),
        json!({"count": 1}),
        json!({"count": 2}),
        json!({"for_each": ["a"]}),
        json!({"for_each": ["a", "b"]}),
        json!({"for_each": {"b": "x", "c": "y"}}),
    ];
    let ignored = [
        json!("all"),
        json!(["disk_size"]),
        json!(["instance_types"]),
        json!(["instance_types[0]"]),
        json!(["labels"]),
        json!(["labels[\"workload\"]"]),
        json!(["labels[\"added\"]"]),
        json!(["labels.workload"]),
        json!(["labels.added"]),
        json!(["scaling_config"]),
        json!(["scaling_config[0]"]),
        json!(["scaling_config[0].desired_size"]),
        json!(["remote_access"]),
        json!(["remote_access[0].ec2_ssh_key"]),
    ];
    let changes = [
        json!({}),
        json!({"disk_size": 80}),
        json!({"instance_types": ["m6i.large"]}),
        json!({"instance_types": ["m7i.large", "m6i.large"]}),
        json!({"labels": null}),
        json!({"labels": {"workload": "batch"}}),
        json!({"labels": {"added": "yes"}}),
        json!({"scaling_config": {"desired_size": 3}}),
        json!({"scaling_config": {"max_size": 9}}),
        json!({"remote_access": {"ec2_ssh_key": "ops"}}),
    ];
    let pool = |terraform: &Value, spec: &Value| {
        pools::example(EKS, &json!({"terraform": terraform, "spec": spec, "autoscaler_owns_size": false}))
    };
    let mut edits = Vec::new();
    let mut add = |path, from: &Value, to: &Value, change: &Value| {
        let label = format!("{from} -> {to} with {change}");
        edits.push(Edit { path, label, from: pool(from, &changes[0]), to: pool(to, change) });
    };
    for (from, to) in copies.iter().flat_map(|from| copies.iter().map(move |to| (from, to))) {
        [0, 1, 5].into_iter().for_each(|change| add("copies", from, to, &changes[change]));
    }
    for paths in ignored {
        let terraform = json!({"lifecycle": {"ignore_changes": paths}});
        changes.iter().for_each(|change| add("ignore_changes", &copies[0], &terraform, change));
    }
    assert_eq!(assert_agreement(&Specs::of(EKS), &edits).len(), edits.len());
}
