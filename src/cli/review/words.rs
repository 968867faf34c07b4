//! A review for people: on a terminal, on a pull request, and as annotations.

use std::cmp::Reverse;

use crate::base::{all_of, counted};
use crate::cli::findings::github::escaped;
use crate::cli::findings::in_words;
use crate::cli::impacts::{action, brief, consequence, describe, fitted};
use crate::cli::output::harmless;
use crate::engine::Action;
use crate::model::Finding;
use crate::terraform::review::{Drift, Review, ReviewedPool};

/// In bytes, for each of the six parts. A comment on GitHub holds 65,536 characters.
const LONGEST_SECTION: usize = 10_000;

/// Those that something happens to, the worst first.
fn touched(review: &Review) -> Vec<&ReviewedPool> {
    let mut pools: Vec<_> =
        review.pools.iter().filter(|pool| pool.impact.action != Action::None || pool.reason.is_some()).collect();
    pools.sort_by_key(|pool| Reverse((pool.impact.destructive, pool.impact.nodes_cycled)));
    pools
}

fn verdict(review: &Review) -> String {
    let count = |counts: &dyn Fn(&ReviewedPool) -> bool| review.pools.iter().filter(|pool| counts(pool)).count();
    let changed = count(&|pool| pool.impact.action != Action::None);
    let harms = [
        (count(&|pool| pool.impact.destructive), "deletes"),
        (count(&|pool| pool.impact.nodes_cycled && !pool.impact.destructive), "rolls the nodes of"),
    ];
    let harms: Vec<_> = harms
        .iter()
        .filter(|(count, _)| *count > 0)
        .map(|(count, verb)| format!("{verb} {}", counted(*count, "running pool")))
        .collect();
    let errors = review.findings.iter().filter(|finding| finding.is_error()).count();
    let effect = match (changed, review.pools.len()) {
        (_, 0) => return "The plan has no node pool.".into(),
        (0, all) => format!("The plan changes none of its {}.", counted(all, "pool")),
        (_, all) if harms.is_empty() => {
            format!("The plan changes {changed} of {}, and deletes or rolls none.", counted(all, "pool"))
        }
        (_, all) => format!("The plan changes {changed} of {}. It {}.", counted(all, "pool"), all_of(harms)),
    };
    format!("{effect} {}, {}.", counted(errors, "error"), counted(review.findings.len() - errors, "warning"))
}

/// No line starts with the user's text, so that cannot end a fenced block or command a CI runner.
fn lines(lines: impl IntoIterator<Item = String>) -> String {
    lines.into_iter().map(|line| harmless(&line) + "\n").collect()
}

fn finding(finding: &Finding) -> String {
    let path = finding.pointer.as_terraform_path();
    let subject = finding
        .address
        .as_ref()
        .map(|address| format!("  in {address}{}{path}", if path.is_empty() { "" } else { ", at " }));
    let level = if finding.is_error() { "error" } else { "warning" };
    lines([format!("{level}[{}]: {}", finding.rule, finding.message)].into_iter().chain(subject))
}

fn details(pool: &ReviewedPool) -> String {
    let head = format!("{} {} (nodes: {})", action(&pool.impact), pool.address, consequence(&pool.impact));
    let changes = pool
        .impact
        .changes
        .iter()
        .map(|change| describe(change, &change.pointer.as_terraform_path(), pool.impact.action));
    lines([head].into_iter().chain(pool.reason.iter().map(|reason| format!("  {reason}"))).chain(changes))
}

fn drift(drift: &Drift) -> String {
    let fate = |is_undone: bool| if is_undone { "this apply undoes it" } else { "this apply leaves it" };
    let head = if drift.deleted {
        format!("deleted {} ({})", drift.address, fate(drift.undone))
    } else {
        format!("changed {}", drift.address)
    };
    let values = drift.changes.iter().map(|change| {
        format!(
            "  ~ {}: {} -> {} ({})",
            change.pointer.as_terraform_path(),
            brief(&change.from),
            brief(&change.to),
            fate(change.undone)
        )
    });
    lines([head].into_iter().chain(values))
}

struct Section {
    title: &'static str,
    pieces: Vec<String>,
    /// A reviewer need not open it.
    is_aside: bool,
}

/// Those that have something in them.
fn sections(review: &Review) -> impl Iterator<Item = Section> {
    let findings =
        |are_errors: bool| review.findings.iter().filter(|one| one.is_error() == are_errors).map(finding).collect();
    let unchecked = in_words(review.unchecked.iter().map(|one| (one.address.clone(), &one.reason)));
    let all = [
        ("Errors", findings(true), false),
        ("Changes", touched(review).into_iter().map(details).collect(), false),
        (
            "Changed outside Terraform",
            review.drift.iter().map(drift).collect(),
            !review.drift.iter().any(|drift| drift.undone),
        ),
        ("Warnings", findings(false), false),
        ("Not checked", unchecked.split_inclusive('\n').map(Into::into).collect::<Vec<_>>(), true),
    ];
    all.into_iter()
        .map(|(title, pieces, is_aside)| Section { title, pieces, is_aside })
        .filter(|section| !section.pieces.is_empty())
}

pub fn text(review: &Review) -> String {
    let section = |Section { title, pieces, .. }| format!("{title}:\n{}\n", pieces.concat());
    sections(review).map(section).chain([verdict(review), "\n".into()]).collect()
}

pub fn markdown(review: &Review) -> String {
    let row = |pool: &&ReviewedPool| {
        // In a code span nothing formats, links or mentions. These two could end the span or the cell.
        let address = harmless(&pool.address).replace(['`', '|'], "?");
        let emphasis = if pool.impact.destructive { "**" } else { "" };
        format!("| `{address}` | {emphasis}{}{emphasis} | {} |\n", action(&pool.impact), consequence(&pool.impact))
    };
    let rows =
        Some(fitted(touched(review).iter().map(row), LONGEST_SECTION, "more pool")).filter(|rows| !rows.is_empty());
    let table =
        rows.map(|rows| format!("\n| Pool | Action | Running nodes |\n|---|---|---|\n{rows}")).unwrap_or_default();
    let section = |Section { title, pieces, is_aside }| {
        let block = format!("```text\n{}```\n", fitted(pieces.into_iter(), LONGEST_SECTION, "other"));
        if is_aside {
            format!("\n<details><summary>{title}</summary>\n\n{block}\n</details>\n")
        } else {
            format!("\n#### {title}\n\n{block}")
        }
    };
    format!("### Node pools\n\n{}\n{table}{}", verdict(review), sections(review).map(section).collect::<String>())
}

pub fn annotations(review: &Review) -> String {
    let annotation = |level: &str, title: &str, text: String| {
        format!("::{level} title={title}::{}\n", text.lines().map(escaped).collect::<Vec<_>>().join("%0A"))
    };
    let of_findings = review
        .findings
        .iter()
        .map(|one| annotation(if one.is_error() { "error" } else { "warning" }, &one.rule, finding(one)));
    let of_pools =
        touched(review).into_iter().filter_map(|pool| match (pool.impact.destructive, pool.impact.nodes_cycled) {
            (true, _) => Some(annotation("warning", "A running pool is deleted", details(pool))),
            (_, true) => Some(annotation("notice", "Nodes are rolled", details(pool))),
            _ => None,
        });
    let unchecked = sections(review)
        .filter(|section| section.title == "Not checked")
        .map(|section| format!("Not checked:\n{}", section.pieces.concat()));
    of_findings.chain(of_pools).chain(unchecked).chain([verdict(review), "\n".into()]).collect()
}
