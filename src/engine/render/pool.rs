//! The blocks that one pool gives.

use serde_json::Value;

use super::Unrenderable;
use super::body::body;
use super::tree::{Block, Item, Term};
use crate::base::{Reference, Step};
use crate::engine::values::key_suffix;
use crate::model::{Admitted, IgnoreChanges, Lifetime, Pool, Presence, Stack, Support, Use};

pub fn resource(pool: &Pool) -> Result<Block<'_>, Unrenderable> {
    let terraform = &pool.terraform;
    let mut items = Vec::new();
    if let Some(provider) = &terraform.provider {
        items.push(Item::Attribute("provider", Term::bare(provider)?));
    }
    if let Some(count) = &terraform.count {
        items.push(Item::Attribute("count", Term::from_value(count)?));
    }
    if let Some(collection) = &terraform.for_each {
        let term = Term::from_value(collection)?;
        // Terraform takes a set or a map, and JSON can write only a list.
        let term = if collection.is_array() {
            Term::Expression(format!("toset({})", super::hcl::inline(&term)))
        } else {
            term
        };
        items.push(Item::Attribute("for_each", term));
    }
    items.extend(body(&pool.spec, Some(pool.kind.spec()))?);
    items.extend(lifecycle(pool)?.map(Item::Block));
    if !terraform.depends_on.is_empty() {
        items.push(Item::Attribute("depends_on", Term::bare_list(&terraform.depends_on)?));
    }
    Ok(Block::new(if pool.kind.is_data_source() { "data" } else { "resource" }, &[pool.kind.name, &pool.name], items))
}

fn lifecycle(pool: &Pool) -> Result<Option<Block<'_>>, Unrenderable> {
    let lifecycle = &pool.terraform.lifecycle;
    let flags =
        [("create_before_destroy", lifecycle.create_before_destroy), ("prevent_destroy", lifecycle.prevent_destroy)];
    let mut items: Vec<_> =
        flags.into_iter().filter_map(|(name, flag)| Some(Item::Attribute(name, Term::Plain(flag?.into())))).collect();
    match pool.ignored() {
        IgnoreChanges::All(_) => items.push(Item::Attribute("ignore_changes", Term::Bare("all".into()))),
        IgnoreChanges::Listed(paths) if paths.is_empty() => {}
        IgnoreChanges::Listed(paths) => items.push(Item::Attribute("ignore_changes", Term::bare_list(&paths)?)),
    }
    if !lifecycle.replace_triggered_by.is_empty() {
        items.push(Item::Attribute("replace_triggered_by", Term::bare_list(&lifecycle.replace_triggered_by)?));
    }
    for (name, conditions) in lifecycle.conditions() {
        for rule in conditions {
            let condition = Item::Attribute("condition", Term::from_value(&rule.condition)?);
            let message = Item::Attribute("error_message", Term::from_value(&rule.error_message)?);
            items.push(Item::Block(Block::repeatable(name, vec![condition, message])));
        }
    }
    Ok((!items.is_empty()).then(|| Block::new("lifecycle", &[], items)))
}

/// An object of the pool's computed attributes.
pub fn output<'a>(
    pool: &'a Pool,
    uses: &[Use],
    stack: &Stack,
    may_be_sensitive: impl Fn(&Reference) -> bool,
) -> Block<'a> {
    // So that a stored pool's output does not change as the kind learns of later providers.
    let is_offered = |versions: Lifetime| {
        Admitted::by_default(pool.kind.provider).support(versions) == Support::All
            && stack.admitted(pool.provider().0).support(versions) != Support::None
    };
    let mut names: Vec<&str> = (pool.kind.spec().arguments.values())
        .filter(|argument| matches!(argument.presence, Presence::Computed | Presence::Output))
        .filter(|argument| !argument.is_block() && !argument.deprecated && !argument.sensitive)
        .filter(|argument| !argument.versions.is_bounded() || is_offered(argument.versions))
        .map(|argument| argument.name.as_str())
        .collect();
    names.sort_unstable();

    let address = pool.address();
    let each = || names.iter().map(|name| format!("{name} = pool.{name}")).collect::<Vec<_>>().join(", ");
    let value = match (&pool.terraform.count, &pool.terraform.for_each) {
        (Some(_), _) => Term::Expression(format!("[for pool in {address} : {{ {} }}]", each())),
        (None, Some(_)) => Term::Expression(format!("{{ for key, pool in {address} : key => {{ {} }} }}", each())),
        (None, None) => {
            Term::Object(names.iter().map(|name| (*name, Term::Expression([&address, ".", name].concat()))).collect())
        }
    };

    // Terraform refuses an unmarked output that a sensitive value flows into.
    let reaches_output = |usage: &&Use| {
        let argument = usage.pointer.beneath("/spec");
        usage.pointer.is_within("/terraform/for_each")
            || argument.is_some_and(|rest| rest.tokens().next().is_some_and(|name| names.contains(&&*name)))
    };
    let is_sensitive = uses.iter().filter(reaches_output).flat_map(|usage| &usage.expr).any(|expr| {
        expr.references.iter().any(&may_be_sensitive) || expr.functions.iter().any(|function| function == "sensitive")
    });

    let mut items = vec![Item::Attribute("value", value)];
    items.extend(is_sensitive.then_some(Item::Attribute("sensitive", Term::Plain(Value::Bool(true)))));
    Block::new("output", &[&pool.name], items)
}

pub fn imports(pool: &Pool) -> Result<Vec<Block<'_>>, Unrenderable> {
    let one = |(key, id): (Option<&str>, _)| {
        let step = key.map(|key| match key.parse() {
            Ok(index) if pool.terraform.count.is_some() => Step::Index(index),
            _ => Step::Key(key.into()),
        });
        let to = Term::bare(&(pool.address() + &key_suffix(step.as_ref())))?;
        Ok(Block::repeatable("import", vec![Item::Attribute("to", to), Item::Attribute("id", Term::from_value(id)?)]))
    };
    pool.terraform.imports().into_iter().map(one).collect()
}

/// A chain, as Terraform refuses two moves to one address.
pub fn moves(pool: &Pool) -> Result<Vec<Block<'_>>, Unrenderable> {
    let earlier = &pool.terraform.moved_from;
    let one = |(position, from): (usize, &String)| {
        let to = earlier.get(position + 1).map_or_else(|| Ok(Term::Bare(pool.address())), |next| Term::bare(next))?;
        Ok(Block::repeatable("moved", vec![Item::Attribute("from", Term::bare(from)?), Item::Attribute("to", to)]))
    };
    earlier.iter().enumerate().map(one).collect()
}

pub fn removal(pool: &Pool) -> Block<'_> {
    let keep = Block::new("lifecycle", &[], vec![Item::Attribute("destroy", Term::Plain(Value::Bool(false)))]);
    Block::repeatable("removed", vec![Item::Attribute("from", Term::Bare(pool.address())), Item::Block(keep)])
}
