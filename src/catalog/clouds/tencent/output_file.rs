//! The arguments that make the provider write a file on the machine that runs Terraform.

use crate::base::quoted;
use crate::model::{Check, Context, Level, Reporter, Rule};

pub const OUTPUT_FILE: Rule = Rule {
    id: "tke-output-file",
    level: Level::Unwaivable,
    reason: "The provider writes this file where Terraform runs. A free path could overwrite state, configuration or a CI script.",
    remedy: "Use NAME.json or NAME.txt, where NAME has up to 100 letters, digits, underscores and hyphens, and no tool loads it.",
    source: "Poolsmith",
    example: example!("cluster_instances", r#"{"result_output_file": "main.tf.json"}"#),
    check: Check::Value(output_file),
};

/// Plain names that build tools load unasked. All that Terraform loads or keeps has another ending or a second dot.
const LOADED_BY_TOOLS: &[&str] = &[
    "cdk.json",
    "cdktf.json",
    "cmakelists.txt",
    "composer.json",
    "constraints.txt",
    "deno.json",
    "global.json",
    "npm-shrinkwrap.json",
    "package-lock.json",
    "package.json",
    "renovate.json",
    "requirements-dev.txt",
    "requirements.txt",
    "tsconfig.json",
];

fn output_file(Context { value: file, .. }: &Context, report: &mut Reporter) {
    let Some(text) = file.text() else { return };
    if !is_plain(text) {
        let message = format!(
            "{} must be a plain NAME.json or NAME.txt, with no folder and no other dot, not {}.",
            file.name(),
            quoted(text)
        );
        report.at(file, message);
    } else if LOADED_BY_TOOLS.iter().any(|loaded| loaded.eq_ignore_ascii_case(text)) {
        report.at(
            file,
            format!("Build tools load {}, so it must not be overwritten. Choose another name.", quoted(text)),
        );
    }
}

fn is_plain(file: &str) -> bool {
    let Some((name, "json" | "txt")) = file.split_once('.') else { return false };
    // A script that expands `*` would take a leading hyphen for an option.
    (1..=100).contains(&name.len())
        && !name.starts_with('-')
        && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(&byte))
}
