//! Reads pools and settings, as people write them, into the normal form, and finds the faults of shape.

mod markers;
mod reader;
mod relocate;
mod scalar;
mod settings;

use std::cell::LazyCell;
use std::collections::HashSet;
use std::sync::Arc;

use serde_json::{Value, json};

pub use self::reader::UNKNOWN_ARGUMENT;
use self::reader::{Reader, Region};
pub use self::scalar::whole_number;
pub use self::settings::read_settings;
use crate::base::{Document, PackedDocument, Pointer, closest, either, quoted};
use crate::engine::check::schema;
use crate::model::{
    Admitted, Catalog, Check, Example, Finding, Kind, Level, POOL_SCHEMA, Pool, Report, Rule, Settings, SpecValue,
    Stack,
};

pub const RULES: &[&[&Rule]] =
    &[&[&DUPLICATE_KEY, &KIND, &POOL_NAME], reader::RULES, scalar::RULES, markers::RULES, settings::RULES];

/// Input in its normal form.
#[derive(Debug)]
pub struct Parsed<T> {
    /// `None` if too little could be read. It holds `null` where a value could not be, so store it only if valid.
    pub value: Option<T>,
    /// What reading found.
    pub report: Report,
    input: PackedDocument,
}

impl<T> Parsed<T> {
    /// Makes findings that point into the normal form point into the input.
    pub fn relocate(&self, findings: &mut [Finding]) {
        let input = LazyCell::new(|| self.input.unpack().value);
        findings.iter_mut().for_each(|finding| relocate::to_input(finding, &input));
    }

    pub fn into_valid(self) -> Result<T, Report> {
        self.value.filter(|_| self.report.is_valid()).ok_or(self.report)
    }
}

pub type ParsedPool = Parsed<Arc<Pool>>;

impl ParsedPool {
    /// The pool's name, even if the rest could not be read.
    pub fn name(&self) -> Option<String> {
        let given = || self.input.unpack().value["name"].as_str().map(Into::into);
        self.value.as_ref().map_or_else(given, |pool| Some(pool.name.clone())).filter(|name| !name.is_empty())
    }
}

/// What a request or a command's files bring to a stack.
#[derive(Debug, Default)]
pub struct Submission {
    pub pools: Vec<ParsedPool>,
    pub settings: Option<Parsed<Settings>>,
}

impl Submission {
    pub fn new(mut pools: Vec<ParsedPool>, settings: Option<Parsed<Settings>>) -> Self {
        let mut seen = HashSet::new();
        for Parsed { value, report, .. } in &mut pools {
            if let Some(pool) = value.as_ref().filter(|pool| !pool.name.is_empty() && !seen.insert(pool.name.clone())) {
                let message =
                    format!("Another pool here is also named {}. Give each its own name.", quoted(&pool.name));
                report.add(&POOL_NAME, &Pointer::new("/name"), message);
            }
        }
        Self { pools, settings }
    }

    /// The pools that could be read, and have a name.
    pub fn named_pools(&self) -> impl Iterator<Item = &Arc<Pool>> {
        self.pools.iter().flat_map(|parsed| &parsed.value).filter(|pool| !pool.name.is_empty())
    }

    /// Reading found no error.
    pub fn is_whole(&self) -> bool {
        self.pools
            .iter()
            .map(|pool| &pool.report)
            .chain(self.settings.iter().map(|one| &one.report))
            .all(Report::is_valid)
    }

