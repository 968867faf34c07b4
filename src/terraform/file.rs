//! Parses one file, and tells configuration from a state or a plan.

use super::NothingRead;
use super::snapshot::{self, Instance};
use crate::base::hcl::Entry;
use crate::base::input::Syntax;
use crate::base::{Budget, Json, Malformed, Source, Unreadable, hcl};

/// Each block that a file may hold, with its number of labels.
pub const TOP_LEVEL: &[(&str, usize)] = &[
    ("resource", 2),
    ("data", 2),
    ("ephemeral", 2),
    ("action", 2),
    ("module", 1),
    ("variable", 1),
    ("output", 1),
    ("provider", 1),
    ("check", 1),
    ("locals", 0),
    ("terraform", 0),
    ("import", 0),
    ("moved", 0),
    ("removed", 0),
];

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
    let body = entries(text, budget)?;
    if !body.is_empty() && body.iter().all(|entry| matches!(entry.content, hcl::Content::Attribute(_))) {
        return Err(Unreadable::WrongContent("It holds only values, as a .tfvars file does, and no block."));
    }
    Ok(Content::Native(body))
}

/// Terraform merges such a file into the others.
pub fn is_override(file_name: &str) -> bool {
    let stem = file_name.trim_end_matches(".json").trim_end_matches(".tf").trim_end_matches(".tofu");
    stem.rsplit(['/', '\\', '_']).next() == Some("override")
}

/// Fails if not one of a module's files could be read.
pub fn require_any<T>(files: &[Source], parsed: &[Result<T, Unreadable>]) -> Result<(), NothingRead> {
    if parsed.iter().any(Result::is_ok) {
        return Ok(());
    }
    let faults =
        files.iter().zip(parsed).filter_map(|(file, parsed)| Some((file.name.clone(), parsed.as_ref().err()?.clone())));
    let first = faults.min_by_key(|(_, cause)| matches!(cause, Unreadable::Empty));
    let (file, cause) = first.unwrap_or(("The folder".into(), Unreadable::Empty));
    Err(NothingRead { file, cause })
}

/// Whether a file is a state, or what `show -json` prints.
pub fn is_snapshot(source: &Source) -> bool {
    source.syntax.as_ref().is_ok_and(|syntax| *syntax == Syntax::Json)
        && Json::at(&source.text, 0).is_some_and(|root| {
            let mut keys = root.members().map(|(key, _)| key);
            keys.find_map(|key| {
                snapshot::MARKS.contains(&&*key).then_some(true).or(is_top_level(&key).then_some(false))
            }) == Some(true)
        })
}

fn is_top_level(key: &str) -> bool {
    TOP_LEVEL.iter().any(|(known, _)| known.eq_ignore_ascii_case(key))
}

/// A file of variables' values, in either syntax.
pub fn parse_values<'a>(source: &'a Source, budget: &Budget) -> Result<Content<'a>, Unreadable> {
    match source.syntax.clone()? {
        Syntax::Json => Json::parse(&source.text).map(Content::Json),
        Syntax::Hcl | Syntax::Yaml => entries(&source.text, budget).map(Content::Native),
    }
    .map_err(|fault| fault.explained(&source.text))
}

fn entries(text: &str, budget: &Budget) -> Result<Vec<Entry>, Unreadable> {
    hcl::parse_file(text, budget).map_err(|malformed| match malformed {
        Malformed::Syntax { cause, line, column } => Unreadable::Syntax { language: "HCL", cause, line, column },
        _ => Unreadable::WrongContent("Split it: it has more values, or larger objects, than can be read at once."),
    })
}
