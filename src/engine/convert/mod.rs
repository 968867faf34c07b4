//! Makes a pool of one kind into the nearest pool of another: the source's reading goes to the target's writer.
//!
//! The target's own rules judge the result, and whatever of the source did not get into it is reported.

mod losses;

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::Serialize;
use utoipa::ToSchema;

use crate::base::{Document, Pointer, all_of};
use crate::engine::{check_alone, read_running};
use crate::model::convert::IMPOSSIBLE;
use crate::model::{Catalog, Finding, Kind, Pool, Report, Writer};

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
pub fn convert_input(document: Document, to: &'static Kind, catalog: &Catalog) -> Result<Conversion, Report> {
    let source = check_alone(document, catalog);
    let Some(pool) = source.value.as_ref().filter(|_| source.report.is_valid()) else { return Err(source.report) };
    let mut result = convert(pool, to, catalog);
    source.relocate(match &mut result {
        Ok(conversion) => &mut conversion.findings,
        Err(reasons) => reasons.findings_mut(),
    });
    result
}

/// Takes a valid pool, and gives one. The error says why no such pool can exist there.
pub fn convert(source: &Pool, to: &'static Kind, catalog: &Catalog) -> Result<Conversion, Report> {
    let write =
        source.kind.hooks.capacity.write.and(to.hooks.capacity.write).ok_or_else(|| not_convertible(catalog))?;
    if source.kind == to {
        return Ok(Conversion::new(source.clone(), Report::default()));
    }
    let facts = read_running(source, None);
    let (mut refused, mut round) = (BTreeMap::new(), 1);
    loop {
        let mut writer = Writer::new(source, to, &refused);
        write(&facts, &mut writer);
        let mut draft = writer.finish(&facts);
        if !draft.report.is_valid() {
            draft.report.extract(|finding| !finding.is_error());
            return Err(draft.report);
        }
        let faults = match check_alone(std::mem::take(&mut draft.pool).into(), catalog).into_valid() {
            Ok(pool) => {
                losses::report(source, to, &draft.carried, &refused, &mut draft.report);
                return Ok(Conversion::new(Arc::unwrap_or_clone(pool), draft.report));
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
                    report.add(&IMPOSSIBLE, &at, format!("No {} can have this. {}", to.title(), fault.message));
                }
            }
        }
        if !report.is_valid() {
            return Err(report);
        }
        round += 1;
    }
}

fn not_convertible(catalog: &Catalog) -> Report {
    let names = catalog.kinds.iter().filter(|kind| kind.hooks.capacity.write.is_some()).map(|kind| kind.name);
    let message = format!("Only kinds that launch their own machines convert. They are {}.", all_of(names));
    let mut report = Report::default();
    report.add(&IMPOSSIBLE, &Pointer::new("/kind"), message);
    report
}
