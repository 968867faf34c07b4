//! Reads pools and settings as people write them, and says all that is wrong with them.
//!
//! Reading (`reader`) gives the normal form and finds faults of shape. The other modules then check that form.

mod expressions;
mod formats;
mod limits;
mod markers;
mod reader;
mod relocate;
mod scalar;
mod settings;
mod stack;
mod suggest;
mod terraform;
mod variables;

use std::cell::LazyCell;

use serde::Deserialize;
use serde_json::{Value, json};

pub use self::expressions::TOO_DEEP;
pub use self::formats::go_duration_seconds;
pub use self::reader::UNKNOWN_ARGUMENT;
use self::reader::{Reader, Region};
pub use self::scalar::whole_number;
pub use self::settings::check_settings;
pub use self::stack::{StackReport, check_stack, refuse_imports};
pub use self::suggest::{closest, same_choice};
use crate::base::{Document, Pointer, either, quoted};
use crate::catalog::kinds;
use crate::model::{
    Check, Example, FIELDS, Finding, Kind, Level, Operation, Pool, Report, Reporter, Rule, Settings, SpecValue, Stack,
    Terraform, rule,
};

pub fn rules() -> impl Iterator<Item = &'static Rule> {
    let files = [
        reader::RULES,
        scalar::RULES,
        markers::RULES,
        limits::RULES,
        formats::RULES,
        expressions::RULES,
        terraform::RULES,
    ];
    files.into_iter().chain([RULES, settings::RULES, variables::RULES, stack::RULES]).flatten().copied()
}

const RULES: &[&Rule] = &[&DUPLICATE_KEY, &KIND, &POOL_NAME, &WAIVER];

/// Input in its normal form, and what is wrong with it.
#[derive(Clone, Debug)]
pub struct Checked<T> {
    /// `None` if too little could be read. It holds `null` where a value could not be, so store it only if valid.
    pub value: Option<T>,
    pub report: Report,
    /// As JSON text, which takes a tenth of a tree's memory. Few pools have a finding that needs it again.
    input: String,
}

impl<T> Checked<T> {
    fn new(value: Option<T>, mut report: Report, input: Value) -> Self {
        report.settle();
        report.findings_mut().iter_mut().for_each(|finding| relocate::to_input(finding, &input));
        Self { value, report, input: serde_json::to_string(&input).unwrap_or_default() }
    }

    /// For a value that was checked before.
    pub fn clean(value: T) -> Self {
        Self { value: Some(value), report: Report::default(), input: String::new() }
    }

    /// Adds findings that point into the normal form.
    pub fn extend(&mut self, mut findings: Vec<Finding>) {
        let input = LazyCell::new(|| self.input());
        findings.iter_mut().for_each(|finding| relocate::to_input(finding, &input));
        self.report.extend(findings);
    }

    fn input(&self) -> Value {
        serde_json::from_str(&self.input).unwrap_or_default()
    }

    pub fn into_valid(self) -> Result<T, Report> {
        self.value.filter(|_| self.report.is_valid()).ok_or(self.report)
    }
}

impl Checked<Pool> {
    /// The pool's name, even if the rest could not be read.
    pub fn name(&self) -> Option<String> {
        let given = || self.input()["name"].as_str().map(Into::into);
        self.value.as_ref().map_or_else(given, |pool| Some(pool.name.clone())).filter(|name| !name.is_empty())
    }
}

/// Where a pool's name comes from.
#[derive(Clone, Copy, Debug)]
pub enum Naming<'a> {
    /// The document must give it.
    Required,
    /// The document may give it; else it is `this`.
    Optional,
    /// The caller gives it, so that one file can be stored under several names.
    Given(&'a str),
}

