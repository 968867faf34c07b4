//! Picks out of a plan, or a state, what concerns node pools. The rest is skipped without being parsed.

use std::borrow::Cow;
use std::collections::{BTreeMap, HashMap, HashSet};
use std::ops::Range;

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::value::RawValue;
use serde_json::{Value, json};

use crate::base::input::Syntax;
use crate::base::{Json, Source, Unreadable, limits};
use crate::model::{Catalog, Kind};
use crate::terraform::Unchecked;
use crate::terraform::snapshot::{self, Status};

const MOST_POOLS: usize = 20_000;
const NOT_A_PLAN: &str = "It is not what `show -json` prints of a saved plan.";

#[derive(Default)]
pub struct Plan<'a> {
    pub changes: Vec<Entry<'a>>,
    pub drift: Vec<Entry<'a>>,
    /// By address without keys.
    pub configuration: HashMap<String, Configured>,
    /// Each provider's source, with a constraint.
    pub constraints: Vec<(String, String)>,
    /// The kind and name of each pool that is a resource of its own. A cluster's attributes list those too.
    pub standalone: HashSet<(&'static str, String)>,
    pub unchecked: Vec<Unchecked>,
    pub is_state: bool,
}

/// A resource that is a pool, or may hold some.
pub struct Entry<'a> {
    pub kind: &'static Kind,
    pub head: Head<'a>,
    pub change: Cow<'a, str>,
    pub span: Range<usize>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Head<'a> {
    pub address: String,
    pub previous_address: Option<String>,
    mode: String,
    #[serde(rename = "type")]
    pub ty: String,
    pub name: String,
    pub provider_name: String,
    pub deposed: Option<String>,
    pub action_reason: Option<String>,
    #[serde(borrow)]
    change: Option<&'a RawValue>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Configured {
    pub provider_config_key: String,
    /// It lacks `lifecycle` and dynamic blocks.
    pub expressions: Value,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Shown<'a> {
    format_version: Option<String>,
    errored: bool,
    complete: Option<bool>,
    planned_values: Option<IgnoredAny>,
    #[serde(borrow)]
    resource_changes: Option<Vec<&'a RawValue>>,
    #[serde(borrow)]
    resource_drift: Option<Vec<&'a RawValue>>,
    #[serde(borrow)]
    configuration: Option<Configuration<'a>>,
    /// Only in the log that `plan -json` prints.
    #[serde(rename = "@level")]
    log_level: Option<IgnoredAny>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Configuration<'a> {
    provider_config: BTreeMap<String, ProviderConfig>,
    #[serde(borrow)]
    root_module: Module<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct ProviderConfig {
    full_name: String,
    version_constraint: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Module<'a> {
    #[serde(borrow)]
    resources: Vec<&'a RawValue>,
    #[serde(borrow)]
    module_calls: BTreeMap<String, Call<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Call<'a> {
    #[serde(borrow)]
    module: Module<'a>,
}

/// `None` for a state.
pub fn read<'a>(source: &'a Source, catalog: &Catalog) -> Result<Option<Plan<'a>>, Unreadable> {
    if source.syntax.clone()? != Syntax::Json {
        return Err(Unreadable::WrongContent(
            "It is not JSON. Save a plan with `plan -out=FILE`, and give what `show -json FILE` prints.",
        ));
    }
    let mut parser = serde_json::Deserializer::from_str(&source.text);
    // The parser's message for a value of the wrong type quotes it.
    let refuse =
        |error: serde_json::Error| if error.is_data() { Unreadable::WrongContent(NOT_A_PLAN) } else { error.into() };
    let shown = Shown::deserialize(&mut parser).map_err(refuse)?;
    let fault = match shown.format_version.as_deref() {
        _ if shown.log_level.is_some() => {
            "It is the log of `plan -json`. Save a plan with `plan -out=FILE`, and give what `show -json FILE` prints."
        }
        _ if shown.errored => {
            "Terraform failed to make this plan, so it is not whole. Mend what Terraform reported first."
        }
        _ if shown.planned_values.is_none() && shown.resource_changes.is_none() => {
            let is_state = Json::parse(&source.text).is_ok_and(snapshot::is_snapshot);
            return if is_state { Ok(None) } else { Err(Unreadable::WrongContent(NOT_A_PLAN)) };
        }
        Some(version) if !version.starts_with("0.") && !version.starts_with("1.") => {
            "Its format is newer than those that Poolsmith reads, 0.x and 1.x."
        }
        _ => "",
    };
    if !fault.is_empty() {
        return Err(Unreadable::WrongContent(fault));
    }
    parser.end()?;

    let [changes, drift] = [shown.resource_changes, shown.resource_drift]
        .map(|listed| entries(&listed.unwrap_or_default(), &source.text, catalog));
    let mut plan = Plan { changes: changes?, drift: drift?, ..Plan::default() };
    if shown.complete == Some(false) {
        let reason = "The plan is not complete, as with -target. The pools that it leaves out are not checked.".into();
        plan.unchecked.push(Unchecked { address: String::new(), reason });
    }
    if let Some(Configuration { provider_config, root_module }) = shown.configuration {
        plan.constraints
            .extend(provider_config.into_values().map(|config| (config.full_name, config.version_constraint)));
        plan.configure(&root_module, "", catalog);
    }
    plan.note_pools();
    Ok(Some(plan))
}

