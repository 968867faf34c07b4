//! Tells what a file is by its content, and parses it.

use std::borrow::Cow;

use hcl_edit::structure;

use super::budget::{Budget, Mode, cost_of_keys, cost_of_tree};
use super::json::Json;
use super::module::TOP_LEVEL;
use super::snapshot::{self, Instance};
use super::syntax::TOO_INTRICATE;
use crate::base::expr::text::shield_markers;
use crate::base::{Unreadable, input};

pub enum Content<'a> {
    Empty,
    /// With the text that the parser was given.
    Native(structure::Body, String),
    Json(Json<'a>),
    Snapshot(Vec<Instance<'a>>),
}

/// Why a file cannot be read. Never quotes it.
#[derive(Clone)]
pub struct Refusal {
    pub cause: String,
    pub line: Option<usize>,
}

impl From<Unreadable> for Refusal {
    fn from(unreadable: Unreadable) -> Self {
        let line = if let Unreadable::Syntax { line, .. } = unreadable { Some(line) } else { None };
        Self { cause: unreadable.to_string(), line }
    }
}

fn refusal(cause: impl Into<String>) -> Refusal {
    Refusal { cause: cause.into(), line: None }
}

pub fn decode(bytes: &[u8]) -> Result<Cow<'_, str>, Refusal> {
    if bytes.starts_with(b"PK\x03\x04") {
        return Err(refusal("It is an archive, as a saved plan is. Import what `terraform show -json` prints of it."));
    }
    Ok(input::decode(bytes)?)
}

pub fn parse<'a>(text: &'a str, file: usize, parsing: &Budget) -> Result<Content<'a>, Refusal> {
    match text.trim_start().chars().next() {
        None => Ok(Content::Empty),
        Some('{' | '[') => json(Json::parse(text)?, file),
        Some(_) => native(text, parsing),
    }
}

fn is_top_level(name: &str) -> bool {
    TOP_LEVEL.iter().any(|(known, _)| known.eq_ignore_ascii_case(name))
}

fn json(root: Json<'_>, file: usize) -> Result<Content<'_>, Refusal> {
    let keys = || root.members().chain(root.items().flat_map(Json::members)).filter(|(key, _)| key != "//");
    let is_pool = |key: &str| key == "kind" || key == "spec";
    if keys().any(|(key, _)| is_pool(&key)) {
        Err(refusal("It holds a Poolsmith pool, which needs no import."))
    } else if !root.items().all(Json::is_object) {
        Err(refusal("It is a JSON list, but not one of Terraform's objects."))
    } else if keys().next().is_none() || keys().any(|(key, _)| is_top_level(&key)) {
        Ok(Content::Json(root))
    } else if snapshot::is_snapshot(root) {
        snapshot::instances(root, file).map(Content::Snapshot).map_err(refusal)
    } else {
        Err(refusal("It is JSON, but not Terraform's configuration, a state, or what `show -json` prints."))
    }
}

fn native<'a>(text: &str, parsing: &Budget) -> Result<Content<'a>, Refusal> {
    let shielded = shield_markers(text);
    let cost = cost_of_tree(&shielded).saturating_add(cost_of_keys(&shielded, Mode::Code(0)));
    parsing.spend(cost).ok_or_else(|| refusal(format!("Split it: {TOO_INTRICATE}.")))?;
    let body = hcl_edit::parser::parse_body(&shielded).map_err(|error| {
        let (line, column) = (error.location().line(), error.location().column());
        Unreadable::Syntax { language: "HCL", cause: error.message().replace('\n', "; "), line, column }.explained(text)
    })?;
    if !body.is_empty() && body.blocks().next().is_none() {
        return Err(refusal("It holds only values, as a .tfvars file does, and no block."));
    }
    Ok(Content::Native(body, shielded))
}
