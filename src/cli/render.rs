use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::ensure;
use clap::Args;
use clap::builder::{BoolishValueParser, PossibleValue};

use super::files::{FileType, read_file};
use super::pools::Pools;
use super::{REFUSED, choice, output};
use crate::CATALOG;
use crate::engine::render::{Format, Options};
use crate::engine::{Naming, render};
use crate::model::Layout;

#[derive(Args)]
#[command(after_help = "Examples:
  poolsmith render pools.yaml -o pools.tf.json
  poolsmith render pools/ --layout fragment --format hcl")]
pub struct Render {
    /// A pool or a list of them in JSON or YAML, or a folder of such files. - or none reads standard input
    #[arg(value_name = "FILE")]
    paths: Vec<PathBuf>,
    /// Write to this file, whole or not at all, instead of standard output
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    form: Form,
    /// A stack's settings, for its providers, variables and layout
    #[arg(long, value_name = "FILE")]
    settings: Option<PathBuf>,
}

/// The choices that `render` and `pull` share.
#[derive(Args)]
pub struct Form {
    /// What the file holds besides the pools [default: the stack's setting, or root]
    #[arg(long, value_parser = choice::<Layout>(layouts()), ignore_case = true)]
    layout: Option<Layout>,
    /// Terraform's syntax [default: hcl for an --output that ends in .tf or .tofu, else json]
    #[arg(long, value_parser = choice::<Format>(["json", "hcl"]), ignore_case = true)]
    format: Option<Format>,
    /// Whether each pool gets an output [default: the stack's setting, or true except in a fragment]
    #[arg(long, value_name = "true|false", value_parser = BoolishValueParser::new(), hide_possible_values = true)]
    outputs: Option<bool>,
}

fn layouts() -> [PossibleValue; 3] {
    [
        PossibleValue::new("root").help("For a folder of its own"),
        PossibleValue::new("module").help("For a child module: no provider blocks"),
        PossibleValue::new("fragment").help("For a root module that declares its own providers and variables"),
    ]
}

impl Form {
    pub fn options(&self, output: Option<&Path>) -> anyhow::Result<Options> {
        let file = output.filter(|path| !output::is_standard_stream(path) && (path.is_file() || !path.exists()));
        let mut format = self.format;
        if let Some(name) = file.map(Path::to_string_lossy) {
            if FileType::Terraform.includes(&name) {
                let (named, syntax) =
                    if name.ends_with(".json") { (Format::Json, "JSON") } else { (Format::Hcl, "HCL") };
                ensure!(
                    *format.get_or_insert(named) == named,
                    "Terraform reads {name} as {syntax}. Change the name or --format."
                );
            } else {
                output::print_note(&format!(
                    "warning: Terraform will not load {name}, as it ends in neither .tf.json nor .tf."
                ));
            }
        }
        Ok(Options { layout: self.layout, outputs: self.outputs, format: format.unwrap_or_default() })
    }
}

impl Render {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let options = self.form.options(self.output.as_deref())?;
        let settings = self.settings.as_deref().map(read_file).transpose()?;
        let mut pools = Pools::read(FileType::Pools.read(&self.paths)?, settings)?;
        let (stack, findings) = pools.check(Naming::Optional, options.layout);
        findings.print_aside();
        if findings.errors() > 0 {
            return Ok(findings.exit_code().into());
        }
        if pools.count() == 0 {
            output::print_note(
                "error: There is no pool to render, and applying an empty file destroys every pool in the state.",
            );
            return Ok(REFUSED.into());
        }
        match render::render(&stack, options, &CATALOG) {
            Ok(file) => output::save(self.output.as_deref(), file.as_bytes()).map(|()| ExitCode::SUCCESS),
            Err(cause) => {
                output::print_note(&format!("error: {cause}"));
                Ok(REFUSED.into())
            }
        }
    }
}
