use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, ensure};
use clap::Args;
use serde::de::IgnoredAny;

use super::Target;
use super::client::{NOT_POOLSMITH, Request};
use crate::cli::output;
use crate::cli::render::Form;
use crate::engine::render::Format;

#[derive(Args)]
#[command(after_help = "Example:\n  revision=$(poolsmith pull prod -o pools.tf.json)")]
pub struct Pull {
    #[arg(value_name = "STACK")]
    name: Option<String>,
    /// The file or folder to write to, or - for standard output [default: STACK.pools.tf.json, or .tf]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// The revision to download [default: the newest]
    #[arg(long, value_name = "N")]
    revision: Option<u64>,
    /// Download a stack that has no pool. Applying that file destroys every pool in the state
    #[arg(long)]
    allow_empty: bool,
    /// Only to look at the file. It must not be applied, as Poolsmith will not count it as running
    #[arg(long)]
    preview: bool,
    #[command(flatten)]
    form: Form,
    #[command(flatten)]
    target: Target,
}

impl Pull {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let client = self.target.open(self.name)?;
        let options = self.form.options(self.output.as_deref())?;
        let request = Request::get("/render")
            .query("format", name_of(options.format))
            .query("layout", options.layout.and_then(name_of))
            .query("outputs", options.outputs)
            .query("revision", self.revision)
            .query("preview", self.preview.then_some(true))
            .query("allow_empty", self.allow_empty.then_some(true));
        let reply = client.send(&request)?;

        // A proxy's sign-in page also comes with 200.
        let revision = reply.headers().get("poolsmith-revision").and_then(|value| value.to_str().ok()?.parse().ok());
        let revision: u64 =
            revision.filter(|got| self.revision.is_none_or(|asked| asked == *got)).context(NOT_POOLSMITH)?;
        let is_whole = options.format == Format::Hcl || serde_json::from_slice::<IgnoredAny>(reply.body()).is_ok();
        ensure!(reply.status() == 200 && is_whole, NOT_POOLSMITH);

        let mut path = self.output.unwrap_or_else(|| ".".into());
        if path.is_dir() {
            path.push(options.format.file_name(&client.stack));
        }
        output::save(Some(&path), reply.body())?;
        if output::is_standard_stream(&path) {
            output::print_note(&format!("Revision {revision}"));
        } else {
            output::print(format!("{revision}\n"))?;
        }
        Ok(ExitCode::SUCCESS)
    }
}

fn name_of(choice: impl serde::Serialize) -> Option<String> {
    Some(serde_json::to_value(choice).ok()?.as_str()?.into())
}