/// Checks one pool by itself.
pub fn check_pool(document: Document, naming: Naming<'_>) -> Checked<Pool> {
    let Document { value: mut input, duplicates } = document;
    let waive = input["waive"].as_array().map_or(std::slice::from_ref(&input["waive"]), Vec::as_slice);
    let waived: Vec<String> =
        waive.iter().filter_map(|id| rule::find(id.as_str()?)).map(|rule| rule.id.into()).collect();
    let mut report = Report::waiving(&waived);
    report_duplicates(&duplicates, &mut report);

    // The spec is read against its kind, which is known only once the other fields are.
    let spec = input.as_object_mut().and_then(|fields| fields.remove("spec"));
    let pool = read_pool(&input, spec.as_ref(), naming, &mut report);
    if let Some(spec) = spec {
        input["spec"] = spec;
    }
    if let Some(pool) = &pool {
        check_rules(pool, &mut report);
    }
    Checked::new(pool, report, input)
}

/// Checks pools that would share one file, each by itself and then all together.
pub fn check_together(documents: Vec<Document>, naming: Naming<'_>) -> Vec<Checked<Pool>> {
    let mut checked: Vec<_> = documents.into_iter().map(|document| check_pool(document, naming)).collect();
    report_repeated_names(&mut checked);
    let stack = Stack::standalone(checked.iter().filter_map(|one| one.value.clone()), Settings::default());
    let mut across = check_stack(&stack).pools;
    for one in checked.iter_mut().rev() {
        if let Some(report) = one.value.as_ref().and_then(|pool| across.remove(&pool.name)) {
            one.extend(report.into_findings());
        }
    }
    checked
}

/// Checks a pool as the only one in its file.
pub fn check_alone(document: Document) -> Checked<Pool> {
    check_together(vec![document], Naming::Optional).remove(0)
}

pub fn report_repeated_names(checked: &mut [Checked<Pool>]) {
    let mut seen = std::collections::HashSet::new();
    for Checked { value, report, .. } in checked {
        if let Some(pool) = value.as_ref().filter(|pool| !pool.name.is_empty() && !seen.insert(pool.name.clone())) {
            let message = format!("Another pool here is also named {}. Give each its own name.", quoted(&pool.name));
            report.add(&POOL_NAME, &Pointer::new("/name"), message);
            report.settle();
        }
    }
}

/// Checks a stored pool again, under today's rules.
pub fn check_stored(pool: &Pool) -> Checked<Pool> {
    check_pool(serde_json::to_value(pool).unwrap_or_default().into(), Naming::Required)
}

fn read_pool(input: &Value, spec: Option<&Value>, naming: Naming<'_>, report: &mut Report) -> Option<Pool> {
    let mut fields = Reader::new(Region::Fields, report).block(input, &FIELDS, &Pointer::ROOT);
    fields.as_object()?;
    settle_name(&mut fields, naming, report);
    limits::check(&SpecValue::root(&fields, &FIELDS), report);
    let kind = find_kind(fields["kind"].as_str()?, report)?;

    let no_arguments = json!({});
    let spec = spec.filter(|spec| !spec.is_null()).unwrap_or(&no_arguments);
    let spec = Reader::new(Region::Spec, report).block(spec, kind.spec(), &Pointer::new("/spec"));
    let text = |field: &str| fields[field].as_str().unwrap_or_default().to_owned();
    Some(Pool {
        name: text("name"),
        kind,
        description: text("description"),
        spec,
        terraform: Terraform::deserialize(reader::without_unreadable(&fields["terraform"])).unwrap_or_default(),
        autoscaler_owns_size: fields["autoscaler_owns_size"] == true,
        waive: Vec::deserialize(&fields["waive"]).unwrap_or_default(),
    })
}

fn check_rules(pool: &Pool, report: &mut Report) {
    let spec = pool.spec();
    limits::check(&spec, report);
    for rule in pool.kind.rules() {
        match rule.check {
            Check::Spec(check) => check(&spec, &mut Reporter::new(rule, report)),
            Check::Pool(check) => check(pool, &mut Reporter::new(rule, report)),
            _ => {}
        }
    }
    if pool.terraform.import_id.is_some() || !pool.terraform.moved_from.is_empty() {
        report.excuse_running_pool();
    }
    expressions::check_pool(pool, report);
    terraform::check(pool, report);
    check_waivers(pool, report);
}

