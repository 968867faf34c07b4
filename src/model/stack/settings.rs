use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use utoipa::ToSchema;

use crate::base::Pointer;
use crate::catalog::clouds::{PROVIDERS, Provider};
use crate::engine::capacity::Guardrails;
use crate::model::{Argument, Effect, Element, Limits, Nesting, Type, Use, find_uses, load_arguments};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(default)]
pub struct Settings {
    pub description: String,
    pub layout: Layout,
    /// Render an output for each pool. On by default, except in a fragment.
    pub outputs: Option<bool>,
    /// Refuse a destructive write without `allow_destroy`. On by default from the first `applied`.
    pub protected: Option<bool>,
    pub providers: BTreeMap<String, ProviderSettings>,
    pub variables: BTreeMap<String, Variable>,
    pub guardrails: Guardrails,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, ToSchema, clap::ValueEnum)]
#[serde(rename_all = "snake_case")]
pub enum Layout {
    /// For a folder of its own.
    #[default]
    Root,
    /// For a child module: no provider blocks.
    Module,
    /// For a root module that declares its own providers and variables.
    Fragment,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(default)]
pub struct ProviderSettings {
    /// A version constraint, such as `~> 6.46`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub version: Option<String>,
    /// Plain settings: no credentials and no endpoints.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub config: Option<Value>,
    /// The settings of each alias.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub aliases: BTreeMap<String, Value>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(default)]
pub struct Variable {
    #[serde(rename = "type", skip_serializing_if = "Option::is_none")]
    pub ty: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub default: Option<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub description: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sensitive: Option<bool>,
}

/// The description of a stack's settings.
pub static SETTINGS: LazyLock<Argument> = LazyLock::new(|| {
    let mut settings: Argument = serde_saphyr::from_str(include_str!("settings.yaml")).expect("compiled in and tested");
    settings.name = "a stack's settings".into();
    let providers = PROVIDERS.iter().map(|provider| (provider.name.to_owned(), describe(provider)));
    settings.arguments["providers"].arguments = providers.collect();
    load_arguments(&mut settings, None).expect("there are no shapes to disagree with");
    settings
});

fn describe(provider: &Provider) -> Argument {
    let config = |nesting, help: &str| Argument {
        ty: Type { nesting, element: Element::Block },
        help: help.into(),
        edit: Some(Effect::None),
        arguments: serde_saphyr::from_str(provider.settings).expect("compiled in and tested"),
        ..Argument::default()
    };
    let version = Argument {
        ty: Type::one(Element::String),
        help: "Which versions of the provider to accept.".into(),
        literal: true,
        default: Some(provider.constraint.into()),
        checks: vec![Limits { rule: crate::model::rule::find("version-constraint"), ..Limits::default() }],
        ..Argument::default()
    };
    let arguments = [
        ("version", version),
        ("config", config(Nesting::One, "Plain settings: no credentials and no endpoints.")),
        ("aliases", config(Nesting::Map, "Further configurations, for pools that choose one by name.")),
    ];
    let arguments = arguments.into_iter().map(|(name, argument)| (name.to_owned(), argument)).collect();
    let (label, help) = (Some(provider.name.into()), format!("The provider {}.", provider.source));
    Argument { label, help, arguments, ..Argument::default() }
}

impl Settings {
    pub fn is_protected(&self, has_been_applied: bool) -> bool {
        self.protected.unwrap_or(has_been_applied)
    }

    /// The description of what a provider's block may hold.
    pub fn describe_config(provider: &Provider) -> &'static Argument {
        &SETTINGS.arguments["providers"].arguments[provider.name].arguments["config"]
    }

    pub fn config(&self, provider: &Provider, alias: Option<&str>) -> Option<&Value> {
        let settings = self.providers.get(provider.name)?;
        alias.map_or(settings.config.as_ref(), |alias| settings.aliases.get(alias))
    }

    /// The expressions in the provider settings.
    pub fn uses(&self) -> Vec<Use> {
        if self.providers.is_empty() {
            return Vec::new();
        }
        let providers = serde_json::to_value(&self.providers).unwrap_or_default();
        find_uses(&providers, SETTINGS.find("providers"), &Pointer::new("/providers"))
    }
}
