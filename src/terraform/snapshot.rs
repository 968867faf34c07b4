//! Lists the resource instances in a state file, or in what `show -json` prints of a state or a plan.

use crate::base::hcl::text;
use crate::base::{Json, limits};

#[derive(Clone)]
pub struct Instance<'a> {
    pub file: usize,
    /// Such as `module.eks`. Empty in the root module.
    pub module: String,
    pub is_data_source: bool,
    pub ty: String,
    pub name: String,
    /// Under `count` or `for_each`.
    pub key: Option<Json<'a>>,
    /// Such as `provider["registry.terraform.io/hashicorp/aws"].west`, or only what is between the quotes.
    pub provider: String,
    /// It comes from `show -json`.
    pub is_shown: bool,
    pub record: Json<'a>,
    pub attributes: Option<Json<'a>>,
    /// The dotted paths of the values that Terraform hides.
    pub sensitive: Vec<String>,
    pub status: Status<'a>,
}

#[derive(Clone, Copy)]
pub enum Status<'a> {
    Running,
    Tainted,
    /// Replaced, and waiting to be destroyed.
    Deposed,
    /// To be created. With the plan's marks of what it does not know yet.
    Planned(Option<Json<'a>>),
    /// Running, and the plan has something in store for it.
    Changing,
}

impl Instance<'_> {
    pub fn resource(&self) -> String {
        let module = if self.module.is_empty() { String::new() } else { format!("{}.", self.module) };
        format!("{module}{}{}.{}", if self.is_data_source { "data." } else { "" }, self.ty, self.name)
    }

    pub fn address(&self) -> String {
        let key = self.key.map(|key| key.text().map_or_else(|| key.source().into(), |text| text::literal(&text)));
        self.resource() + &key.map(|key| format!("[{key}]")).unwrap_or_default()
    }
}

/// No real address comes near this, and each instance has a copy.
const LONGEST_NAME: usize = 1000;
/// With more than this, the file is not read.
const MOST_INSTANCES: usize = 200_000;

/// Keys that no configuration has.
pub const MARKS: [&str; 5] = ["format_version", "terraform_version", "lineage", "encrypted_data", "resources"];

pub fn is_snapshot(root: Json) -> bool {
    root.members().any(|(key, _)| MARKS.contains(&key.as_str()))
}

pub fn instances(root: Json<'_>, file: usize) -> Result<Vec<Instance<'_>>, &'static str> {
    let mut listing = Listing { file, instances: Vec::new() };
    if root.get("encrypted_data").is_some() {
        return Err("It is an encrypted state. Import what `tofu show -json` prints.");
    } else if root.get("format_version").is_some() {
        listing.shown(root)?;
    } else if root.get("version").is_some_and(|version| version.source() == "4") {
        list(root, "resources").try_for_each(|resource| listing.stored(resource))?;
    } else {
        return Err("It is not a state of version 4, which Terraform has written since 0.12.");
    }
    Ok(listing.instances)
}

fn list<'a>(json: Json<'a>, key: &str) -> impl Iterator<Item = Json<'a>> + use<'a> {
    json.get(key).into_iter().flat_map(Json::items)
}

struct Listing<'a> {
    file: usize,
    instances: Vec<Instance<'a>>,
}

impl<'a> Listing<'a> {
    fn begin(&self, resource: Json<'a>, module: String, provider_key: &str) -> Result<Instance<'a>, &'static str> {
        let text = |key| resource.text_at(key).unwrap_or_default();
        let (ty, name, provider) = (text("type"), text("name"), text(provider_key));
        if ty.is_empty()
            || name.is_empty()
            || [&module, &ty, &name, &provider].iter().any(|text| text.len() > LONGEST_NAME)
        {
            return Err("A resource in it has no usable type, name or address.");
        }
        Ok(Instance {
            file: self.file,
            module,
            is_data_source: text("mode") == "data",
            ty,
            name,
            key: resource.get("index"),
            provider,
            is_shown: provider_key == "provider_name",
            record: resource,
            attributes: None,
            sensitive: Vec::new(),
            status: Status::Running,
        })
    }