pub const DUPLICATE_KEY: Rule = Rule {
    id: "duplicate-key",
    level: Level::Unwaivable,
    reason: "Readers disagree on which value of a repeated key counts, and Terraform refuses the file.",
    remedy: "Keep one of the values.",
    source: "RFC 8259, section 4",
    example: Example::Text(r#"{"kind": "aws_eks_node_group", "spec": {"disk_size": 20, "disk_size": 50}}"#),
    check: Check::Inline,
};

fn report_duplicates(duplicates: &[Pointer], report: &mut Report) {
    for pointer in duplicates {
        let key = quoted(&pointer.tokens().next_back().unwrap_or_default());
        report.add(
            &DUPLICATE_KEY,
            pointer,
            format!("The key {key} is a duplicate: it is given more than once. Keep one."),
        );
    }
}

pub const KIND: Rule = Rule {
    id: "kind",
    level: Level::Unwaivable,
    reason: "A pool is checked and rendered by its kind's description, and its kind is part of its address.",
    remedy: "Use a kind from /v1/kinds. To change a stored pool's kind, create a pool under another name.",
    source: "Poolsmith",
    example: Example::Text(r#"{"kind": "aws_eks_nodegroup", "spec": {}}"#),
    check: Check::Inline,
};

fn find_kind(name: &str, report: &mut Report) -> Option<&'static Kind> {
    let kind = kinds::find(name);
    if kind.is_none() {
        let (pointer, names) = (Pointer::new("/kind"), || kinds::ALL.iter().map(|kind| kind.name));
        let meant = closest(name, names());
        let message =
            format!("There is no kind {}. Use {}.", quoted(name), meant.map_or_else(|| either(names()), Into::into));
        report.add(&KIND, &pointer, message).fix(meant.map(|meant| Operation::replace(&pointer, meant)));
    }
    kind
}

pub const POOL_NAME: Rule = Rule {
    id: "pool-name",
    level: Level::Unwaivable,
    reason: "The name is the Terraform resource name. Under another name, Terraform would destroy the pool and make a new one.",
    remedy: "Use up to 128 letters, digits, underscores and hyphens, not starting with a digit or hyphen. To rename a pool, \
             delete it and create the new one with terraform.moved_from, in one batch.",
    source: "Terraform language: identifiers",
    example: Example::Pool(r#"{"name": "web.v2"}"#),
    check: Check::Inline,
};

fn settle_name(fields: &mut Value, naming: Naming<'_>, report: &mut Report) {
    match naming {
        Naming::Given(name) => fields["name"] = name.into(),
        _ if fields.get("name").is_some() => {}
        Naming::Optional => fields["name"] = "this".into(),
        Naming::Required => {
            report.add(&POOL_NAME, &Pointer::new("/name"), "The pool needs a name.");
        }
    }
}

const WAIVER: Rule = Rule {
    id: "waiver",
    level: Level::Warning,
    reason: "A waiver of a rule that does not exist, or of a type, safety or guardrail rule, does nothing.",
    remedy: "Correct the id or remove it.",
    source: "Poolsmith",
    example: Example::Pool(r#"{"waive": ["wrong-type"]}"#),
    check: Check::Inline,
};

fn check_waivers(pool: &Pool, report: &mut Report) {
    for (index, id) in pool.waive.iter().enumerate().take(crate::base::limits::FINDINGS + 1) {
        let pointer = Pointer::new("/waive").index(index);
        match rule::find(id) {
            Some(rule) if rule.level == Level::Unwaivable => {
                report
                    .add(&WAIVER, &pointer, format!("The rule {id} cannot be waived."))
                    .fix(Operation::remove(&pointer));
            }
            Some(_) => {}
            None => {
                let meant = closest(id, rule::all().map(|rule| rule.id));
                let advice =
                    meant.map_or("See /v1/rules for the ids.".into(), |meant| format!("Did you mean {meant}?"));
                let finding = report.add(&WAIVER, &pointer, format!("There is no rule {}. {advice}", quoted(id)));
                finding.fix(meant.map(|meant| Operation::replace(&pointer, meant)));
            }
        }
    }
}
