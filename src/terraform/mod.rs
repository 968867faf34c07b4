//! Reads existing Terraform into pools. `docs/import.md` says what is kept, resolved and reported.
//!
//! `file` tells the formats apart. Configuration goes through `module` and `configuration`, and a state or a plan
//! through `snapshot` and `state`. Both give drafts, which are checked like any other pools.

mod attributes;
mod body;
mod budget;
mod configuration;
mod draft;
mod evaluate;
mod file;
mod heredoc;
mod json;
mod known;
pub mod locate;
mod module;
mod notes;
mod resolve;
mod resource;
mod rules;
mod secrets;
mod settings;
mod snapshot;
mod state;
mod syntax;

use std::collections::BTreeMap;
use std::ops::Range;

use serde::Serialize;
use utoipa::ToSchema;

use self::budget::Budget;
use self::file::{Content, Refusal};
use self::module::Module;
use self::notes::{Location, Notes};
use self::rules::NO_POOLS;
pub use self::rules::{LEFT_BEHIND, NEEDS_FRAGMENT, NOT_CARRIED, RULES};
use self::syntax::{Block, Body, Origin};
use crate::base::expr::with_deep_stack;
use crate::base::{Malformed, Unreadable};
use crate::engine::check::TOO_DEEP;
use crate::model::{Finding, Layout, Pool, ProviderSettings, Variable};

/// One file. Several make a module's folder.
#[derive(Clone, Copy, Debug)]
pub struct Source<'a> {
    pub name: &'a str,
    pub bytes: &'a [u8],
}

#[derive(Clone, Debug, Default, Serialize, ToSchema)]
pub struct Imported {
    /// In the order of the files, whatever their findings.
    pub pools: Vec<Pool>,
    /// For the stack's settings: the variables that the pools and providers use.
    pub variables: BTreeMap<String, Variable>,
    /// For the stack's settings: versions, plain settings and aliases.
    pub providers: BTreeMap<String, ProviderSettings>,
    /// The layout that the pools need. Null if any will do.
    pub layout: Option<Layout>,
    pub findings: Vec<ImportFinding>,
    pub findings_truncated: bool,
}

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct ImportFinding {
    #[serde(flatten)]
    pub finding: Finding,
    pub file: String,
    /// From 1.
    pub line: Option<usize>,
    /// Bytes in the decoded text. `None` where showing those lines could show a secret.
    #[serde(skip)]
    pub span: Option<Range<usize>>,
    /// The file could not be read at all.
    #[serde(skip)]
    pub is_unreadable: bool,
}

impl ImportFinding {
    pub fn is_too_deep(&self) -> bool {
        let Finding { rule, message, .. } = &self.finding;
        rule == TOO_DEEP.id || (rule == NOT_CARRIED.id && message.ends_with(&format!("{}.", Malformed::TooDeep)))
    }
}

/// Nothing could be read at all. Never quotes the input.
#[derive(Debug, thiserror::Error)]
#[error("{file} cannot be imported. {cause}")]
pub struct Unimportable {
    pub file: String,
    pub line: Option<usize>,
    pub cause: String,
}

pub fn import(sources: &[Source<'_>]) -> Result<Imported, Unimportable> {
    with_deep_stack(|| {
        let parsing = Budget::new();
        let texts: Vec<_> = sources.iter().map(|source| file::decode(source.bytes)).collect();
        let contents: Vec<_> = (texts.iter().enumerate())
            .map(|(position, text)| file::parse(text.as_ref().map_err(Refusal::clone)?, position, &parsing))
            .collect();
        if contents.iter().all(|content| matches!(content, Err(_) | Ok(Content::Empty))) {
            let position = contents.iter().position(Result::is_err).unwrap_or_default();
            let refusal = contents.into_iter().find_map(Result::err).unwrap_or_else(|| Unreadable::Empty.into());
            let file = sources.get(position).map_or("The folder", |source| source.name).into();
            return Err(Unimportable { file, line: refusal.line, cause: refusal.cause });
        }
        let files: Vec<_> = sources
            .iter()
            .zip(&texts)
            .map(|(source, text)| (source.name, text.as_deref().unwrap_or_default()))
            .collect();
        Ok(read(&files, contents, &parsing))
    })
}

fn read(files: &[(&str, &str)], contents: Vec<Result<Content<'_>, Refusal>>, parsing: &Budget) -> Imported {
    let (mut notes, mut module, mut instances) = (Notes::default(), Module::default(), Vec::new());
    let has_configuration =
        contents.iter().any(|content| matches!(content, Ok(Content::Native(..) | Content::Json(_))));
    for (file, (content, &(name, text))) in contents.iter().zip(files).enumerate() {
        let whole = Location { file, span: 0..text.len() };
        let (text, body) = match content {
            Ok(Content::Empty) => continue,
            Ok(Content::Native(body, shielded)) => (shielded.as_str(), Body::Native(body)),
            Ok(Content::Json(json)) => (text, Body::Json(*json)),
            Ok(Content::Snapshot(found)) => {
                // State is full of secrets, and often one line.
                notes.hide(&whole);
                instances.extend_from_slice(found);
                if has_configuration {
                    let message = "A state is not read together with configuration. Import it by itself.";
                    notes.add(&LEFT_BEHIND, &Location { file, span: 0..0 }, message);
                }
                continue;
            }
            Err(Refusal { cause, line }) => {
                let before = |line: usize| text.split_inclusive('\n').take(line.saturating_sub(1)).map(str::len).sum();
                let span = line.map(before).map_or(0..0, |start: usize| start..start + 1);
                notes.hide(&whole);
                notes.unreadable.insert(file);
                notes.add(&NOT_CARRIED, &Location { file, span }, format!("The file is not imported. {cause}"));
                continue;
            }
        };
        let is_override = files.len() > 1 && module::is_override(name);
        module.add_file(&Block::file(Origin { file, text, parsing }, body), is_override, &mut notes);
    }
    let imported = if has_configuration {
        configuration::import(&module, &mut notes)
    } else {
        state::import(&instances, &mut notes)
    };
    if imported.pools.is_empty() {
        let message = "No node pool was found. If a module makes the pools, import its folder or the state.";
        notes.add(&NO_POOLS, &Location::default(), message);
    }
    Imported { findings_truncated: notes.is_truncated, findings: notes.into_findings(files), ..imported }
}
