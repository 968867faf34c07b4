use std::process::ExitCode;

use anyhow::{Context, ensure};
use clap::Args;
use serde_json::{Value, json};

use super::Target;
use super::client::{NOT_POOLSMITH, Request};
use crate::cli::output;

#[derive(Args)]
#[command(override_usage = "poolsmith applied [OPTIONS] [STACK] [REVISION]")]
#[command(after_help = "Example:\n  poolsmith applied prod \"$revision\"")]
pub struct Applied {
    /// The stack and the revision, as far as no option gives them
    #[arg(value_name = "STACK|REVISION")]
    arguments: Vec<String>,
    /// The revision that pull printed
    #[arg(long, value_name = "N")]
    revision: Option<String>,
    #[command(flatten)]
    target: Target,
}

impl Applied {
    pub fn run(mut self) -> anyhow::Result<ExitCode> {
        let revision = self.revision.or_else(|| self.arguments.pop()).and_then(|text| text.trim().parse::<u64>().ok());
        let revision = revision.context("give the revision that was applied, which is the number that pull printed")?;
        ensure!(self.arguments.len() <= 1, "give one stack and one revision");
        let client = self.target.open(self.arguments.pop())?;
        let reply: Value = client.json(&Request::post("/applied", &json!({"revision": revision})).repeatable(true))?;
        ensure!(reply["revision"] == revision, NOT_POOLSMITH);
        output::print(format!("Revision {revision} of {} is recorded as applied.\n", client.stack))?;
        Ok(ExitCode::SUCCESS)
    }
}
