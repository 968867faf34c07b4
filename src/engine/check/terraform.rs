//! Checks what `terraform` holds. All of it is rendered outside any string's escaping, so all of it is parsed.

use serde_json::Value;

use crate::base::{Address, Expr, Pointer, Step, either, expr, is_identifier, quoted};
use crate::model::Terraform;
use crate::model::{Catalog, Check, Context, Example, IgnoreChanges, Level, Operation, Pool, Reporter, Rule};

pub const RULES: &[&Rule] = &[&META];

pub const META: Rule = Rule {
    id: "terraform-argument",
    level: Level::Unwaivable,
    reason: "Terraform takes only addresses and fixed forms in its own arguments, and refuses some of them together.",
    remedy: "Write the value as the message says, without ${ }.",
    source: "Terraform language: meta-arguments, import and moved blocks",
    example: Example::Pool(r#"{"terraform": {"depends_on": ["${aws_iam_role.nodes}"]}}"#),
    check: Check::Written(arguments),
};

fn arguments(&Context { pool, siblings, .. }: &Context, report: &mut Reporter) {
    provider(pool, siblings.catalog, report);
    for check in [depends_on, repetition, adoption, ignore_changes, triggers, conditions, data_source] {
        check(pool, report);
    }
}

pub fn at(path: &str) -> Pointer {
    Pointer::new(format!("/terraform/{path}"))
}

fn provider(pool: &Pool, catalog: &Catalog, report: &mut Reporter) {
    let Some(chosen) = &pool.terraform.provider else { return };
    let own = pool.kind.provider;
    let names: Vec<&str> = std::iter::once(own).chain(own.beta).map(|other| other.name).collect();
    let (name, alias) = chosen.split_once('.').map_or((chosen.as_str(), None), |(name, alias)| (name, Some(alias)));
    if !names.contains(&name) || !alias.is_none_or(is_identifier) {
        let is_bare_alias = is_identifier(chosen) && catalog.provider(chosen).is_none();
        let message = format!(
            "provider must be {}, alone or with an alias ({}.west), not {}.",
            either(names),
            own.name,
            quoted(chosen)
        );
        let fix = is_bare_alias.then(|| Operation::replace(&at("provider"), format!("{}.{chosen}", own.name)));
        report.at(at("provider"), message).fix(fix);
    }
}

fn depends_on(pool: &Pool, report: &mut Reporter) {
    for (index, source) in pool.terraform.depends_on.iter().enumerate() {
        let is_whole_object = |address: Address| match address.names()[..] {
            _ if address.names().join(".") == pool.address() => false,
            ["count" | "each" | "path" | "self" | "terraform" | "data", _] => false,
            ["data" | "ephemeral" | "module", _, _] | [_, _] => matches!(address.0[1], Step::Name(_)),
            _ => false,
        };
        if !Address::parse(source).is_some_and(is_whole_object) {
            not_an_address(
                report,
                source,
                &at("depends_on").index(index),
                "another resource or a module, such as aws_iam_role.nodes",
            );
        }
    }
}

fn not_an_address(report: &mut Reporter, source: &str, pointer: &Pointer, wanted: &str) {
    let unwrapped = source.strip_prefix("${").and_then(|rest| Address::parse(rest.strip_suffix('}')?));
    let finding = report.at(pointer, format!("{} is not the address of {wanted}.", quoted(source)));
    finding.fix(unwrapped.map(|address| Operation::replace(pointer, address.to_string())));
}

fn repetition(pool: &Pool, report: &mut Reporter) {
    let terraform = &pool.terraform;
    if terraform.count.is_some() && terraform.for_each.is_some() {
        report.at(at("for_each"), "A pool takes count or for_each, not both. Remove one.");
    }
    let is_key = |item: &Value| item.is_string() || expr::source_of(item).is_some();
    match &terraform.for_each {
        None | Some(Value::Object(_)) => {}
        Some(Value::Array(keys)) if keys.iter().all(is_key) => {}
        Some(_) => _ = report.at(at("for_each"), "for_each takes a map, a list of texts, or an expression."),
    }
}

fn adoption(pool: &Pool, report: &mut Reporter) {
    let Pool { terraform, kind, .. } = pool;
    if kind.is_data_source() {
        return;
    }
    import_ids(terraform, report);
    let mut seen = std::collections::HashSet::new();
    for (index, source) in terraform.moved_from.iter().enumerate() {
        let pointer = at("moved_from").index(index);
        match Address::parse(source)
            .filter(|address| address.resource_type() == Some(kind.name))
            .map(|it| it.to_string())
        {
            None => not_an_address(report, source, &pointer, &format!("a resource such as {}.old", kind.name)),
            Some(address) if address == pool.address() || !seen.insert(address.clone()) => {
                report.at(&pointer, format!("The pool would move from {address} to {address}. Remove the entry."));
            }
            Some(_) => {}
        }
    }
}

fn ignore_changes(pool: &Pool, report: &mut Reporter) {
    let Some(IgnoreChanges::Listed(paths)) = &pool.terraform.lifecycle.ignore_changes else { return };
    let list = at("lifecycle/ignore_changes");
    for (index, source) in paths.iter().enumerate() {
        if source == "all" || source == "*" {
            let message = r#"To ignore every argument, write "all" in place of the list."#;
            report.at(list.index(index), message).fix(Operation::replace(&list, "all"));
        } else if Address::parse(source).is_none() {
            not_an_address(report, source, &list.index(index), "an argument, such as tags[\"team\"]");
        }
    }
}

fn triggers(pool: &Pool, report: &mut Reporter) {
    for (index, source) in pool.terraform.lifecycle.replace_triggered_by.iter().enumerate() {
        if trigger_address(source).is_none_or(|address| address.names()[..2].join(".") == pool.address()) {
            let pointer = at("lifecycle/replace_triggered_by").index(index);
            not_an_address(report, source, &pointer, "another managed resource or one of its attributes");
        }
    }
}

/// What an entry of `replace_triggered_by` names. Its index may also be `count.index` or `each.key`.
fn trigger_address(source: &str) -> Option<Address> {
    let address = Address::parse(&source.replace("[count.index]", "[0]").replace("[each.key]", "[0]"))?;
    let is_resource = matches!(&address.0[..], [Step::Name(root), Step::Name(_), ..] if !super::expressions::RESERVED_ROOTS.contains(&root.as_str()));
    is_resource.then_some(address)
}

fn conditions(pool: &Pool, report: &mut Reporter) {
    for (name, conditions) in pool.terraform.lifecycle.conditions() {
        for (index, rule) in conditions.iter().enumerate() {
            let expr = expr::source_of(&rule.condition).and_then(|source| Expr::parse(source).ok());
            if rule.condition.is_boolean() || expr.is_some_and(|expr| expr.references.is_empty()) {
                let pointer = at("lifecycle").key(name).index(index).key("condition");
                report.at(&pointer, "A condition must be an expression that refers to something.");
            }
        }
    }
}

fn import_ids(terraform: &Terraform, report: &mut Reporter) {
    let (has_copies, keys) = (terraform.count.is_some() || terraform.for_each.is_some(), terraform.keys());
    let is_copy = |key: &str| match key.parse::<u64>().ok().filter(|index| index.to_string() == key) {
        _ if terraform.count.is_none() => keys.as_ref().is_none_or(|keys| keys.contains(key)),
        index => index.is_some_and(|index| terraform.copies().is_none_or(|count| index < count)),
    };
    let mut seen = std::collections::HashSet::new();
    for (key, id) in terraform.imports() {
        let place = key.map_or(at("import_id"), |key| at("import_id").key(key));
        let fault = match key {
            None if has_copies => "With count or for_each, import_id is a map from each copy's key to its ID.",
            Some(_) if !has_copies => "import_id is a map only with count or for_each. Give one ID.",
            Some(key) if !is_copy(key) => "The pool has no copy with this key.",
            _ if !seen.insert(id) => "Another copy has the same ID.",
            _ if id == "" => "import_id cannot be empty.",
            _ if !id.is_string() && crate::base::expr::source_of(id).is_none() => "Give the ID as text.",
            _ => continue,
        };
        report.at(place, fault);
    }
}

fn data_source(pool: &Pool, report: &mut Reporter) {
    let (terraform, lifecycle) = (&pool.terraform, &pool.terraform.lifecycle);
    let managed_only = [
        ("import_id", terraform.import_id.is_some()),
        ("moved_from", !terraform.moved_from.is_empty()),
        ("lifecycle/create_before_destroy", lifecycle.create_before_destroy.is_some()),
        ("lifecycle/prevent_destroy", lifecycle.prevent_destroy.is_some()),
        ("lifecycle/ignore_changes", lifecycle.ignore_changes.is_some()),
        ("lifecycle/replace_triggered_by", !lifecycle.replace_triggered_by.is_empty()),
    ];
    for (path, _) in managed_only.into_iter().filter(|(_, is_set)| *is_set && pool.kind.is_data_source()) {
        let message = format!("A data source takes no {}. Remove it.", path.replace('/', "."));
        report.at(at(path), message).fix(Operation::remove(&at(path)));
    }
}
