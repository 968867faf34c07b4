//! The arguments that make the provider write a file on the machine that runs Terraform.

use crate::catalog::prelude::*;

pub const OUTPUT_FILE: Rule = Rule {
    id: "tke-output-file",
    level: Level::Unwaivable,
    reason: "The provider writes this file where Terraform runs. A free path could overwrite state, configuration or a CI script.",
    remedy: "Use NAME.json or NAME.txt, where NAME has up to 100 letters, digits, underscores and hyphens, and no tool loads it.",
    source: "Poolsmith",
    example: example!("cluster_instances", r#"{"result_output_file": "main.tf.json"}"#),
    check: Check::Value(output_file),
};

/// Plain names that build tools load automatically. All that Terraform loads or keeps has another ending or a second dot.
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
    // A script that expands `*` would take a leading hyphen for an option.
    let is_plain = |text: &str| regex!(r"^[A-Za-z0-9_][A-Za-z0-9_-]{0,99}\.(json|txt)$").is_match(text);
    check_form(file, report, "a plain NAME.json or NAME.txt, with no folder and no other dot", is_plain, |_| None);
    if let Some(text) = file.text().filter(|text| LOADED_BY_TOOLS.contains(&&*text.to_ascii_lowercase())) {
        report.at(file, format!("Build tools load {text}, so it must not be overwritten. Choose another name."));
    }
}
