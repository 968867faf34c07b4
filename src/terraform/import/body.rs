//! Reads the body of a block against its schema.

use std::collections::BTreeMap;

use serde_json::{Map, Value, json};

use super::draft::SecretVariables;
use super::resolve::Resolver;
use super::resolve::Sets;
use super::rules::UNCERTAIN;
use crate::base::hcl::Attribute;
use crate::base::{
    Address, DYNAMIC, Expression, Malformed, Pointer, closest, eval, expr, is_identifier, limits, print,
};
use crate::model::{Argument, Element, Nesting, Rule};
use crate::terraform::notes::{self, Location, Notes, Places};
use crate::terraform::syntax::{Block, Cause, Item, Strings};

const LONGEST_NAME: usize = 128;
/// A dynamic block with more elements stays dynamic.
const MOST_COPIES: usize = 500;

pub struct Reader<'r, 'a> {
    pub resolver: &'r mut Resolver<'a>,
    pub notes: &'r mut Notes,
    pub secret_variables: &'r mut SecretVariables,
    pub places: &'r mut Places,
    /// `None` in a provider's block.
    pub pool: Option<&'r str>,
    /// Arguments that were given twice.
    pub duplicates: Vec<Pointer>,
}

/// The blocks of one name, and the place where they will stand.
struct Run<'d> {
    argument: Option<&'d Argument>,
    pointer: Pointer,
    blocks: Vec<Value>,
}

impl Run<'_> {
    fn is_single(&self) -> bool {
        self.argument.is_some_and(|argument| argument.ty.nesting == Nesting::One)
    }

    fn next_pointer(&self) -> Pointer {
        if self.is_single() && self.blocks.is_empty() {
            self.pointer.clone()
        } else {
            self.pointer.index(self.blocks.len())
        }
    }
}