    /// As a stack that is stored nowhere.
    pub fn to_stack(&self, catalog: &Catalog) -> Stack {
        let settings = self.settings.as_ref().and_then(|parsed| parsed.value.clone()).unwrap_or_default();
        // Settings that list their providers, even as none, are a real stack's. An alias that is missing there is a slip.
        let lists_providers = |parsed: &Parsed<Settings>| parsed.input.unpack().value["providers"].is_object();
        let is_real = !settings.providers.is_empty() || self.settings.as_ref().is_some_and(lists_providers);
        let build = if is_real { Stack::new } else { Stack::standalone };
        build(self.named_pools().cloned(), settings, catalog)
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

/// `settings` say which versions of its provider the pool is for.
pub fn read_pool(mut document: Document, naming: Naming, settings: &Settings, catalog: &Catalog) -> ParsedPool {
    let (pool, report) = read_pool_in_place(&mut document, naming, settings, catalog);
    Parsed { value: pool.map(Arc::new), report, input: document.into() }
}

/// What reading a stored pool finds under today's schemas.
pub fn reread(pool: &Pool, settings: &Settings, catalog: &Catalog) -> Report {
    read_pool_in_place(&mut pool.to_document(), Naming::Required, settings, catalog).1
}

/// Puts in normal form what Terraform would make of a pool's arguments.
pub fn read_evaluated(spec: &Value, kind: &'static Kind, admitted: Admitted, report: &mut Report) -> Value {
    let mut reader = Reader { provider: Some((kind, admitted)), ..Reader::new(Region::Evaluated, report) };
    reader.block(spec, kind.spec(), &Pointer::new("/spec"))
}

fn read_pool_in_place(
    document: &mut Document,
    naming: Naming,
    settings: &Settings,
    catalog: &Catalog,
) -> (Option<Pool>, Report) {
    let input = &mut document.value;
    let waive = input["waive"].as_array().map_or(std::slice::from_ref(&input["waive"]), Vec::as_slice);
    let waived: Vec<String> = waive.iter().filter_map(|id| Some(catalog.rule(id.as_str()?)?.id.into())).collect();
    let mut report = Report::waiving(&waived);
    report_duplicates(&document.duplicates, &mut report);

    // The spec is read against its kind, which is known only once the other fields are.
    let spec = input.as_object_mut().and_then(|fields| fields.remove("spec"));
    let pool = read_fields(input, spec.as_ref(), naming, settings, catalog, &mut report);
    if let Some(spec) = spec {
        input["spec"] = spec;
    }
    (pool, report)
}

fn read_fields(
    input: &Value,
    spec: Option<&Value>,
    naming: Naming,
    settings: &Settings,
    catalog: &Catalog,
    report: &mut Report,
) -> Option<Pool> {
    let mut fields = Reader::new(Region::Fields, report).block(input, &POOL_SCHEMA, &Pointer::ROOT);
    fields.as_object()?;
    settle_name(&mut fields, naming, report);
    schema::check_limits(&SpecValue::root(&fields, &POOL_SCHEMA), catalog, report);
    let kind = find_kind(fields["kind"].as_str()?, catalog, report)?;

    let no_arguments = json!({});
    let spec = spec.filter(|spec| !spec.is_null()).unwrap_or(&no_arguments);
    let mut fields = reader::without_unreadable(&fields);
    let chosen = kind.provider_named(fields["terraform"]["provider"].as_str().unwrap_or_default());
    let provider = settings.admitted(chosen).map(|admitted| (kind, admitted));
    fields["spec"] =
        Reader { provider, ..Reader::new(Region::Spec, report) }.block(spec, kind.spec(), &Pointer::new("/spec"));
    decoded(Pool::decode(fields, catalog), report)
}

/// What a schema admits fits its Rust type, and a test holds the two together. Should it not, nothing may be dropped in silence.
fn decoded<T>(value: serde_json::Result<T>, report: &mut Report) -> Option<T> {
    if value.is_err() && report.is_valid() {
        report.add(&scalar::WRONG_TYPE, &Pointer::ROOT, "The fields do not have the documented form.");
    }
    value.ok()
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
    reason: "A pool is checked and rendered by its kind's schema, and its kind is part of its address.",
    remedy: "Use a kind from /v1/kinds. To change a stored pool's kind, create a pool under another name.",
    source: "Poolsmith",
    example: Example::Text(r#"{"kind": "aws_eks_nodegroup", "spec": {}}"#),
    check: Check::Inline,
};

fn find_kind(name: &str, catalog: &Catalog, report: &mut Report) -> Option<&'static Kind> {
    let kind = catalog.kind(name);
    if kind.is_none() {
        let (pointer, names) = (Pointer::new("/kind"), || catalog.kinds.iter().map(|kind| kind.name));
        let meant = closest(name, names());
        let message =
            format!("There is no kind {}. Use {}.", quoted(name), meant.map_or_else(|| either(names()), Into::into));
        report.add(&KIND, &pointer, message).suggest(meant);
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

fn settle_name(fields: &mut Value, naming: Naming, report: &mut Report) {
    match naming {
        Naming::Given(name) => fields["name"] = name.into(),
        _ if fields.get("name").is_some() => {}
        Naming::Optional => fields["name"] = "this".into(),
        Naming::Required => {
            report.add(&POOL_NAME, &Pointer::new("/name"), "The pool needs a name.");
        }
    }
}
