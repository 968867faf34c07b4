//! The options and the files of the commands that check someone's own Terraform.

use std::path::{Path, PathBuf};

use anyhow::{Context, bail};
use clap::{ArgMatches, Args, FromArgMatches};

use super::files::{FileType, read_file};
use crate::CATALOG;
use crate::base::{Source, limits};
use crate::engine::read_settings;
use crate::model::Guardrails;
use crate::terraform::folder::{Assignment, Files, Inputs, normalised};

#[derive(Args)]
pub struct Waivers {
    /// Lower this rule to a warning everywhere. May be repeated
    #[arg(long = "waive", value_name = "RULE", value_delimiter = ',', value_parser = waivable)]
    pub rules: Vec<String>,
}

fn waivable(id: &str) -> Result<String, String> {
    let id = id.trim().to_lowercase();
    CATALOG.waiver_fault(&id).map_or(Ok(id), Err)
}

#[derive(Args)]
struct GivenVariables {
    /// A file of values for a root module's variables, as for terraform plan. May be repeated
    #[arg(long, value_name = "FILE")]
    var_file: Vec<PathBuf>,
    /// A value for a root module's variable. May be repeated
    #[arg(long, value_name = "NAME=VALUE")]
    var: Vec<String>,
}

/// `--var` and `--var-file` in the order of the command line, as the later one wins.
pub struct Variables(Vec<Assignment>);

impl FromArgMatches for Variables {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let (given, positions) =
            (GivenVariables::from_arg_matches(matches)?, |id| matches.indices_of(id).into_iter().flatten());
        // The usual message would show the value, which may be a secret.
        let split = |text: &String| match text.split_once('=') {
            Some((name, value)) => Ok(Assignment::Value(name.trim().into(), value.into())),
            None => Err(clap::Error::raw(clap::error::ErrorKind::InvalidValue, "--var takes NAME=VALUE")),
        };
        let values = given.var.iter().map(split).collect::<Result<Vec<_>, _>>()?;
        let files = given.var_file.into_iter().map(Assignment::File);
        let mut all: Vec<_> = positions("var").zip(values).chain(positions("var_file").zip(files)).collect();
        all.sort_by_key(|(position, _)| *position);
        Ok(Self(all.into_iter().map(|(_, assignment)| assignment).collect()))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|parsed| *self = parsed)
    }
}

impl Args for Variables {
    fn augment_args(command: clap::Command) -> clap::Command {
        GivenVariables::augment_args(command)
    }

    fn augment_args_for_update(command: clap::Command) -> clap::Command {
        GivenVariables::augment_args_for_update(command)
    }
}

impl Variables {
    pub fn are_given(&self) -> bool {
        !self.0.is_empty()
    }

    /// Those of `--var`.
    pub fn names(&self) -> impl Iterator<Item = &String> {
        self.0
            .iter()
            .filter_map(|assignment| if let Assignment::Value(name, _) = assignment { Some(name) } else { None })
    }

    /// A file is looked for from the working folder, and then from the module's, as with `terraform -chdir`.
    pub fn inputs(&self, module: &Path) -> Inputs {
        let place = |assignment: &Assignment| match assignment {
            Assignment::File(path) if !path.exists() && module.join(path).exists() => {
                Assignment::File(normalised(&module.join(path)))
            }
            other => other.clone(),
        };
        let of_terraform = |(name, value): (std::ffi::OsString, std::ffi::OsString)| {
            Some((name.to_str()?.strip_prefix("TF_VAR_")?.to_owned(), value.into_string().ok()?))
        };
        Inputs {
            environment: std::env::vars_os().filter_map(of_terraform).collect(),
            assignments: self.0.iter().map(place).collect(),
        }
    }
}

/// Those of a stack's settings, which is all of them that applies to someone's own Terraform.
pub fn guardrails(settings: Option<&Path>) -> anyhow::Result<Guardrails> {
    let Some(file) = settings.map(read_file).transpose()? else { return Ok(Guardrails::default()) };
    let document = file.document().with_context(|| format!("{} cannot be read", file.name))?;
    match read_settings(document, &CATALOG).into_valid() {
        Ok(settings) => Ok(settings.guardrails),
        Err(report) => {
            let fault = report
                .into_findings()
                .into_iter()
                .next()
                .map(|first| format!(" at {}: {}", first.pointer, first.message));
            bail!("{} has a fault{}", file.name, fault.unwrap_or_default())
        }
    }
}

/// The files around one root module.
pub struct Disk<'a>(pub &'a Path);

impl Files for Disk<'_> {
    fn module(&self, folder: &Path) -> Result<Vec<Source>, String> {
        let paths = if folder.is_dir() { FileType::Terraform.list(folder) } else { Ok(Vec::new()) };
        paths
            .and_then(|paths| paths.iter().map(|path| read_file(path)).collect())
            .map_err(|cause| format!("{cause:#}."))
    }

    fn names(&self, folder: &Path) -> Vec<String> {
        let entries = folder.read_dir().into_iter().flatten().flatten();
        entries
            .filter(|entry| entry.path().is_file())
            .filter_map(|entry| entry.file_name().into_string().ok())
            .collect()
    }

    fn read(&self, path: &Path) -> Result<Source, String> {
        read_file(path).map_err(|cause| cause.root_cause().to_string())
    }

    /// A finding can show a value, and the configuration may be a stranger's. So only plain data in the project is read.
    fn data(&self, path: &Path) -> Option<String> {
        let path = path.canonicalize().ok().filter(|path| FileType::Pools.includes(&path.to_string_lossy()))?;
        let projects = [repository_of(self.0), self.0.canonicalize().ok()];
        let inside = projects.iter().flatten().find_map(|project| path.strip_prefix(project).ok())?;
        let is_hidden = inside.iter().any(|part| part.to_string_lossy().starts_with('.') && part != ".terraform");
        let is_modest = path.metadata().is_ok_and(|file| file.is_file() && file.len() <= limits::POOL_BYTES as u64);
        (is_modest && !is_hidden).then(|| std::fs::read_to_string(&path).ok())?
    }
}

/// The top of the Git repository that a path is in.
pub fn repository_of(path: &Path) -> Option<PathBuf> {
    path.canonicalize().ok()?.ancestors().find(|folder| folder.join(".git").exists()).map(Into::into)
}

/// Each folder at or beneath this one that has Terraform files. Links and hidden folders are not entered.
pub fn modules_beneath(top: &Path) -> anyhow::Result<Vec<PathBuf>> {
    let (mut found, mut waiting) = (Vec::new(), vec![top.to_owned()]);
    while let Some(folder) = waiting.pop() {
        for entry in folder.read_dir().with_context(|| format!("cannot read {}", folder.display()))?.flatten() {
            let is_skipped =
                entry.file_name().to_string_lossy().starts_with('.') || entry.file_name() == "node_modules";
            waiting.extend((!is_skipped && entry.file_type().is_ok_and(|it| it.is_dir())).then(|| entry.path()));
        }
        found.extend((!FileType::Terraform.list(&folder)?.is_empty()).then_some(folder));
    }
    Ok(found)
}