fn kind_of(head: &Head, catalog: &Catalog) -> Option<&'static Kind> {
    // A data source makes no nodes.
    let kind = catalog.kind(&head.ty).or_else(|| catalog.kind_inside(&head.ty))?;
    (head.mode != "data" && head.mode != "ephemeral" && !kind.is_data_source()).then_some(kind)
}

fn entries<'a>(listed: &[&'a RawValue], text: &'a str, catalog: &Catalog) -> Result<Vec<Entry<'a>>, Unreadable> {
    let mut entries = Vec::new();
    for raw in listed.iter().map(|raw| raw.get()) {
        let head: Head = serde_json::from_str(raw).map_err(|_| Unreadable::WrongContent(NOT_A_PLAN))?;
        let Some(kind) = kind_of(&head, catalog) else { continue };
        let start = raw.as_ptr() as usize - text.as_ptr() as usize;
        let change = head.change.ok_or(Unreadable::WrongContent(NOT_A_PLAN))?.get().into();
        add(&mut entries, Entry { kind, head, change, span: start..start + raw.len() })?;
    }
    Ok(entries)
}

fn add<'a>(entries: &mut Vec<Entry<'a>>, entry: Entry<'a>) -> Result<(), Unreadable> {
    if entries.len() >= MOST_POOLS {
        return Err(Unreadable::WrongContent("It has more than 20000 pools."));
    } else if entry.span.len() > limits::POOL_BYTES {
        return Err(Unreadable::WrongContent("A pool or a cluster in it is larger than 1 MiB."));
    }
    entries.push(entry);
    Ok(())
}

/// A state, as a plan that changes nothing.
pub fn of_state<'a>(source: &'a Source, catalog: &Catalog) -> Result<Plan<'a>, Unreadable> {
    let mut plan = Plan { is_state: true, ..Plan::default() };
    for instance in snapshot::instances(Json::parse(&source.text)?, 0).map_err(Unreadable::WrongContent)? {
        let head = Head {
            address: instance.address(),
            mode: if instance.is_data_source { "data" } else { "managed" }.into(),
            ty: instance.ty.clone(),
            name: instance.name.clone(),
            provider_name: instance.provider.replace("provider[\"", "").replace("\"]", ""),
            ..Head::default()
        };
        let Some(kind) = kind_of(&head, catalog).filter(|_| !matches!(instance.status, Status::Deposed)) else {
            continue;
        };
        let values = instance.attributes.filter(|json| json.span().len() <= limits::POOL_BYTES).and_then(Json::value);
        // The state's own marks say which argument is sensitive, and that is masked whole.
        let marks: Value = instance.sensitive.iter().filter_map(|path| Some((path.split('.').next()?, true))).collect();
        let change = json!({"actions": ["no-op"], "before": values, "after": values, "before_sensitive": marks});
        add(&mut plan.changes, Entry { kind, head, change: change.to_string().into(), span: instance.record.span() })?;
    }
    plan.note_pools();
    Ok(plan)
}

impl Plan<'_> {
    fn configure(&mut self, module: &Module, prefix: &str, catalog: &Catalog) {
        for raw in module.resources.iter().map(|raw| raw.get()).filter(|raw| raw.len() <= limits::POOL_BYTES) {
            let head = serde_json::from_str::<Head>(raw).ok().filter(|head| kind_of(head, catalog).is_some());
            self.configuration.extend(
                head.and_then(|head| Some((format!("{prefix}{}", head.address), serde_json::from_str(raw).ok()?))),
            );
        }
        module
            .module_calls
            .iter()
            .for_each(|(name, call)| self.configure(&call.module, &format!("{prefix}module.{name}."), catalog));
    }

    fn note_pools(&mut self) {
        let sources: HashSet<_> = self.changes.iter().map(|entry| entry.head.provider().0).collect();
        self.constraints.extend(sources.into_iter().map(|source| (source.to_owned(), String::new())));
        let holders: HashSet<_> =
            self.changes.iter().filter(|entry| entry.is_cluster()).map(|entry| entry.kind.name).collect();
        for entry in self.changes.iter().filter(|entry| !entry.is_cluster() && holders.contains(entry.kind.name)) {
            let (Some(identity), Ok(change)) = (&entry.kind.schema().identity, Json::parse(&entry.change)) else {
                continue;
            };
            let names = ["before", "after"].into_iter().filter_map(|side| change.get(side)?.text_at(&identity.name));
            self.standalone.extend(names.map(|name| (entry.kind.name, name)));
        }
    }
}

impl Entry<'_> {
    pub fn is_cluster(&self) -> bool {
        self.head.ty != self.kind.name
    }
}

impl Head<'_> {
    /// Its name, and the alias that a state gives.
    pub fn provider(&self) -> (&str, &str) {
        let name = self.provider_name.rsplit('/').next().unwrap_or_default();
        name.split_once('.').unwrap_or((name, ""))
    }
}
