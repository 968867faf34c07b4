use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, ensure};
use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};

use super::files::FileType;
use super::findings::Findings;
use super::output;
use super::pools::Pools;
use crate::CATALOG;
use crate::engine::convert;
use crate::model::Kind;

#[derive(Args)]
#[command(after_help = "Prints {pool, findings}, which validate, render and push read.

Example:
  poolsmith convert eks.json --to google_container_node_pool -o gke.json")]
pub struct Convert {
    /// One pool in JSON or YAML. - or none reads standard input
    #[arg(value_name = "FILE")]
    path: Option<PathBuf>,
    /// The kind to convert it to
    #[arg(long, value_name = "KIND", value_parser = kind_parser())]
    to: &'static Kind,
    /// Write to this file instead of standard output
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
}

fn kind_parser() -> impl TypedValueParser<Value = &'static Kind> {
    PossibleValuesParser::new(CATALOG.kinds.iter().map(|kind| kind.name))
        .try_map(|name| CATALOG.kind(&name).context("there is no such kind"))
}

impl Convert {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let mut pools = Pools::read(FileType::Pools.read(self.path.as_slice())?, None)?;
        if !pools.unreadable.list.is_empty() {
            pools.unreadable.print_aside();
            return Ok(pools.unreadable.exit_code().into());
        }
        ensure!(pools.count() == 1, "convert takes one pool, and the input holds {}", pools.count());
        if pools.settings.is_some() {
            output::print_note("warning: Only the pool is converted, not the stack's settings beside it.");
        }

        let result = convert::convert_input(pools.documents.remove(0), self.to, &CATALOG);
        let (found, is_truncated) = match &result {
            Ok(conversion) => (conversion.findings.as_slice(), conversion.findings_truncated),
            Err(report) => (report.findings(), report.is_truncated()),
        };
        let list = pools.locate(found.iter().map(|finding| (Some(0), finding.clone())));
        let findings = Findings { list, is_truncated, ..Findings::default() };
        findings.print_aside();
        if let Ok(conversion) = result {
            output::save(self.output.as_deref(), output::json(&conversion)?.as_bytes())?;
        }
        Ok(findings.exit_code().into())
    }
}
