use std::collections::{BTreeSet, HashMap};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::ensure;
use clap::Args;

use super::files::{File, Sort, module_folder};
use super::findings::{Findings, Source};
use super::output;
use crate::terraform;
use crate::terraform::{ImportFinding, Imported};

#[derive(Args)]
#[command(after_help = "Prints {pools, variables, providers, layout, findings}, which validate, render and push read.

Examples:
  poolsmith import infra/eks/ -o pools.json
  terraform show -json | poolsmith import | poolsmith push --stack prod")]
pub struct Import {
    /// A module's folder, its files, a state, or what `show -json` prints. - or none reads standard input
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Write to this file instead of standard output
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
}

impl Import {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let folders: BTreeSet<_> = self.paths.iter().filter_map(|path| module_folder(path)).collect();
        ensure!(folders.len() <= 1, "each folder is a module of its own, so import them one at a time");
        let (imported, findings) = read(&Sort::Terraform.read(&self.paths)?, Some);
        findings.print_aside();
        if let Some(imported) = imported {
            output::save(self.output.as_deref(), output::json(&imported)?.as_bytes())?;
        }
        Ok(findings.exit_code().into())
    }
}

/// Imports the files as one module, and places the findings that `show` lets through.
pub fn read(files: &[File], show: fn(ImportFinding) -> Option<ImportFinding>) -> (Option<Imported>, Findings) {
    let mut findings = Findings::default();
    let module: Vec<_> = files.iter().map(|file| terraform::Source { name: &file.name, bytes: &file.bytes }).collect();
    let imported = terraform::import(&module);
    match &imported {
        Ok(imported) => {
            let sources: HashMap<&str, Source<'_>> =
                files.iter().map(|file| (&*file.name, Source::new(file))).collect();
            let shown = imported.findings.iter().cloned().filter_map(show);
            findings.list.extend(shown.map(|found| sources[found.file.as_str()].imported(found)));
            findings.is_truncated = imported.findings_truncated;
        }
        Err(refusal) => findings.add_unreadable(&refusal.file, refusal.line, &refusal.cause),
    }
    (imported.ok(), findings)
}
