//! Brings along the providers and variables that the pools use.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use super::body::Reader;
use super::configuration::is_built_in;
use super::draft::SecretVariables;
use super::module::Module;
use super::resolve::Resolver;
use super::rules::{LEFT_BEHIND, NEEDS_FRAGMENT, SECRET, UNCERTAIN};
use super::secrets::Secrets;
use crate::base::eval::{Evaluator, Work};
use crate::base::{Expression, Pointer, quoted};
use crate::engine::read_settings;
use crate::model::{Catalog, Layout, Pool, Provider, Settings, Use, Variable, find_uses};
use crate::terraform::notes::{self, Location, Notes, Places};
use crate::terraform::requirements;
use crate::terraform::syntax::{Block, Cause, Item, Strings, bare_source};

pub fn read<'a>(
    module: &Module<'a>,
    pools: &[(Pool, Places)],
    resolver: &mut Resolver<'a>,
    secret_variables: SecretVariables,
    notes: &mut Notes,
) -> (Settings, Option<Layout>) {
    let used = pools.iter().map(|(pool, _)| pool.provider()).map(|(provider, alias)| (provider.name, alias)).collect();
    let mut settings_reader =
        SettingsReader { settings: Settings::default(), places: Places::default(), layout: None, used, notes };
    module.requirements.values().for_each(|item| settings_reader.requirement(item));
    module.providers.iter().for_each(|block| settings_reader.provider(block, resolver));
    settings_reader.undeclared_aliases(pools);
    settings_reader.settings.variables = secret_variables.variables;
    settings_reader.variables(module, pools, &resolver.secrets);

    let SettingsReader { settings, places, layout, .. } = settings_reader;
    for finding in read_settings(json!(settings).into(), notes.catalog).report.into_findings() {
        let at = places.nearest(&finding.pointer);
        notes.push(finding, &at);
    }
    (settings, layout)
}

/// Only the providers' constraints, by which the pools are judged.
pub fn versions(module: &Module, catalog: &Catalog) -> Settings {
    let constraint = |(name, item): (&String, &Item)| {
        let tree = item.expression(Strings::AreText).ok()?;
        let is_used = module
            .pools
            .iter()
            .any(|(kind, _)| catalog.provider(name).is_some_and(|it| it.cloud == kind.provider.cloud));
        Some((name.clone(), requirements::constraint(&tree).filter(|_| is_used)?.to_owned()))
    };
    requirements::settings(module.requirements.iter().filter_map(constraint), catalog)
}

struct SettingsReader<'g> {
    settings: Settings,
    places: Places,
    layout: Option<Layout>,
    /// The providers of the pools, each with the alias if any.
    used: BTreeSet<(&'static str, Option<&'g str>)>,
    notes: &'g mut Notes,
}

/// A value where Terraform takes no reference.
fn constant(tree: &Expression) -> Option<Value> {
    Evaluator::new(&(), &Work::default()).value(tree).to_json()
}

fn plain(item: &Item) -> Result<Value, Cause> {
    constant(&item.expression(Strings::AreText)?).ok_or_else(|| "it is not a plain value".into())
}

fn plain_text(item: &Item) -> Result<String, Cause> {
    Ok(plain(item)?.as_str().ok_or("it takes text")?.into())
}

