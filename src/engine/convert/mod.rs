//! Makes a pool of one kind into the nearest pool of another: the source's reading goes to the target's writer.
//!
//! The target's own rules judge the result, and whatever of the source did not get into it is reported.

mod entries;
mod losses;
mod machines;
mod numbers;
mod writer;

use std::collections::BTreeMap;

use serde::Serialize;
use utoipa::ToSchema;

pub use self::writer::{NameForm, Writer};
use crate::base::{Pointer, all_of};
use crate::catalog::kinds;
use crate::engine::capacity;
use crate::engine::check::{Checked, check_alone};
use crate::model::{Check, Example, Finding, Kind, Level, Pool, Report, Rule};

pub const RULES: &[&Rule] = &[&DROPPED, &APPROXIMATED, &NEEDS_INPUT, &IMPOSSIBLE];

/// Each round leaves out what the target refused in the last, up to the limit on findings.
const ROUNDS: usize = 8;

#[derive(Debug, Serialize, ToSchema)]
pub struct Conversion {
    pub pool: Pool,
    /// What was dropped or approximated. They point into the source pool.
    pub findings: Vec<Finding>,
    pub findings_truncated: bool,
}

impl Conversion {
    pub fn new(pool: Pool, mut report: Report) -> Self {
        report.settle();
        Self { pool, findings_truncated: report.is_truncated(), findings: report.into_findings() }
    }
}

/// Takes a pool as it was sent, so that findings point into that. The report is its own if it is not valid.
pub fn convert_input(mut source: Checked<Pool>, to: &'static Kind) -> Result<Conversion, Report> {
    let report = std::mem::take(&mut source.report);
    let pool = source.value.take().filter(|_| report.is_valid()).ok_or(report)?;
    match convert(&pool, to) {
        Ok(conversion) => {
            source.extend(conversion.findings);
            Ok(Conversion { findings: source.report.into_findings(), ..conversion })
        }
        Err(reasons) => {
            source.extend(reasons.into_findings());
            Err(source.report)
        }
    }
}

/// Takes a valid pool, and gives one. The error says why no such pool can exist there.
pub fn convert(source: &Pool, to: &'static Kind) -> Result<Conversion, Report> {
    let write = source.kind.hooks.capacity.write.and(to.hooks.capacity.write).ok_or_else(not_convertible)?;
    if source.kind == to {
        return Ok(Conversion::new(source.clone(), Report::default()));
    }
    let facts = capacity::read(source);
    let (mut refused, mut round) = (BTreeMap::new(), 1);
    loop {
        let mut writer = Writer::new(source, to, &refused);
        write(&facts, &mut writer);
        let mut draft = writer.finish(&facts);
        if !draft.report.is_valid() {
            return Err(only_errors(draft.report));
        }
        let faults = match check_alone(std::mem::take(&mut draft.pool).into()).into_valid() {
            Ok(pool) => {
                losses::report(source, to, &draft.carried, &refused, &mut draft.report);
                return Ok(Conversion::new(pool, draft.report));
            }
            Err(faults) => faults,
        };
        let mut report = Report::default();
        for fault in faults.into_findings().into_iter().filter(Finding::is_error) {
            match draft.origin(&fault.pointer) {
                Some(origin) if origin.is_optional && round < ROUNDS => {
                    refused.insert(origin.at.clone(), fault.message);
                }
                origin => {
                    let at = origin.map_or_else(|| Pointer::new("/spec"), |origin| origin.at.clone());
                    report.add(&IMPOSSIBLE, &at, format!("No {} can have this. {}", title(to), fault.message));
                }
            }
        }
        if !report.is_valid() {
            return Err(report);
        }
        round += 1;
    }
}

fn title(kind: &Kind) -> &str {
    &kind.schema().title
}

fn only_errors(report: Report) -> Report {
    let mut errors = Report::default();
    errors.extend(report.into_findings().into_iter().filter(Finding::is_error));
    errors
}

fn not_convertible() -> Report {
    let names = kinds::ALL.iter().filter(|kind| kind.hooks.capacity.write.is_some()).map(|kind| kind.name);
    let message = format!("Only kinds that launch their own machines convert. They are {}.", all_of(names));
    let mut report = Report::default();
    report.add(&IMPOSSIBLE, &Pointer::new("/kind"), message);
    report
}

const DROPPED: Rule = Rule {
    id: "convert-dropped",
    level: Level::Warning,
    reason: "A conversion carries only what the clouds have in common, and only what the target's rules allow.",
    remedy: "If the new pool needs it, set the target's nearest argument yourself.",
    source: "Poolsmith",
    example: Example::Conversion(r#"{"spec": {"version": "1.34"}}"#, "google_container_node_pool"),
    check: Check::Inline,
};

const APPROXIMATED: Rule = Rule {
    id: "convert-approximated",
    level: Level::Warning,
    reason: "The target has nothing that is exactly the same, so the new pool has the nearest that it allows.",
    remedy: "Check that the new value suits the workload.",
    source: "Poolsmith",
    example: Example::Conversion(r#"{"spec": {"disk_size": 20}}"#, "azurerm_kubernetes_cluster_node_pool"),
    check: Check::Inline,
};

const NEEDS_INPUT: Rule = Rule {
    id: "convert-needs-input",
    level: Level::Warning,
    reason: "The cluster, network and credentials on the other cloud do not follow from the source pool.",
    remedy: "Give Terraform a value for each variable, or write the values into the new pool.",
    source: "Poolsmith",
    example: Example::Conversion("{}", "tencentcloud_kubernetes_node_pool"),
    check: Check::Inline,
};

const IMPOSSIBLE: Rule = Rule {
    id: "convert-impossible",
    level: Level::Unwaivable,
    reason: "The target has no pool that could run the same workload.",
    remedy: "Choose another target, or change what the finding points at.",
    source: "Poolsmith",
    example: Example::Conversion(
        r#"{"spec": {"instance_types": ["m7g.large"], "ami_type": "AL2023_ARM_64_STANDARD"}}"#,
        "google_container_azure_node_pool",
    ),
    check: Check::Inline,
};
