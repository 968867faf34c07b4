//! Writes the reference pages from the descriptions and the rules.

use poolsmith::CATALOG;
use poolsmith::base::expr::ALLOWED_FUNCTIONS;
use poolsmith::model::{Argument, Effect, Kind, Level, Presence, Rule};

const NOTICE: &str = "<!-- Generated: POOLSMITH_BLESS=1 cargo test docs:: -->\n";

fn table<const COLUMNS: usize>(heads: [&str; COLUMNS], rows: impl Iterator<Item = [String; COLUMNS]>) -> String {
    let line = |cells: [String; COLUMNS]| format!("| {} |\n", cells.map(|cell| cell.replace('|', "\\|")).join(" | "));
    line(heads.map(Into::into)) + &format!("|{}\n", "---|".repeat(COLUMNS)) + &rows.map(line).collect::<String>()
}

/// Plain text, so that Markdown takes none of it for emphasis or a tag.
fn prose(text: &str) -> String {
    text.replace('\\', "\\\\").replace('*', "\\*").replace('<', "&lt;").replace('$', "\\$")
}

pub fn index() -> String {
    let row = |kind: &&Kind| {
        let provider = format!("{} {}", kind.provider.source, kind.provider.constraint);
        [format!("[`{0}`]({0}.md)", kind.name), kind.schema().title.clone(), provider]
    };
    let kinds = table(["Kind", "What it is", "Provider"], CATALOG.kinds.iter().map(row));
    format!(
        "{NOTICE}# Reference\n\nEach kind's page has its arguments, what changing each does, and its rules.\nThe [general rules](rules.md) hold for every kind.\n\n{kinds}"
    )
}

pub fn general_rules() -> String {
    let rules = rule_table(CATALOG.rules().into_iter().filter(|rule| CATALOG.kinds_of(rule).is_empty()));
    let functions = ALLOWED_FUNCTIONS.iter().map(|name| format!("`{name}`")).collect::<Vec<_>>().join(", ");
    format!("{NOTICE}# General rules\n\n{rules}\n## Functions that an expression may call\n\n{functions}.\n")
}

fn rule_table(rules: impl Iterator<Item = &'static Rule>) -> String {
    let row = |rule: &Rule| {
        let level = match rule.level {
            Level::Unwaivable | Level::Guardrail => "error, not waivable",
            Level::Error => "error",
            Level::ErrorOnCreate => "error for a new pool",
            Level::Warning => "warning",
        };
        [format!("`{}`", rule.id), level.into(), prose(rule.reason), prose(rule.remedy), prose(rule.source)]
    };
    table(["Rule", "Severity", "Reason", "Remedy", "Source"], rules.map(row))
}

pub fn kind(kind: &'static Kind) -> String {
    let description = kind.schema();
    let mut page = format!("{NOTICE}# {}\n\n`{}`. {}\n", description.title, kind.name, description.summary);
    if let Some(form) = &description.import_id {
        page += &format!("\nImport ID: `{}`.\n", form.template);
    }
    if let Some(path) = &description.live_size {
        page += &format!("\n`autoscaler_owns_size` ignores `{path}`.\n");
    }
    let (outputs, inputs): (Vec<_>, Vec<_>) =
        kind.spec().descendants().into_iter().partition(|argument| argument.presence == Presence::Output);
    let input = |argument: &Argument| {
        [format!("`{}`", argument.path), type_of(argument), meaning(argument), change(kind, argument)]
    };
    page += &format!(
        "\n## Arguments\n\n{}",
        table(["Argument", "Type", "Meaning", "A change"], inputs.into_iter().map(input))
    );
    let output = |argument: &Argument| [format!("`{}`", argument.path), prose(&argument.help_with_versions())];
    page += &format!(
        "\n## Reported by the provider\n\n{}",
        table(["Attribute", "Meaning"], outputs.into_iter().map(output))
    );
    let own = CATALOG.rules().into_iter().filter(|rule| CATALOG.kinds_of(rule).contains(&kind));
    page + &format!("\n## Rules\n\nThe [general rules](rules.md) hold too.\n\n{}", rule_table(own))
}

fn type_of(argument: &Argument) -> String {
    let marks = [
        ("required", argument.presence == Presence::Required),
        ("secret", argument.sensitive),
        ("deprecated", argument.deprecated),
    ];
    marks.iter().filter(|(_, holds)| *holds).fold(argument.ty.to_string(), |text, (mark, _)| format!("{text}, {mark}"))
}

fn meaning(argument: &Argument) -> String {
    let mut text = prose(&argument.help_with_versions());
    if let Some(unit) = &argument.unit {
        text += &format!(" Unit: {unit}.");
    }
    if !argument.choices().is_empty() {
        let choices = argument.choices().iter().map(|choice| format!("`{}`", choice.to_string().trim_matches('"')));
        text += &format!(" One of {}.", choices.collect::<Vec<_>>().join(", "));
    }
    if let Some(default) = argument.default.as_ref().or(argument.implied.as_ref()) {
        text += &format!(" Default: `{default}`.");
    }
    text
}

fn change(kind: &Kind, argument: &Argument) -> String {
    let words = |effect| match effect {
        Effect::None => "plans nothing",
        Effect::Create | Effect::Update => "in place",
        Effect::Cycle => "rebuilds nodes",
        Effect::Rebuild => "**deletes and rebuilds the pool**",
        Effect::Destroy | Effect::Replace => "**replaces the pool**",
    };
    if kind.is_data_source() {
        return "is read again".into();
    }
    let mut text = format!("{}{}", if argument.is_block() { "adding it: " } else { "" }, words(argument.effect()));
    match argument.removal {
        _ if argument.presence == Presence::Computed => text += "; removing it keeps the value",
        Some(removal) => text += &format!("; removing it: {}", words(removal)),
        None => {}
    }
    argument.edit_note.iter().fold(text, |text, note| format!("{text}. {}", prose(note)))
}