impl<'a> Reader<'_, 'a> {
    pub fn note(&mut self, rule: &Rule, pointer: &Pointer, at: &Location, message: String) {
        self.notes.push(notes::finding(rule, self.pool, pointer, message), at);
    }

    /// What was read, or else a finding with the cause.
    pub fn carried<T>(&mut self, read: Result<T, Cause>, item: &Item, pointer: &Pointer) -> Option<T> {
        let cause = match read {
            Ok(value) => return Some(value),
            Err(cause) => cause,
        };
        // What could not be read may hold anything.
        self.notes.hide(&item.at);
        self.notes.skip_part(self.pool, pointer, &item.name, &item.at, cause);
        None
    }

    pub fn body(&mut self, items: impl Iterator<Item = Item<'a>>, block: Option<&Argument>, at: &Pointer) -> Value {
        let (mut values, mut runs) = (Map::new(), BTreeMap::new());
        for item in items {
            let read = self.item(&item, block, at, &mut values, &mut runs);
            let pointer = if item.name.len() > LONGEST_NAME { at.clone() } else { at.key(&item.name) };
            self.carried(read, &item, &pointer);
        }
        for (name, mut run) in runs.into_iter().filter(|(_, run)| !run.blocks.is_empty()) {
            let is_one = run.is_single() && run.blocks.len() == 1;
            if values.insert(name, if is_one { run.blocks.remove(0) } else { run.blocks.into() }).is_some() {
                self.duplicates.push(run.pointer);
            }
        }
        values.into()
    }

    fn item<'d>(
        &mut self,
        item: &Item<'a>,
        block: Option<&'d Argument>,
        at: &Pointer,
        values: &mut Map<String, Value>,
        runs: &mut BTreeMap<String, Run<'d>>,
    ) -> Result<(), Cause> {
        let described = |name: &str| block.and_then(|block| block.arguments.get(name));
        let new_run = |name: &str| Run { argument: described(name), pointer: at.key(name), blocks: Vec::new() };
        check_name(&item.name, at)?;
        if item.name == "dynamic" {
            for dynamic in item.blocks(1)? {
                let name = &dynamic.labels[0];
                check_name(name, at)?;
                if described(name).is_some_and(|argument| !argument.is_block()) {
                    return Err(format!("{name} is not a block").into());
                }
                self.dynamic(&dynamic, runs.entry(name.clone()).or_insert_with(|| new_run(name)))?;
            }
        } else if described(&item.name).map_or(item.is_native_block(), Argument::is_block) {
            let run = runs.entry(item.name.clone()).or_insert_with(|| new_run(&item.name));
            item.blocks(0)?.iter().for_each(|nested| self.nested(nested, run));
        } else {
            let pointer = at.key(&item.name);
            let value = self.argument(item, block, &pointer)?;
            if values.insert(item.name.clone(), value).is_some() {
                self.duplicates.push(pointer);
            }
        }
        Ok(())
    }

    fn nested(&mut self, block: &Block<'a>, run: &mut Run) {
        let pointer = run.next_pointer();
        self.place_block(&block.at, run);
        run.blocks.push(self.body(block.items(), run.argument, &pointer));
    }

    fn place_block(&mut self, at: &Location, run: &Run) {
        if run.blocks.is_empty() {
            self.places.insert(run.pointer.clone(), at);
        }
        self.places.insert(run.next_pointer(), at);
    }

    fn argument(&mut self, item: &Item<'a>, block: Option<&Argument>, pointer: &Pointer) -> Result<Value, Cause> {
        let argument = block.and_then(|block| block.arguments.get(&item.name));
        let tree = self.attribute(item, pointer)?.value;
        let is_secret = argument.map_or_else(|| looks_secret(&item.name, &tree, block), |argument| argument.sensitive);
        if is_secret {
            return Ok(self.secret(&tree, &item.at, pointer));
        }
        self.places.insert_parts(pointer, &item.at, tree.parts());
        let is_typed = argument.is_some_and(|argument| argument.ty.element != Element::Any);
        self.value(&tree, if is_typed { Sets::BecomeLists } else { Sets::StaySets })
    }

    pub fn attribute(&mut self, item: &Item, pointer: &Pointer) -> Result<Attribute, Cause> {
        self.places.insert(pointer.clone(), &item.at);
        let parsed = item.attribute(Strings::AreTemplates)?;
        if !parsed.is_exact {
            let message = "A heredoc with %{ } or ~ is rewritten as quoted text, whose white space may differ. \
                           Compare the plan.";
            self.note(&UNCERTAIN, pointer, &item.at, message.into());
        }
        if !reads_back(&parsed.value) {
            return Err("the text inside its %{ } would not be written back the same. Move it to a local".into());
        }
        Ok(parsed)
    }

    pub fn value(&mut self, tree: &Expression, sets: Sets) -> Result<Value, Cause> {
        let value = self.resolver.value(tree, sets);
        if std::mem::take(&mut self.resolver.is_dangling) {
            return Err("it reads a part of its dynamic block's element that is secret or too large".into());
        }
        Ok(value)
    }

    /// A reference stays. Anything else could be, or hold, the secret itself.
    fn secret(&mut self, tree: &Expression, at: &Location, pointer: &Pointer) -> Value {
        let known = self.resolver.known(tree);
        if known.as_ref().is_some_and(eval::Value::is_null) {
            return Value::Null;
        }
        self.resolver.keep_secret(tree);
        let is_outside = |address: &Address| {
            let root = address.names()[0];
            root != "each" && address.0.len() > 1 && self.resolver.evaluator.binding(root).is_none()
        };

        let reference = Address::from_tree(tree.unwrapped()).filter(is_outside);
        if let Some(reference) = reference.filter(|_| known.is_none()) {
            return expr::wrap(reference.to_string());
        }
        self.secret_variables.replaced_each |=
            expr::references(tree).iter().any(|reference| ["each", "count"].contains(&&*reference.root));
        self.secret_variables.replace(self.pool.unwrap_or("provider"), pointer, at, self.notes)
    }

    fn dynamic(&mut self, block: &Block<'a>, run: &mut Run) -> Result<(), Cause> {
        if block.items().any(|item| !["for_each", "iterator", "content"].contains(&item.name.as_str())) {
            return Err("it takes only for_each, iterator and content".into());
        }
        let contents = block.items().filter(|item| item.name == "content").map(|item| item.blocks(0));
        let contents = contents.collect::<Result<Vec<_>, _>>()?.concat();
        let ([content], Some(for_each)) = (contents.as_slice(), block.get("for_each")) else {
            return Err("it needs for_each and one content block".into());
        };
        let iterator = block.get("iterator").map(|item| item.bare()).transpose()?;
        let name = iterator.clone().unwrap_or_else(|| block.labels[0].clone());
        let pointer = run.next_pointer().key(DYNAMIC);
        let collection = self.attribute(&for_each, &pointer.key("for_each"))?.value;

        let entries = self.resolver.known(&collection).filter(|all| all.children().all(|one| one.to_tree().is_some()));
        let entries = entries.and_then(|all| all.pairs().ok()).filter(|entries| {
            let cost = entries.len().saturating_mul(cost_of_copy(block.at.span.len()));
            entries.len() <= MOST_COPIES && self.resolver.evaluator.work.budget.spend(cost).is_some()
        });
        if let Some(entries) = entries {
            for (key, value) in entries {
                self.resolver.bind(&name, Some(eval::Value::object([("key", key), ("value", value)])));
                self.nested(content, run);
                self.resolver.evaluator.bindings.pop();
            }
            return Ok(());
        }

        self.place_block(&block.at, run);
        let (elements, secrets) = (self.value(&collection, Sets::StaySets)?, self.secret_variables.variables.len());
        self.resolver.bind(&name, None);
        let content = self.body(content.items(), run.argument, &pointer.key("content"));
        self.resolver.evaluator.bindings.pop();
        if self.secret_variables.variables.len() > secrets {
            self.resolver.keep_secret(&collection);
            // A single block has one secret, which one variable can stand for. Its elements may hold the secret itself.
            if !run.is_single() || !self.resolver.is_outside(&collection) {
                return Err("its content has a secret that may differ for each element. Write the blocks out".into());
            }
        }
        let mut dynamic = json!({"for_each": elements, "content": content});
        if let Some(iterator) = iterator {
            dynamic["iterator"] = iterator.into();
        }
        run.blocks.push(json!({ DYNAMIC: dynamic }));
        Ok(())
    }
}

