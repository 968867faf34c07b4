//! What a file declares before its pools: providers, variables and locals.

use std::collections::BTreeMap;

use super::Unrenderable;
use super::body::body;
use super::tree::{Block, Item, Term};
use crate::model::{Catalog, Layout, Provider, Settings, Stack, Usage};

fn providers<'a>(stack: &'a Stack, catalog: &'a Catalog) -> impl Iterator<Item = (&'static Provider, &'a str)> {
    stack.constraints.iter().filter_map(|(name, constraint)| Some((catalog.provider(name)?, constraint.as_str())))
}

fn aliases<'a>(stack: &'a Stack, provider: &Provider) -> impl Iterator<Item = &'a str> + use<'a> {
    stack
        .settings
        .providers
        .get(provider.name)
        .into_iter()
        .flat_map(|settings| settings.aliases.keys().map(String::as_str))
}

pub fn requirements<'a>(stack: &'a Stack, layout: Layout, catalog: &'a Catalog) -> Option<Block<'a>> {
    let requirement = |(provider, default): (&'static Provider, &str)| {
        let chosen = stack.settings.providers.get(provider.name).and_then(|settings| settings.version.as_deref());
        let mut entries = vec![
            ("source", Term::Plain(provider.source.into())),
            ("version", Term::Plain(chosen.unwrap_or(default).into())),
        ];
        let passed_in: Vec<_> =
            aliases(stack, provider).map(|alias| Term::Bare(format!("{}.{alias}", provider.name))).collect();
        if layout == Layout::Module && !passed_in.is_empty() {
            entries.push(("configuration_aliases", Term::List(passed_in)));
        }
        Item::Attribute(provider.name, Term::Object(entries))
    };
    let required = Block::new("required_providers", &[], providers(stack, catalog).map(requirement).collect());
    (!required.body.is_empty()).then(|| Block::new("terraform", &[], vec![Item::Block(required)]))
}

pub fn configurations<'a>(stack: &'a Stack, catalog: &'a Catalog) -> Result<Vec<Block<'a>>, Unrenderable> {
    let mut blocks = Vec::new();
    for (provider, _) in providers(stack, catalog) {
        for alias in std::iter::once(None).chain(aliases(stack, provider).map(Some)) {
            let config = stack.settings.config(provider, alias);
            let mut items: Vec<_> =
                alias.map(|alias| Item::Attribute("alias", Term::Plain(alias.into()))).into_iter().collect();
            if let Some(config) = config {
                items.extend(body(config, Some(catalog.config_schema(provider)))?);
            }
            let lacking =
                provider.required_blocks.iter().filter(|name| config.is_none_or(|config| config.get(name).is_none()));
            items.extend(lacking.map(|name| Item::Block(Block::new(name, &[], Vec::new()))));
            blocks.push(Block::new("provider", &[provider.name], items));
        }
    }
    Ok(blocks)
}

pub fn variables<'a>(used: &BTreeMap<&'a str, Usage>, settings: &Settings) -> Result<Vec<Block<'a>>, Unrenderable> {
    let declaration = |(name, usage): (&&'a str, &Usage)| {
        let refined = settings.variables.get(*name).cloned().unwrap_or_default();
        let ty = match &refined.ty {
            Some(source) => Some(Term::bare(source)?),
            None => usage.ty().map(|ty| Term::Bare(ty.to_string())),
        };
        let is_sensitive = usage.feeds_secret || refined.sensitive == Some(true);
        let attributes = [
            ("type", ty),
            ("description", refined.description.map(|text| Term::Plain(text.into()))),
            ("default", refined.default.map(Term::Plain)),
            ("sensitive", is_sensitive.then(|| Term::Plain(true.into()))),
        ];
        let items = attributes.into_iter().filter_map(|(name, term)| Some(Item::Attribute(name, term?)));
        Ok(Block::new("variable", &[name], items.collect()))
    };
    used.iter().map(declaration).collect()
}

pub fn locals(settings: &Settings) -> Result<Option<Block<'_>>, Unrenderable> {
    let items = settings.locals.iter().map(|(name, value)| Ok(Item::Attribute(name, Term::from_value(value)?)));
    let items = items.collect::<Result<Vec<_>, _>>()?;
    Ok((!items.is_empty()).then(|| Block::new("locals", &[], items)))
}