    fn push(&mut self, instance: Instance<'a>) -> Result<(), &'static str> {
        if self.instances.len() >= MOST_INSTANCES {
            return Err("It has more than 200000 resources.");
        }
        self.instances.push(instance);
        Ok(())
    }

    fn stored(&mut self, resource: Json<'a>) -> Result<(), &'static str> {
        let shared = self.begin(resource, resource.text_at("module").unwrap_or_default(), "provider")?;
        list(resource, "instances").try_for_each(|record| {
            let names = |path: Json| {
                let steps = path.items().filter(|step| step.text_at("type").as_deref() == Some("get_attr"));
                steps.filter_map(|step| step.text_at("value")).collect::<Vec<_>>().join(".")
            };
            let is_tainted = record.text_at("status").as_deref() == Some("tainted");
            self.push(Instance {
                key: record.get("index_key"),
                provider: record.text_at("provider").unwrap_or_else(|| shared.provider.clone()),
                record,
                attributes: record.get("attributes"),
                sensitive: list(record, "sensitive_attributes").map(names).collect(),
                status: status(record.get("deposed").is_some(), is_tainted),
                ..shared.clone()
            })
        })
    }

    /// Of a plan, what is running counts, and what it would create.
    fn shown(&mut self, root: Json<'a>) -> Result<(), &'static str> {
        let values = root.get("prior_state").unwrap_or(root).get("values");
        values.and_then(|values| values.get("root_module")).map_or(Ok(()), |module| self.module(module, 0))?;
        let mut changing = std::collections::HashSet::new();
        for resource in list(root, "resource_changes") {
            let Some(change) = resource.get("change") else { continue };
            let instance =
                self.begin(resource, resource.text_at("module_address").unwrap_or_default(), "provider_name")?;
            let is_idle = list(change, "actions").all(|action| action.source() == "\"no-op\"");
            if change.get("before").is_none() && !is_idle {
                let (attributes, sensitive) = (change.get("after"), marked_paths(change.get("after_sensitive")));
                let status = Status::Planned(change.get("after_unknown"));
                self.push(Instance { attributes, sensitive, status, ..instance })?;
            } else if !is_idle || resource.get("previous_address").is_some() {
                changing.insert(instance.address());
            }
        }
        for instance in self.instances.iter_mut().filter(|instance| matches!(instance.status, Status::Running)) {
            if changing.contains(&instance.address()) {
                instance.status = Status::Changing;
            }
        }
        Ok(())
    }

    fn module(&mut self, module: Json<'a>, depth: usize) -> Result<(), &'static str> {
        if depth > limits::NESTING {
            return Err("Its modules are nested too deeply.");
        }
        let address = module.text_at("address").unwrap_or_default();
        for resource in list(module, "resources") {
            let is_tainted = resource.get("tainted").is_some_and(|flag| flag.source() == "true");
            self.push(Instance {
                attributes: resource.get("values"),
                sensitive: marked_paths(resource.get("sensitive_values")),
                status: status(resource.get("deposed_key").is_some(), is_tainted),
                ..self.begin(resource, address.clone(), "provider_name")?
            })?;
        }
        list(module, "child_modules").try_for_each(|child| self.module(child, depth + 1))
    }
}

fn status(is_deposed: bool, is_tainted: bool) -> Status<'static> {
    match (is_deposed, is_tainted) {
        (true, _) => Status::Deposed,
        (_, true) => Status::Tainted,
        _ => Status::Running,
    }
}

/// The dotted paths, without indexes, of each `true` in a value's marks.
pub fn marked_paths(marks: Option<Json>) -> Vec<String> {
    fn gather(marks: Json, path: &str, depth: usize, found: &mut Vec<String>) {
        if marks.source() == "true" {
            if found.last().is_none_or(|last| last != path) {
                found.push(path.into());
            }
        } else if depth < limits::NESTING {
            marks.items().for_each(|item| gather(item, path, depth + 1, found));
            for (key, inner) in marks.members() {
                // A path that long is beneath a map, all of which is marked.
                let longer = if path.len() + key.len() > 200 { path.into() } else { format!("{path}.{key}") };
                gather(inner, longer.trim_start_matches('.'), depth + 1, found);
            }
        }
    }
    let mut found = Vec::new();
    marks.into_iter().for_each(|marks| gather(marks, "", 0, &mut found));
    found
}

/// For dotted paths.
pub fn is_within(path: &str, ancestor: &str) -> bool {
    path.strip_prefix(ancestor).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
}
