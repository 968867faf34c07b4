//! What the commands that write have in common.

use clap::Args;

use super::client::{Client, Problem, Request};
use super::summary::{Format, Impacts};
use crate::model::Finding;

#[derive(Args, Default)]
pub struct WriteOptions {
    /// Check everything and show the impact, but store nothing
    #[arg(long)]
    pub dry_run: bool,
    /// Why; kept with the revision
    #[arg(short, long, value_name = "TEXT")]
    pub message: Option<String>,
    /// In a protected stack, let these pools be replaced or destroyed; any pool if none is named
    #[arg(long, value_name = "POOL,...", num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    pub allow_destroy: Option<String>,
}

impl WriteOptions {
    /// Prints the impact, also of a write that is refused. `show` prints the findings.
    pub fn send(
        &self,
        client: &Client,
        request: Request,
        format: Format,
        show: impl Fn(Vec<Finding>, bool),
    ) -> anyhow::Result<Impacts> {
        let request = request
            .query("dry_run", self.dry_run.then_some(true))
            .query("message", self.message.as_ref())
            .query("allow_destroy", self.allow_destroy.as_ref())
            .repeatable(self.dry_run);
        match client.json::<Impacts>(&request) {
            Ok(impacts) => {
                show(impacts.findings.clone(), impacts.findings_truncated);
                let revision = impacts.revision.unwrap_or_default();
                let outcome = if self.dry_run {
                    "A dry run: nothing is stored.".into()
                } else {
                    format!("The stack {} is at revision {revision}.", client.stack)
                };
                impacts.print(format, &client.stack, &outcome)?;
                Ok(impacts)
            }
            Err(error) => {
                if let Some(problem) = error.downcast_ref::<Problem>().filter(|problem| problem.is_refusal()) {
                    show(problem.findings.clone(), problem.findings_truncated);
                    if let Some(impacts) = &problem.impact {
                        impacts.print(format, &client.stack, "Refused: nothing is stored.")?;
                    }
                }
                Err(error)
            }
        }
    }
}
