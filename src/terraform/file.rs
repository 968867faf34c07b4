//! Parses one file, and tells configuration from a state or a plan.

use super::module::TOP_LEVEL;
use super::snapshot::{self, Instance};
use crate::base::hcl::Entry;
use crate::base::input::Syntax;
use crate::base::{Budget, Json, Malformed, Source, Unreadable, hcl};

pub enum Content<'a> {
    Native(Vec<Entry>),
    Json(Json<'a>),
    Snapshot(Vec<Instance<'a>>),
}

pub fn parse<'a>(source: &'a Source, file: usize, budget: &Budget) -> Result<Content<'a>, Unreadable> {
    match source.syntax.clone()? {
        Syntax::Json => json(Json::parse(&source.text)?, file),
        // Terraform is never YAML, so the parser's fault says most.
        Syntax::Hcl | Syntax::Yaml => native(&source.text, budget).map_err(|fault| fault.explained(&source.text)),
    }
}

/// Whether a file is meant as Terraform, and not as pools.
pub fn is_terraform(source: &Source) -> bool {
    const OURS: [&str; 5] = ["kind", "spec", "pools", "pool", "items"];
    const THEIRS: [&str; 4] = ["resource", "data", "terraform_version", "format_version"];
    let is_named_so = [".tf", ".tofu"].iter().any(|end| source.name.trim_end_matches(".json").ends_with(end));
    // The first object decides, be it the whole file or the start of a list.
    match (&source.syntax, source.text.find('{').and_then(|start| Json::at(&source.text, start))) {
        (Ok(Syntax::Json), Some(first)) => {
            let keys: Vec<String> = first.members().map(|(key, _)| key).collect();
            let has = |wanted: &[&str]| keys.iter().any(|key| wanted.contains(&key.as_str()));
            !has(&OURS) && (is_named_so || has(&THEIRS))
        }
        (syntax, _) => is_named_so || matches!(syntax, Ok(Syntax::Hcl)),
    }
}

fn json(root: Json<'_>, file: usize) -> Result<Content<'_>, Unreadable> {
    let keys = || root.members().chain(root.items().flat_map(Json::members)).filter(|(key, _)| key != "//");
    let is_top_level = |key: &str| TOP_LEVEL.iter().any(|(known, _)| known.eq_ignore_ascii_case(key));
    let content = if keys().any(|(key, _)| key == "kind" || key == "spec") {
        Err("It holds a Poolsmith pool, which needs no import.")
    } else if !root.items().all(Json::is_object) {
        Err("It is a JSON list, but not one of Terraform's objects.")
    } else if keys().next().is_none() || keys().any(|(key, _)| is_top_level(&key)) {
        Ok(Content::Json(root))
    } else if snapshot::is_snapshot(root) {
        snapshot::instances(root, file).map(Content::Snapshot)
    } else {
        Err("It is JSON, but not Terraform's configuration, a state, or what `show -json` prints.")
    };
    content.map_err(Unreadable::WrongContent)
}

fn native<'a>(text: &str, budget: &Budget) -> Result<Content<'a>, Unreadable> {
    let body = hcl::parse_file(text, budget).map_err(|malformed| match malformed {
        Malformed::Syntax { cause, line, column } => Unreadable::Syntax { language: "HCL", cause, line, column },
        _ => Unreadable::WrongContent("Split it: it has more values, or larger objects, than can be read at once."),
    })?;
    if !body.is_empty() && body.iter().all(|entry| matches!(entry.content, hcl::Content::Attribute(_))) {
        return Err(Unreadable::WrongContent("It holds only values, as a .tfvars file does, and no block."));
    }
    Ok(Content::Native(body))
}
