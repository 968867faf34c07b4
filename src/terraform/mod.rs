//! Reads other people's Terraform, to check it or to import it. `docs/import.md` says what is kept and reported.
//!
//! Configuration goes through `module` and `configuration`, and a state or a plan through `snapshot` and `state`. Both
//! give drafts, which are checked like any other pools.

mod attributes;
mod body;
mod configuration;
mod draft;
mod file;
mod locals;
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

use self::file::Content;
pub use self::file::is_terraform;
use self::module::Module;
use self::notes::{Location, Notes, Purpose};
use self::rules::NO_POOLS;
pub use self::rules::{NOT_CARRIED, RULES};
use self::syntax::{Block, Body, Origin};
use crate::base::{Budget, Source, Unreadable, hcl};
use crate::model::{Catalog, Finding, Layout, Pool, ProviderSettings, Settings, Variable};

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
    /// What is wrong with the first place that is nested past the limit.
    #[serde(skip)]
    pub too_deep: Option<String>,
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
}

/// What a check of Terraform found.
pub struct Linted {
    pub pool_count: usize,
    pub findings: Vec<ImportFinding>,
    pub findings_truncated: bool,
}

/// Not one of the files could be read. Never quotes the input.
#[derive(Debug, thiserror::Error)]
#[error("{file} cannot be imported. {cause}")]
pub struct NothingRead {
    pub file: String,
    pub cause: Unreadable,
}

/// Checks the pools of one module, or of a state or a plan.
pub fn lint(files: &[Source], catalog: &'static Catalog) -> Result<Linted, NothingRead> {
    let mut notes = Notes::new(Purpose::Lint, catalog);
    let pool_count = read(files, &mut notes)?.pools.len();
    Ok(Linted { pool_count, findings_truncated: notes.is_truncated, findings: notes.into_findings(files) })
}

/// The same files as a stack, and what a stack has no place for.
pub fn import(files: &[Source], catalog: &'static Catalog) -> Result<Imported, NothingRead> {
    let mut notes = Notes::new(Purpose::Import, catalog);
    let Contents { pools, settings: Settings { variables, providers, .. }, layout } = read(files, &mut notes)?;
    for (finding, at) in std::mem::take(&mut notes.leftovers) {
        notes.push(finding, &at);
    }
    let too_deep = notes
        .too_deep
        .take()
        .map(|(at, message)| format!("Line {}: {message}", files[at.file].text[..at.span.start].split('\n').count()));
    let (findings_truncated, findings) = (notes.is_truncated, notes.into_findings(files));
    Ok(Imported { pools, variables, providers, layout, findings, findings_truncated, too_deep })
}

/// What the files hold, in a stack's terms.
struct Contents {
    pools: Vec<Pool>,
    settings: Settings,
    /// The layout that the pools need, if any.
    layout: Option<Layout>,
}

fn read(files: &[Source], notes: &mut Notes) -> Result<Contents, NothingRead> {
    let budget = Budget::default();
    let parsed: Vec<_> =
        files.iter().enumerate().map(|(position, file)| file::parse(file, position, &budget)).collect();
    if parsed.iter().all(Result::is_err) {
        let faults = files.iter().zip(parsed).filter_map(|(file, parsed)| Some((file.name.clone(), parsed.err()?)));
        let first = faults.min_by_key(|(_, cause)| matches!(cause, Unreadable::Empty));
        let (file, cause) = first.unwrap_or(("The folder".into(), Unreadable::Empty));
        return Err(NothingRead { file, cause });
    }
    let contents = hcl::with_deep_stack(|| read_parsed(files, &parsed, &budget, notes));
    if contents.pools.is_empty() {
        let message = "No node pool was found. If a module makes the pools, use its folder or the state.";
        notes.add(&NO_POOLS, &Location::default(), message);
    }
    Ok(contents)
}

fn read_parsed(
    files: &[Source],
    parsed: &[Result<Content, Unreadable>],
    parsing: &Budget,
    notes: &mut Notes,
) -> Contents {
    let (mut module, mut instances) = (Module::default(), Vec::new());
    let has_configuration = parsed.iter().any(|content| matches!(content, Ok(Content::Native(_) | Content::Json(_))));
    for (file, (content, Source { name, text, .. })) in parsed.iter().zip(files).enumerate() {
        let whole = Location { file, span: 0..text.len() };
        let body = match content {
            Err(Unreadable::Empty) => continue,
            Ok(Content::Native(body)) => Body::Native(body),
            Ok(Content::Json(json)) => Body::Json(*json),
            Ok(Content::Snapshot(found)) => {
                // State is full of secrets, and often one line.
                notes.hide(&whole);
                instances.extend_from_slice(found);
                if has_configuration {
                    let message = "A state is not read together with configuration. Import it by itself.";
                    notes.leave_behind(&Location { file, span: 0..0 }, message);
                }
                continue;
            }
            Err(cause) => {
                let before = |line: usize| text.split_inclusive('\n').take(line.saturating_sub(1)).map(str::len).sum();
                let span = cause.line().map(before).map_or(0..0, |start: usize| start..start + 1);
                notes.hide(&whole);
                notes.add(&NOT_CARRIED, &Location { file, span }, format!("The file cannot be read. {cause}"));
                continue;
            }
        };
        let is_override = files.len() > 1 && module::is_override(name);
        module.add_file(&Block::file(Origin { file, parsing }, body), is_override, notes);
    }
    if has_configuration { configuration::read(&module, notes) } else { state::read(&instances, notes) }
}
