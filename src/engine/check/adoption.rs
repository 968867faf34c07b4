//! Rules on taking over a pool that already runs.

use foldhash::HashMap;

use super::schema;
use super::terraform::at;
use crate::base::{Address, Pointer};
use crate::model::{Check, Context, Example, Layout, Level, Pool, Reporter, Rule, Siblings};

pub const RULES: &[&Rule] = &[&IMPORT_ID, &ADOPTED_TWICE, &IMPORT_IN_MODULE];

const IMPORT_ID: Rule = Rule {
    id: "import-id",
    level: Level::Error,
    reason: "The provider imports a pool only by an ID of its own form, and some kinds not at all.",
    remedy: "Use the form that the message gives.",
    source: "The Import section of the resource's documentation",
    example: Example::Pool(r#"{"terraform": {"import_id": "general"}}"#),
    check: Check::Written(import_id),
};

fn import_id(&Context { pool: Pool { terraform, kind, .. }, .. }: &Context, report: &mut Reporter) {
    for (key, id) in terraform.imports().into_iter().filter(|(_, id)| *id != "" && !kind.is_data_source()) {
        let Some(form) = &kind.schema().import_id else {
            report.at(at("import_id"), format!("The provider cannot import a {}.", kind.name));
            return;
        };
        for fault in form.checks.iter().filter_map(|limits| schema::fault(id, limits, "must")) {
            report.at(place_of(key), format!("import_id {}", fault.complaint)).suggest(fault.meant);
        }
    }
}

fn place_of(key: Option<&str>) -> Pointer {
    key.map_or(at("import_id"), |key| at("import_id").key(key))
}

const ADOPTED_TWICE: Rule = Rule {
    id: "adopted-twice",
    level: Level::Unwaivable,
    reason: "One running pool can have one address. With two, Terraform fails, or destroying either destroys both.",
    remedy: "Remove the import_id or the moved_from entry from one of the pools.",
    source: "Measured with Terraform 1.15 and OpenTofu 1.11",
    example: Example::Stack(
        r#"{"pools": [{"name": "a"}, {"name": "b", "spec": {"node_group_name": "b"}, "terraform": {"moved_from": ["aws_eks_node_group.a"]}}]}"#,
    ),
    check: Check::Written(adopted_twice),
};

/// One way in which Terraform can know a running pool.
#[derive(PartialEq, Eq, Hash)]
enum Handle {
    Address(String),
    Import { kind: &'static str, id: serde_json::Value, region: Option<serde_json::Value>, alias: Option<String> },
}

/// The handles that a pool takes for its own, and where it says so.
fn handles(pool: &Pool) -> impl Iterator<Item = (Handle, Pointer)> {
    let moved = pool.terraform.moved_from.iter().enumerate().filter_map(|(index, source)| {
        Some((Handle::Address(Address::parse(source)?.to_string()), at("moved_from").index(index)))
    });
    let imported = pool.terraform.imports().into_iter().map(|(key, id)| {
        // Where the ID names the project, every provider configuration reaches the same pool by it.
        let is_global = pool.kind.schema().identity.as_ref().is_some_and(|identity| identity.global)
            || id.as_str().is_some_and(|id| id.matches('/').count() >= 3);
        let (region, alias) = (pool.spec.get("region").cloned(), pool.provider().1.filter(|_| !is_global));
        (Handle::Import { kind: pool.kind.name, id: id.clone(), region, alias: alias.map(Into::into) }, place_of(key))
    });
    moved.chain(imported).chain([(Handle::Address(pool.address()), Pointer::new("/name"))])
}

fn owners(Siblings { stack, .. }: &Siblings) -> HashMap<Handle, Vec<String>> {
    let mut owners = HashMap::<_, Vec<_>>::default();
    let pools = stack.pools.values().chain(stack.released.values());
    let any_adopts = pools.clone().any(|pool| pool.adopts());
    for pool in pools.filter(|_| any_adopts) {
        // A released pool renders no import block.
        let is_rendered =
            |handle: &Handle| matches!(handle, Handle::Address(_)) || stack.pools.contains_key(&pool.name);
        for (handle, _) in handles(pool).filter(|(handle, _)| is_rendered(handle)) {
            owners.entry(handle).or_default().push(pool.name.clone());
        }
    }
    owners
}

fn adopted_twice(&Context { pool, siblings, .. }: &Context, report: &mut Reporter) {
    let owners = siblings.index(owners);
    for (handle, pointer) in handles(pool) {
        let Some(other) = owners.get(&handle).into_iter().flatten().find(|other| **other != pool.name) else {
            continue;
        };
        let what = match handle {
            Handle::Address(address) => address,
            Handle::Import { kind, id, .. } => format!("The {kind} {id}"),
        };
        report.at(pointer, format!("{what} also belongs to the pool {other}."));
    }
}

pub const IMPORT_IN_MODULE: Rule = Rule {
    id: "import-in-module",
    level: Level::Unwaivable,
    reason: "Terraform ignores an import block in a child module and plans to create a second pool. OpenTofu refuses it.",
    remedy: "Remove import_id and write the import block in the root module, or use the root or fragment layout.",
    source: "Measured with Terraform 1.15 and OpenTofu 1.11",
    example: Example::Stack(
        r#"{"settings": {"layout": "module"}, "pools": [{"terraform": {"import_id": "prod:general"}}]}"#,
    ),
    check: Check::Written(import_in_module),
};

pub const NO_IMPORT_IN_MODULE: &str =
    "A child module cannot import. Remove import_id and import from the root module, or use another layout.";

fn import_in_module(context: &Context, report: &mut Reporter) {
    if context.settings().layout == Layout::Module && context.pool.terraform.import_id.is_some() {
        report.at(at("import_id"), NO_IMPORT_IN_MODULE);
    }
}
