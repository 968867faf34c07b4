//! Reads a `resource` or `data` block as a pool.

use serde_json::{Value, json};

use super::body::Reader;
use super::resolve::Sets;
use super::rules::UNCERTAIN;
use crate::base::{Address, Expression, Pointer, expr};
use crate::model::{Kind, POOL_SCHEMA};
use crate::terraform::syntax::{Block, Cause, Item, Strings, bare_source};

const META_ARGUMENTS: &[&str] = &["provider", "count", "for_each", "depends_on", "lifecycle"];
const ADDRESS_LISTS: &[&str] = &["ignore_changes", "replace_triggered_by"];

impl<'a> Reader<'_, 'a> {
    /// Fills in `spec`, `terraform` and `autoscaler_owns_size`.
    pub fn resource(&mut self, block: &Block<'a>, kind: &Kind, pool: &mut Value) {
        let (meta, own): (Vec<_>, Vec<_>) = block.items().partition(|item| META_ARGUMENTS.contains(&&*item.name));
        pool["spec"] = self.body(own.into_iter(), Some(kind.spec()), &Pointer::new("/spec"));
        let has_secret_in_each = std::mem::take(&mut self.secret_variables.replaced_each);
        for item in meta {
            let pointer = Pointer::new("/terraform").key(&item.name);
            let read = match item.name.as_str() {
                "for_each" | "count" if has_secret_in_each => {
                    if let Some(tree) = item.expression(Strings::AreTemplates).ok().filter(|_| item.name != "count") {
                        self.resolver.keep_secret(&tree);
                    }
                    Err("each copy has its own secret, and one variable cannot stand for them. Make a pool of each"
                        .into())
                }
                _ => self.meta_argument(&item, &pointer),
            };
            if let Some(value) = self.carried(read, &item, &pointer) {
                if pool["terraform"].get(&item.name).is_some() {
                    self.duplicates.push(pointer);
                }
                pool["terraform"][&item.name] = value;
            }
        }
        let lifecycle = block.get("lifecycle").and_then(|item| item.blocks(0).ok()).unwrap_or_default();
        if let Some(enabled) = lifecycle.first().and_then(|lifecycle| lifecycle.get("enabled")) {
            let pointer = Pointer::new("/terraform/count");
            let read = self.enabled(&enabled, &pointer);
            if let Some(count) = self.carried(read, &enabled, &pointer).flatten() {
                pool["terraform"]["count"] = count;
            }
        }
        pool["autoscaler_owns_size"] = self.take_live_size(kind, &mut pool["terraform"]).is_some().into();
    }

    fn meta_argument(&mut self, item: &Item<'a>, pointer: &Pointer) -> Result<Value, Cause> {
        self.places.insert(pointer.clone(), &item.at);
        match item.name.as_str() {
            "provider" => Ok(item.bare()?.into()),
            "depends_on" => self.addresses(item, pointer),
            "lifecycle" => self.lifecycle(item, pointer),
            name => {
                let tree = self.attribute(item, pointer)?.value;
                if name == "count" { self.value(&tree, Sets::StaySets) } else { self.for_each(&tree) }
            }
        }
    }

    /// The `count` that does what OpenTofu's `enabled` does, unless that is always on.
    fn enabled(&mut self, item: &Item<'a>, pointer: &Pointer) -> Result<Option<Value>, Cause> {
        let condition = self.attribute(item, pointer)?.value;
        if self.resolver.known(&condition).is_some_and(|value| value.flag() == Ok(true)) {
            return Ok(None);
        }
        let message = "enabled becomes count, and Terraform moves the pool to index 0. Add [0] to what refers to it.";
        self.note(&UNCERTAIN, pointer, &item.at, message.into());
        let [one, none] = ["1", "0"].map(|count| Expression::Number(count.into()));
        let count = Expression::Conditional([Expression::Parenthesis(condition.into()), one, none].into());
        self.value(&count, Sets::StaySets).map(Some)
    }

    /// A pool stores a set of keys as a list.
    fn for_each(&mut self, tree: &Expression) -> Result<Value, Cause> {
        if let Some([list]) = tree.arguments_of("toset") {
            let keys = self.value(list, Sets::StaySets)?;
            let is_key = |key: &Value| key.is_string() || expr::source_of(key).is_some();
            if keys.as_array().is_some_and(|keys| keys.iter().all(is_key)) {
                return Ok(keys);
            }
        }
        match self.resolver.known(tree) {
            Some(keys) if keys.is_set() => self.value(tree, Sets::BecomeLists),
            Some(keys) if keys.items().is_ok() => {
                Err("Terraform takes a map or a set here, not a list. Put toset() around it".into())
            }
            _ => self.value(tree, Sets::StaySets),
        }
    }

    fn addresses(&mut self, item: &Item<'a>, pointer: &Pointer) -> Result<Value, Cause> {
        self.places.insert(pointer.clone(), &item.at);
        let attribute = item.attribute(Strings::AreText)?;
        self.places.insert_parts(pointer, &item.at, attribute.value.parts());
        Ok(match attribute.value {
            Expression::List(items, _) => items.iter().map(bare_source).collect(),
            Expression::Null => Value::Null,
            other => bare_source(&other).into(),
        })
    }

    fn lifecycle(&mut self, item: &Item<'a>, pointer: &Pointer) -> Result<Value, Cause> {
        let blocks = item.blocks(0)?;
        let block = match blocks.as_slice() {
            [] => return Ok(Value::Null),
            [only] => only,
            _ => return Err("a resource takes one".into()),
        };
        let items = block.items().filter(|item| item.name != "enabled");
        let (lists, rest): (Vec<_>, Vec<_>) = items.partition(|item| ADDRESS_LISTS.contains(&&*item.name));
        let mut lifecycle = self.body(rest.into_iter(), POOL_SCHEMA.find("terraform.lifecycle"), pointer);
        for list in lists {
            let pointer = pointer.key(&list.name);
            let read = self.addresses(&list, &pointer);
            if lifecycle.get(&list.name).is_some() {
                self.duplicates.push(pointer.clone());
            }
            lifecycle[&list.name] = json!(self.carried(read, &list, &pointer));
        }
        Ok(lifecycle)
    }

    /// Removes the entry of `ignore_changes` that `autoscaler_owns_size` renders, if it is there.
    fn take_live_size(&mut self, kind: &Kind, terraform: &mut Value) -> Option<()> {
        let live_size = Address::parse(kind.schema().live_size.as_ref()?);
        let lifecycle = terraform.get_mut("lifecycle")?;
        let paths = lifecycle.get_mut("ignore_changes")?.as_array_mut()?;
        let position = paths.iter().position(|path| path.as_str().and_then(Address::parse) == live_size)?;
        paths.remove(position);
        let list = Pointer::new("/terraform/lifecycle/ignore_changes");
        for index in position..paths.len() {
            self.places.insert(list.index(index), &self.places.nearest(&list.index(index + 1)));
        }
        if paths.is_empty() {
            lifecycle["ignore_changes"] = Value::Null;
        }
        Some(())
    }
}
