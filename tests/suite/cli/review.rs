use serde_json::json;

use super::Shell;
use crate::review::PLAN;

#[test]
fn the_exit_code_follows_errors_and_on_request_destruction() {
    let shell = Shell::new();
    shell.pipe(PLAN, "review", 1).says("min_size (9) is above max_size (4)").says("It deletes 1 running pool");
    shell.pipe(PLAN, "review --waive eks-scaling-bounds", 0);
    shell.pipe(PLAN, "review --waive eks-scaling-bounds --fail-on-destructive", 1);
    shell.write("limits.yaml", "guardrails: {required_tags: [owner]}");
    shell.pipe(PLAN, "review --waive eks-scaling-bounds --settings limits.yaml", 1).says("owner");
    shell.pipe(include_str!("../../fixtures/import/eks.tfstate"), "review", 2).says("It is a state, not a plan");
    shell.pipe(b"PK\x03\x04\x14\0\x08\0tfplan", "review", 2).says("show -json");
}

#[test]
fn validate_gives_the_findings_of_a_review() {
    let shell = Shell::new();
    let essentials = |command: &str| {
        let reply = shell.write("plan.json", PLAN).run(&format!("{command} plan.json --format json"), 1).json();
        let all = reply["findings"].as_array().unwrap().iter();
        let mut all: Vec<_> =
            all.map(|one| json!([one["address"], one["rule"], one["severity"]]).to_string()).collect();
        all.sort();
        all
    };
    assert_eq!(essentials("validate"), essentials("review"));
}

#[test]
fn no_format_shows_a_secret_or_another_resource() {
    let formats = ["text", "json", "github"];
    let commands = formats.iter().chain(&["markdown"]).map(|format| format!("review plan.json --format {format}"));
    let shell = Shell::new();
    for command in
        commands.chain(formats.iter().chain(&["sarif"]).map(|format| format!("validate plan.json --format {format}")))
    {
        shell.write("plan.json", PLAN).run(&command, 1).omits("hunter2").omits("another-resource");
    }
}

#[test]
fn text_in_a_plan_stays_text() {
    let plan = PLAN.replace(r#"[\"web\"]"#, r#"[\"` | @all\n```\n::error::<img>\"]"#);
    assert_ne!(plan, PLAN);
    let fences = |plan: &str| {
        let markdown = Shell::new().pipe(plan, "review --format markdown", 1).out;
        for row in markdown.lines().filter(|line| line.starts_with("| `")) {
            assert_eq!((row.matches('`').count(), row.matches('|').count()), (2, 4), "{row}");
        }
        markdown.lines().filter(|line| line.trim_start().starts_with("```")).count()
    };
    assert_eq!(fences(&plan), fences(PLAN));
    for format in ["text", "github"] {
        Shell::new().pipe(&plan, &format!("review --format {format}"), 1).omits("\n::error::");
    }
}
