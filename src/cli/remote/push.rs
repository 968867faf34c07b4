use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::ensure;
use clap::Args;
use serde_json::{Value, json};

use super::client::{Client, Problem, Request};
use super::summary::{Format, Impacts};
use super::{Target, stack_of_environment};
use crate::base::all_of;
use crate::cli::files::FileType;
use crate::cli::findings::Findings;
use crate::cli::pools::Pools;
use crate::cli::{REFUSED, output};
use crate::engine::Naming;

#[derive(Args)]
#[command(override_usage = "poolsmith push [OPTIONS] [STACK] [FILE]...")]
#[command(after_help = "Stored pools that the files do not name stay as they are.

Examples:
  poolsmith push prod pools.yaml --dry-run
  poolsmith push prod pools/ -m \"Move to Graviton\" --allow-destroy=general")]
pub struct Push {
    /// A pool or a list of them in JSON or YAML, or a folder of such files. - or none reads standard input
    #[arg(value_name = "FILE")]
    arguments: Vec<PathBuf>,
    #[command(flatten)]
    batch: Batch,
    /// How to print the impact
    #[arg(long, value_enum, ignore_case = true, default_value = "text")]
    format: Format,
    #[command(flatten)]
    target: Target,
}

impl Push {
    pub fn run(mut self) -> anyhow::Result<ExitCode> {
        let usual = stack_of_environment().filter(|_| self.target.stack.is_none());
        let client = self.target.open_among(&mut self.arguments)?;
        let stack = &client.stack;
        ensure!(
            self.batch.allow_destroy.as_deref() != Some("true") || usual.is_none_or(|usual| usual == *stack),
            "{stack} could be the stack or a pool. Write --stack {stack} for the one, or --allow-destroy={stack} for the other."
        );
        Ok(self.batch.send(&client, &self.arguments, self.format)?.err().unwrap_or(ExitCode::SUCCESS))
    }
}

#[derive(Args, Default)]
pub struct Batch {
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

impl Batch {
    /// Prints the findings and the impact. Gives the impact, or the exit code of a refusal.
    pub fn send(
        &self,
        client: &Client,
        paths: &[PathBuf],
        format: Format,
    ) -> anyhow::Result<Result<Impacts, ExitCode>> {
        let mut pools = Pools::read(FileType::Pools.read(paths)?, None)?;
        let put: Vec<Value> = pools.documents.iter().map(|document| document.value.clone()).collect();
        if let Some(code) = self.prepare(client, &mut pools)? {
            return Ok(Err(code));
        }
        let request = Request::post("/batch", &json!({"put": put}))
            .query("dry_run", self.dry_run.then_some(true))
            .query("message", self.message.as_ref())
            .query("allow_destroy", self.allow_destroy.as_ref())
            .repeatable(self.dry_run);

        let show = |findings, is_truncated| {
            Findings { list: pools.locate_named(findings), is_truncated, ..Findings::default() }.print_aside()
        };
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
                Ok(Ok(impacts))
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

    /// Does what must come before the batch, and gives an exit code if it must not be sent.
    ///
    /// The server is the judge of the pools, as it knows what runs and may have newer rules. They are checked here
    /// only for what it would not get to see, and before a stack is made for them.
    fn prepare(&self, client: &Client, pools: &mut Pools) -> anyhow::Result<Option<ExitCode>> {
        let loses_in_transit = !pools.unreadable.list.is_empty()
            || pools.documents.iter().chain(&pools.settings).any(|document| !document.duplicates.is_empty());
        if pools.count() == 0 && !loses_in_transit {
            output::print_note("error: There is no pool in the input.");
            return Ok(Some(REFUSED.into()));
        }
        let settings = pools.settings.as_ref().map(|document| document.value.clone()).filter(|_| !loses_in_transit);
        let stored = match &settings {
            Some(_) => unless(404, client.json::<Value>(&Request::get("")))?,
            None => None,
        };
        let makes_stack = settings.is_some() && stored.is_none();
        if loses_in_transit || makes_stack {
            let (_, findings) = pools.check(Naming::Required, None);
            if findings.errors() > 0 {
                findings.print_aside();
                return Ok(Some(findings.exit_code().into()));
            }
        }
        let Some(settings) = settings else { return Ok(None) };
        let reason = match stored {
            Some(stored) if includes(&stored, &settings) => return Ok(None),
            Some(_) => "push does not change those of a stack that exists",
            None if self.dry_run => "a dry run is judged without them",
            None => {
                match unless(403, client.send(&Request::create(&settings).query("message", self.message.as_ref())))? {
                    Some(_) => return Ok(None),
                    None => "that takes an admin token",
                }
            }
        };
        let names = all_of(settings.as_object().into_iter().flat_map(|settings| settings.keys()));
        output::print_note(&format!("warning: The settings in the input ({names}) are not stored: {reason}."));
        Ok(None)
    }
}

/// `None` in place of an error reply with that status.
fn unless<T>(status: u16, result: anyhow::Result<T>) -> anyhow::Result<Option<T>> {
    match result {
        Err(error) if error.downcast_ref::<Problem>().is_some_and(|problem| problem.status == status) => Ok(None),
        other => other.map(Some),
    }
}

fn includes(whole: &Value, part: &Value) -> bool {
    part.as_object().map_or(whole == part, |entries| entries.iter().all(|(key, value)| includes(&whole[key], value)))
}
