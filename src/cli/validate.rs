use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{bail, ensure};
use clap::Args;
use indexmap::IndexMap;

use super::files::{self, FileType, read_file};
use super::findings::{Findings, Format};
use super::output;
use super::pools::Pools;
use super::terraform::{Disk, Variables, Waivers, guardrails, modules_beneath};
use crate::CATALOG;
use crate::base::{Source, Unreadable, counted};
use crate::engine::Naming;
use crate::terraform::{Linted, NothingRead, Unchecked, folder, is_snapshot, is_terraform, review};

#[derive(Args)]
#[command(after_help = "Examples:
  poolsmith validate pools.yaml
  poolsmith validate infra/eks/ --var-file prod.tfvars
  poolsmith validate --recursive --format github .")]
pub struct Validate {
    /// Pools in JSON or YAML, a Terraform module's folder or files, a plan or a state. - or none reads standard input
    #[arg(value_name = "FILE")]
    paths: Vec<PathBuf>,
    /// How to print the findings
    #[arg(long, value_enum, ignore_case = true, default_value = "text")]
    format: Format,
    /// Check every root module at or beneath each folder
    #[arg(short, long, conflicts_with = "together")]
    recursive: bool,
    #[command(flatten)]
    variables: Variables,
    #[command(flatten)]
    waivers: Waivers,
    /// Check all the files as one stack, as render and push do, and not each argument by itself
    #[arg(long)]
    together: bool,
    /// A stack's settings to check the pools with. Implies --together. Terraform is held to its guardrails
    #[arg(long, value_name = "FILE")]
    settings: Option<PathBuf>,
}

#[derive(Default)]
struct Tally {
    findings: Findings,
    pools: usize,
    arguments: usize,
    known_arguments: usize,
    /// Those of all the root modules. `None` until one has been checked.
    variables: Option<BTreeSet<String>>,
}

impl Validate {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        super::start_threads();
        let mut tally = Tally::default();
        for group in self.groups()? {
            self.check(&group, &mut tally)?;
        }
        let is_whole = tally.findings.exit_code() != super::FAILED;
        ensure!(
            tally.variables.is_some() || !is_whole || !self.variables.are_given(),
            "--var and --var-file are for a Terraform module"
        );
        if let Some(name) =
            self.variables.names().find(|name| tally.variables.as_ref().is_some_and(|all| !all.contains(*name)))
        {
            bail!("--var gives a value for {name}, but the root module declares no such variable");
        }
        tally.findings.waive(&self.waivers.rules);
        tally.findings.print(self.format)?;
        if matches!(self.format, Format::Text | Format::Github) {
            output::print(tally.summary())?;
        }
        Ok(tally.findings.exit_code().into())
    }

    /// The paths that are checked together.
    fn groups(&self) -> anyhow::Result<Vec<Vec<PathBuf>>> {
        if self.recursive {
            let tops = if self.paths.is_empty() { vec![".".into()] } else { self.paths.clone() };
            let folders = tops.iter().map(|top| modules_beneath(top)).collect::<anyhow::Result<Vec<_>>>()?.concat();
            ensure!(!folders.is_empty(), "there is no .tf or .tf.json file beneath {}", tops[0].display());
            return Ok(folder::roots(&folders, &Disk(&tops[0]), &CATALOG).into_iter().map(|root| vec![root]).collect());
        }
        let paths = files::or_standard_input(&self.paths)?;
        Ok(if self.together || self.settings.is_some() { vec![paths] } else { by_module(paths) })
    }

    fn check(&self, paths: &[PathBuf], tally: &mut Tally) -> anyhow::Result<()> {
        let (mut pools, mut modules) = (Vec::new(), IndexMap::<PathBuf, Vec<Source>>::new());
        for path in paths {
            let file_type = if self.recursive { FileType::Terraform } else { file_type_of(path)? };
            for file in file_type.read(std::slice::from_ref(path))? {
                let module = if path.is_dir() { path } else { path.parent().unwrap_or(path) };
                match file {
                    _ if matches!(file_type, FileType::Pools) && is_snapshot(&file) => {
                        self.check_snapshot(file, tally)?
                    }
                    _ if is_terraform(&file) => modules.entry(folder::normalised(module)).or_default().push(file),
                    _ => pools.push(file),
                }
            }
        }
        if !pools.is_empty() {
            let mut pools = Pools::read(pools, self.settings.as_deref().map(read_file).transpose()?)?;
            tally.findings.append(pools.check(Naming::Optional, None).1);
            tally.pools += pools.count();
        }
        modules.retain(|_, files| !files.iter().all(|file| matches!(file.syntax, Err(Unreadable::Empty))));
        modules.into_iter().try_for_each(|(module, files)| self.check_module(&module, files, tally))
    }

    fn check_snapshot(&self, file: Source, tally: &mut Tally) -> anyhow::Result<()> {
        let guardrails = &guardrails(self.settings.as_deref())?;
        tally.add(
            review::lint(file, &review::Options { waive: &[], guardrails, is_command: true, catalog: &CATALOG }),
            None,
        );
        Ok(())
    }

    fn check_module(&self, module: &Path, files: Vec<Source>, tally: &mut Tally) -> anyhow::Result<()> {
        let (inputs, guardrails) = (&self.variables.inputs(module), &guardrails(self.settings.as_deref())?);
        let options = folder::Options { inputs, guardrails, expects_pools: !self.recursive, catalog: &CATALOG };
        let linted = folder::lint(module, files, &Disk(module), &options).map(|(linted, variables)| {
            tally.variables.get_or_insert_default().extend(variables);
            linted
        });
        tally.add(linted, Some(module).filter(|_| self.recursive || self.paths.len() > 1));
        Ok(())
    }
}

impl Tally {
    /// `module` is given where there may be several.
    fn add(&mut self, linted: Result<Linted, NothingRead>, module: Option<&Path>) {
        match linted {
            Ok(linted) => {
                self.pools += linted.pool_count;
                self.arguments += linted.argument_count;
                self.known_arguments += linted.known_count;
                self.findings.add_placed(&linted.files, linted.findings, linted.findings_truncated);
                self.findings.add_unchecked(linted.unchecked, module);
            }
            Err(nothing) => {
                let reason = format!("{} cannot be read.", nothing.file);
                self.findings.add_unchecked(
                    Vec::from_iter(module.map(|_| Unchecked { address: String::new(), reason })),
                    module,
                );
                self.findings.add_unreadable(&nothing.file, &nothing.cause);
            }
        }
    }

    fn summary(&self) -> String {
        let (errors, warnings) = (self.findings.errors(), self.findings.list.len() - self.findings.errors());
        let [pools, errors, warnings] =
            [(self.pools, "pool"), (errors, "error"), (warnings, "warning")].map(|(count, noun)| counted(count, noun));
        let mut summary = format!("{}Checked {pools}: {errors}, {warnings}.", self.findings.unchecked_in_words());
        if self.known_arguments < self.arguments {
            summary += &format!(" {} of {} are known.", self.known_arguments, counted(self.arguments, "argument"));
        }
        summary + "\n"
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