impl SettingsReader<'_> {
    fn used_provider(&self, name: &str) -> Option<&'static Provider> {
        self.notes
            .catalog
            .provider(name)
            .filter(|_| self.used.range((name, None)..).next().is_some_and(|(used, _)| *used == name))
    }

    fn needs_fragment(&mut self, at: &Location, cause: &str) {
        self.layout = Some(Layout::Fragment);
        let message = format!("{cause} Use the fragment layout, and keep the provider block in your own files.");
        self.notes.add_leftover(notes::finding(&NEEDS_FRAGMENT, None, &Pointer::ROOT, message), at);
    }

    fn requirement(&mut self, item: &Item) {
        let Some(provider) = self.used_provider(&item.name) else {
            let message = format!(
                "The requirement of {} is not imported. A module takes one required_providers block, so to keep it \
                 beside the rendered file, use the fragment layout.",
                quoted(&item.name)
            );
            return self.notes.leave_behind(&item.at, message);
        };
        let tree = match item.expression(Strings::AreText) {
            Ok(tree) => tree,
            Err(cause) => return self.notes.skip(&item.name, &item.at, cause),
        };
        let entries = if let Expression::Object(entries, _) = &tree { &entries[..] } else { &[] };
        let field = |name: &str| entries.iter().find(|(key, _)| key.as_text() == Some(name)).map(|(_, value)| value);
        self.places.insert(Pointer::new("/providers").key(provider.name), &item.at);
        let settings = self.settings.providers.entry(provider.name.into()).or_default();
        settings.version = requirements::constraint(&tree).map(Into::into);
        let aliases =
            if let Some(Expression::List(aliases, _)) = field("configuration_aliases") { &aliases[..] } else { &[] };
        for alias in aliases {
            if let Some((_, alias)) = bare_source(alias).split_once('.') {
                settings.aliases.insert(alias.into(), json!({}));
                self.layout = self.layout.or(Some(Layout::Module));
            }
        }
        if let Some(source) =
            field("source").and_then(Expression::as_text).filter(|source| !is_source_of(source, provider))
        {
            self.needs_fragment(&item.at, &format!("The source is {}, not {}.", quoted(source), provider.source));
        }
    }

    fn provider<'a>(&mut self, block: &Block<'a>, resolver: &mut Resolver<'a>) {
        let name = &block.labels[0];
        let Some(provider) = self.used_provider(name) else {
            block.items().for_each(|item| self.notes.hide(&item.at));
            return self.notes.leave_whole(&format!("The provider block {}", quoted(name)), &block.at);
        };
        let alias = match block.get("alias").map(|item| plain_text(&item)).transpose() {
            Ok(alias) => alias,
            Err(cause) => return self.notes.skip("alias", &block.at, cause),
        };
        if alias.as_ref().is_some_and(|alias| alias.len() > 128) || self.is_configured(provider, alias.as_deref()) {
            return self.notes.skip(name, &block.at, "its alias is too long, or another block has the same");
        }
        let of_provider = Pointer::new("/providers").key(name);
        let pointer = alias.as_ref().map_or(of_provider.key("config"), |alias| of_provider.key("aliases").key(alias));
        let schema = self.notes.catalog.config_schema(provider);
        let is_plain = |item: &Item| match schema.arguments.get(&item.name) {
            Some(argument) if argument.is_block() && argument.arguments.is_empty() => {
                item.blocks(0).is_ok_and(|blocks| blocks.iter().all(|block| block.items().next().is_none()))
            }
            described => described.is_some(),
        };
        let (plain, others): (Vec<_>, Vec<_>) = block.items().filter(|item| item.name != "alias").partition(is_plain);

        let is_used = self.used.contains(&(provider.name, alias.as_deref()));
        for item in &others {
            self.notes.hide(&item.at);
            let cause = format!("{} is not among the plain settings that a stack can hold.", quoted(&item.name));
            if is_used { self.needs_fragment(&item.at, &cause) } else { self.notes.leave_behind(&item.at, cause) }
        }
        // Without its role or its endpoint it would be another provider.
        if !others.is_empty() && !is_used {
            return;
        }
        self.places.insert(pointer.clone(), &block.at);
        let (notes, places, secret_variables) = (&mut *self.notes, &mut self.places, &mut SecretVariables::default());
        let mut reader = Reader { resolver, notes, secret_variables, places, pool: None, duplicates: Vec::new() };
        let config = reader.body(plain.into_iter(), Some(schema), &pointer);
        let uses = find_uses(&config, Some(schema), &pointer);
        if let Some(outside) = uses.iter().flat_map(Use::references).find(|reference| !is_built_in(reference)) {
            self.needs_fragment(&block.at, &format!("The provider reads {outside} from its old module."));
        }
        let settings = self.settings.providers.entry(name.clone()).or_default();
        match alias {
            Some(alias) => drop(settings.aliases.insert(alias, config)),
            None => settings.config = Some(config),
        }
    }

    fn is_configured(&self, provider: &Provider, alias: Option<&str>) -> bool {
        self.settings.config(provider, alias).is_some()
    }

    fn undeclared_aliases(&mut self, pools: &[(Pool, Places)]) {
        for (pool, places) in pools {
            if let (provider, Some(alias)) = pool.provider()
                && !self.is_configured(provider, Some(alias))
            {
                let cause = format!("These files do not declare the alias {}.", quoted(alias));
                self.needs_fragment(&places.nearest(&Pointer::new("/terraform/provider")), &cause);
            }
        }
    }

    fn variables(&mut self, module: &Module, pools: &[(Pool, Places)], secrets: &Secrets) {
        let mut used: BTreeMap<String, (Location, bool)> = BTreeMap::new();
        let of_pools = pools.iter().map(|(pool, places)| (pool.uses(), places));
        for (uses, places) in of_pools.chain([(self.settings.uses(self.notes.catalog), &self.places)]) {
            for usage in &uses {
                for name in usage.variables() {
                    let first = || (places.nearest(&usage.pointer), false);
                    used.entry(name.into()).or_insert_with(first).1 |= usage.feeds_secret;
                }
            }
        }
        // A secret's variable may have gone with the block that held it.
        self.settings.variables.retain(|name, _| used.contains_key(name));
        for (name, (at, feeds_secret)) in used {
            if let Some(block) = module.variables.get(&name) {
                let variable = self.variable(block, feeds_secret, secrets.variables.contains(&name));
                self.settings.variables.insert(name, variable);
            } else if !self.settings.variables.contains_key(&name) {
                let message = format!(
                    "These files do not declare var.{name}, so its type and default do not come along. \
                     Import the module's whole folder."
                );
                self.notes.add(&UNCERTAIN, &at, message);
            }
        }
    }

    fn variable(&mut self, block: &Block, feeds_secret: bool, may_hold_secret: bool) -> Variable {
        let name = &block.labels[0];
        let pointer = Pointer::new("/variables").key(name);
        self.places.insert(pointer.clone(), &block.at);
        let is_sensitive = feeds_secret || block.get("sensitive").is_some_and(|item| plain(&item) != Ok(false.into()));
        let mut variable = Variable { sensitive: is_sensitive.then_some(true), ..Variable::default() };
        for item in block.items() {
            let finding = |rule, message| notes::finding(rule, None, &pointer, message);
            let read = match item.name.as_str() {
                "sensitive" => Ok(()),
                "type" => item.bare().map(|ty| variable.ty = Some(ty)),
                "description" => plain_text(&item).map(|text| variable.description = Some(text)),
                "default" if (is_sensitive || may_hold_secret) && plain(&item) != Ok(Value::Null) => {
                    let cause = if is_sensitive { "is secret" } else { "goes into a secret" };
                    let message = format!("var.{name} {cause}, so its default is not kept. Set TF_VAR_{name} to it.");
                    self.notes.push(finding(&SECRET, message), &item.at);
                    self.notes.hide(&item.at);
                    Ok(())
                }
                "default" => plain(&item).map(|value| variable.default = Some(value)),
                other => {
                    let message = format!(
                        "A stack's variable has no {}. To keep it, declare var.{name} yourself and use the fragment layout.",
                        quoted(other)
                    );
                    self.notes.add_leftover(finding(&LEFT_BEHIND, message), &item.at);
                    Ok(())
                }
            };
            if let Err(cause) = read {
                self.notes.skip(&item.name, &item.at, cause);
            }
        }
        if variable.default == Some(Value::Null) {
            variable.default = None;
            self.layout = Some(Layout::Fragment);
            let message = format!(
                "A stack's variable cannot default to null. Use the fragment layout, and keep var.{name} in your own files."
            );
            self.notes.add_leftover(notes::finding(&NEEDS_FRAGMENT, None, &pointer, message), &block.at);
        }
        variable
    }
}

/// `aws` is short for `hashicorp/aws`, and either public registry may stand before it.
fn is_source_of(source: &str, provider: &Provider) -> bool {
    let source = source.to_lowercase();
    let short = source.trim_start_matches("registry.terraform.io/").trim_start_matches("registry.opentofu.org/");
    short == provider.source || provider.source.strip_prefix("hashicorp/") == Some(short)
}
