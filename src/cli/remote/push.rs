use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::ensure;
use clap::Args;
use serde_json::{Value, json};

use super::client::{Client, Request, unless};
use super::summary::{Format, Impacts};
use super::write::WriteOptions;
use super::{Target, stack_of_environment};
use crate::base::all_of;
use crate::cli::files::FileType;
use crate::cli::findings::Findings;
use crate::cli::pools::Pools;
use crate::cli::{REFUSED, output};
use crate::engine::Naming;

/// Without these, a pool could be planned in another region or with other values.
const SETTINGS_THAT_PLACE_POOLS: [&str; 4] = ["providers", "variables", "locals", "layout"];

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
            self.batch.options.allow_destroy.as_deref() != Some("true") || usual.is_none_or(|usual| usual == *stack),
            "{stack} could be the stack or a pool. Write --stack {stack} for the one, or --allow-destroy={stack} for the other."
        );
        Ok(self.batch.send(&client, &self.arguments, self.format)?.err().unwrap_or(ExitCode::SUCCESS))
    }
}

#[derive(Args, Default)]
pub struct Batch {
    #[command(flatten)]
    pub options: WriteOptions,
    /// Store a pool again although it has been released
    #[arg(long)]
    pub cancel_release: bool,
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
        let request = Request::post("/batch", &json!({"put": put, "keep_released": !self.cancel_release}));
        let show = |findings, is_truncated| {
            Findings { list: pools.locate_named(findings), is_truncated, ..Findings::default() }.print_aside()
        };
        self.options.send(client, request, format, show).map(Ok)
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
        let lacks = |name: &&String| !includes(&stored.as_ref().unwrap_or(&Value::Null)[name], &settings[name]);
        let missing: Vec<&String> =
            settings.as_object().into_iter().flat_map(|settings| settings.keys()).filter(lacks).collect();
        let reason = match &stored {
            Some(_) if missing.is_empty() => return Ok(None),
            Some(_) => "push does not change those of a stack that exists",
            None if self.options.dry_run => {
                output::print_note(
                    "warning: The settings in the input are not stored: a dry run is judged without them.",
                );
                return Ok(None);
            }
            None => {
                match unless(
                    403,
                    client.send(&Request::create(&settings).query("message", self.options.message.as_ref())),
                )? {
                    Some(_) => return Ok(None),
                    None => "that takes an admin token",
                }
            }
        };
        let (names, stack) = (all_of(&missing), &client.stack);
        if !missing.iter().any(|name| SETTINGS_THAT_PLACE_POOLS.contains(&name.as_str())) {
            output::print_note(&format!("warning: The settings in the input ({names}) are not stored: {reason}."));
            return Ok(None);
        }
        output::print_note(&format!(
            "error: The pools may depend on the settings in the input ({names}), which cannot be stored: {reason}. Nothing is \
             stored. Have an admin add them to the stack {stack}, or remove them from the input."
        ));
        Ok(Some(REFUSED.into()))
    }
}

fn includes(whole: &Value, part: &Value) -> bool {
    part.as_object().map_or(whole == part || part.is_null(), |entries| {
        entries.iter().all(|(key, value)| includes(&whole[key], value))
    })
}