/// The parser treats escapes inside a directive unlike those around it.
fn reads_back(tree: &Expression) -> bool {
    let printed = print::expression(tree);
    !printed.contains("%{") || print::respelt(&printed).is_ok_and(|again| again == printed)
}

fn check_name(name: &str, block: &Pointer) -> Result<(), Cause> {
    if matches!(name, "provisioner" | "connection") {
        Err("it would run commands where Terraform runs. Move it to a terraform_data resource of your own".into())
    } else if name.len() > LONGEST_NAME || !is_identifier(name) {
        Err("no argument has such a name".into())
    } else if block.tokens().count() >= limits::NESTING - 2 {
        Err(Malformed::TooDeep.into())
    } else {
        Ok(())
    }
}

/// For an argument that no schema covers: a misspelt secret, a newer one, or an object with one inside.
fn looks_secret(name: &str, tree: &Expression, block: Option<&Argument>) -> bool {
    let secrets = block.into_iter().flat_map(Argument::inputs).filter(|argument| argument.sensitive);
    let holds_keys = matches!(tree, Expression::Object(..) | Expression::List(..));
    name.to_lowercase().ends_with("password")
        || closest(name, secrets.map(|argument| argument.name.as_str())).is_some()
        || (holds_keys && print::expression(tree).to_lowercase().contains("password"))
}

/// For a copy of that many bytes of source: its values, and the keys of the largest object that it could hold.
fn cost_of_copy(bytes: usize) -> usize {
    bytes.saturating_mul(32 + bytes / 128)
}
