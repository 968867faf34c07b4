//! Reads other people's Terraform: `folder` checks configuration, `review` checks a plan or a state, and `import` turns
//! either into a stack. The other modules are the syntax and the bookkeeping that those share.

mod file;
pub mod folder;
mod import;
mod notes;
mod requirements;
pub mod review;
mod snapshot;
mod syntax;

use std::ops::Range;

use serde::Serialize;
use utoipa::ToSchema;

pub use self::file::{is_snapshot, is_terraform};
pub use self::import::rules::{NOT_CARRIED, RULES as IMPORT_RULES};
pub use self::import::{Imported, import};
use crate::base::{Source, Unreadable};
use crate::model::{Finding, Rule};

pub const RULES: [&[&Rule]; 2] = [IMPORT_RULES, folder::RULES];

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
#[derive(Default)]
pub struct Linted {
    pub pool_count: usize,
    /// How many arguments the pools set, and how many of those are known.
    pub argument_count: usize,
    pub known_count: usize,
    pub findings: Vec<ImportFinding>,
    pub findings_truncated: bool,
    pub unchecked: Vec<Unchecked>,
    /// All that were read.
    pub files: Vec<Source>,
}

/// A module, a pool or some of its arguments that could not be checked.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, ToSchema)]
pub struct Unchecked {
    pub address: String,
    pub reason: String,
}

/// Not one of the files could be read. Never quotes the input.
#[derive(Debug, thiserror::Error)]
#[error("{file} cannot be imported. {cause}")]
pub struct NothingRead {
    pub file: String,
    pub cause: Unreadable,
}
