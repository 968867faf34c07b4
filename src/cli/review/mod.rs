mod words;

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::anyhow;
use clap::Args;

use super::files::{or_standard_input, read_file};
use super::remote::Gate;
use super::terraform::{Waivers, guardrails};
use super::{REFUSED, output};
use crate::CATALOG;
use crate::terraform::review::{Options, review};

#[derive(Args)]
#[command(after_help = "Examples:
  terraform plan -out=tfplan && terraform show -json tfplan | poolsmith review
  poolsmith review plan.json --format markdown --fail-on-destructive
  poolsmith review plan.json --stack prod --revision 42")]
pub struct Review {
    /// What `terraform show -json` or `tofu show -json` prints of a saved plan. - or none reads standard input
    plan: Option<PathBuf>,
    /// How to print the review
    #[arg(long, value_enum, ignore_case = true, default_value = "text")]
    format: Format,
    /// A stack's settings, whose guardrails the pools must keep to
    #[arg(long, value_name = "FILE")]
    settings: Option<PathBuf>,
    #[command(flatten)]
    waivers: Waivers,
    /// Exit with 1 if a running pool would be replaced, rebuilt or destroyed
    #[arg(long)]
    fail_on_destructive: bool,
    #[command(flatten)]
    gate: Gate,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Text,
    /// For a comment on a pull request
    Markdown,
    Json,
    /// Annotations for GitHub Actions
    Github,
}

impl Review {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        super::start_threads();
        let guardrails = &guardrails(self.settings.as_deref())?;
        let file = read_file(&or_standard_input(self.plan.as_slice())?[0])?;
        let options = Options { waive: &self.waivers.rules, guardrails, is_command: true, catalog: &CATALOG };
        let mut review =
            review(&file, &options).map_err(|cause| anyhow!("{} cannot be reviewed. {cause}", file.name))?;
        drop(file);
        self.gate.check(&mut review)?;
        output::print(match self.format {
            Format::Text => words::text(&review),
            Format::Markdown => words::markdown(&review),
            Format::Json => output::json(&review)?,
            Format::Github => words::annotations(&review),
        })?;
        let is_destructive = review.pools.iter().any(|pool| pool.impact.destructive && !self.gate.lets_through(pool));
        let is_refused = !review.valid || (self.fail_on_destructive && is_destructive);
        Ok(if is_refused { REFUSED.into() } else { ExitCode::SUCCESS })
    }
}
