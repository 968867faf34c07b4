use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::ensure;
use clap::Args;
use indexmap::IndexMap;

use super::files::{self, FileType, read_file};
use super::findings::{Findings, Format};
use super::output;
use super::pools::Pools;
use crate::base::{Unreadable, counted};
use crate::engine::Naming;
use crate::terraform::is_terraform;
use crate::{CATALOG, terraform};

#[derive(Args)]
#[command(after_help = "Examples:
  poolsmith validate pools.yaml
  poolsmith validate --format github infra/eks/")]
pub struct Validate {
    /// Pools in JSON or YAML, Terraform files, or folders of either. - or none reads standard input
    #[arg(value_name = "FILE")]
    paths: Vec<PathBuf>,
    /// How to print the findings
    #[arg(long, value_enum, ignore_case = true, default_value = "text")]
    format: Format,
    /// Check all the files as one stack, as render and push do, and not each argument by itself
    #[arg(long)]
    together: bool,
    /// A stack's settings to check the pools with. Implies --together
    #[arg(long, value_name = "FILE")]
    settings: Option<PathBuf>,
}

impl Validate {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let paths = files::or_standard_input(&self.paths)?;
        let (mut findings, mut count) = (Findings::default(), 0);
        for group in if self.together || self.settings.is_some() { vec![paths] } else { by_module(paths) } {
            count += self.check(&group, &mut findings)?;
        }
        findings.print(self.format)?;
        if matches!(self.format, Format::Text | Format::Github) {
            let (errors, warnings) = (findings.errors(), findings.list.len() - findings.errors());
            let [pools, errors, warnings] =
                [(count, "pool"), (errors, "error"), (warnings, "warning")].map(|(count, noun)| counted(count, noun));
            output::print(format!("Checked {pools}: {errors}, {warnings}.\n"))?;
        }
        Ok(findings.exit_code().into())
    }

    /// Gives the number of pools.
    fn check(&self, paths: &[PathBuf], findings: &mut Findings) -> anyhow::Result<usize> {
        let mut files = Vec::new();
        for path in paths {
            files.extend(file_type_of(path)?.read(std::slice::from_ref(path))?);
        }
        let (module, pools): (Vec<_>, Vec<_>) = files.into_iter().partition(is_terraform);
        ensure!(module.is_empty() || self.settings.is_none(), "--settings is for pools. Import the Terraform first.");
        let mut pools = Pools::read(pools, self.settings.as_deref().map(read_file).transpose()?)?;
        findings.append(pools.check(Naming::Optional, None).1);
        if module.iter().all(|file| matches!(file.syntax, Err(Unreadable::Empty))) {
            return Ok(pools.count());
        }
        match terraform::lint(&module, &CATALOG) {
            Ok(linted) => {
                findings.add_placed(&module, linted.findings, linted.findings_truncated);
                return Ok(pools.count() + linted.pool_count);
            }
            Err(nothing) => findings.add_unreadable(&nothing.file, &nothing.cause),
        }
        Ok(pools.count())
    }
}

/// Each argument by itself, but the Terraform files of one folder together.
fn by_module(paths: Vec<PathBuf>) -> Vec<Vec<PathBuf>> {
    let mut groups: IndexMap<_, Vec<_>> = IndexMap::new();
    for (position, path) in paths.into_iter().enumerate() {
        groups.entry(files::module_folder(&path).filter(|_| !path.is_dir()).ok_or(position)).or_default().push(path);
    }
    groups.into_values().collect()
}

/// A folder is a Terraform module if it can be. The JSON and YAML in one are seldom pools.
fn file_type_of(path: &Path) -> anyhow::Result<FileType> {
    if !path.is_dir() || FileType::Terraform.list(path)?.is_empty() {
        return Ok(FileType::Pools);
    }
    if !FileType::Pools.list(path)?.is_empty() {
        let folder = path.display();
        output::print_note(&format!(
            "note: {folder} is read as a Terraform module. To check its JSON or YAML files, name them."
        ));
    }
    Ok(FileType::Terraform)
}
