//! Whether one pool keeps to the guardrails. The totals of a stack are for `write` to check.

use std::collections::HashSet;

use serde_json::Value;
use wildmatch::WildMatch;

use super::views::View;
use super::{Guardrails, Views, rules};
use crate::base::{DYNAMIC, Pointer, either, quoted};
use crate::engine::capacity::{Entries, Fact, State};
use crate::model::{Argument, Finding, Pool, Report, Rule};

/// What to do about a guarded value that cannot be told.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Doubts {
    Refuse,
    /// For a write that is refused anyway, in which a value may just be unreadable.
    Skip,
}

pub fn check(guardrails: &Guardrails, views: &Views<'_>, doubts: Doubts) -> Vec<Finding> {
    let pool = views.pool;
    let mut checker =
        Checker { guardrails, pool, doubts, cause: None, seen: HashSet::new(), report: Report::default() };
    checker.adoption();
    checker.references();
    if guardrails.bound_values() && !pool.kind.is_data_source() {
        checker.unknown_arguments(&pool.spec, pool.kind.spec(), &Pointer::new("/spec"));
        views.all.iter().for_each(|view| checker.values(view));
    }
    checker.report.into_findings()
}

struct Checker<'a> {
    guardrails: &'a Guardrails,
    pool: &'a Pool,
    doubts: Doubts,
    /// Of the view that is being checked.
    cause: Option<&'static str>,
    seen: HashSet<(&'static str, Pointer)>,
    report: Report,
}

impl Checker<'_> {
    fn refuse(&mut self, rule: &Rule, at: &Pointer, message: String) {
        if self.seen.insert((rule.id, at.clone())) {
            self.report.add(rule, at, self.cause.map_or_else(|| message.clone(), |cause| format!("{message} {cause}")));
        }
    }

    /// `bound` says what the stack does, as in "This stack bounds its nodes".
    fn doubt<T>(&mut self, rule: &Rule, fact: &Fact<T>, bound: &str) {
        let why = match (&fact.state, &fact.caveat) {
            (State::Expression(_), _) => "An expression could give anything, so write a plain value.",
            (State::Likely(_), Some(caveat)) => caveat,
            (_, Some(caveat)) if self.cause.is_none() => caveat,
            _ => "Write it as a plain value.",
        };
        if self.doubts == Doubts::Refuse {
            self.refuse(rule, &fact.at, format!("This stack {bound}, and that cannot be told here. {why}"));
        }
    }

    fn values(&mut self, view: &View) {
        let (guardrails, facts) = (self.guardrails, &view.facts);
        self.cause = view.cause;
        self.size(view);
        self.machine_types(&facts.machines);
        self.required(&rules::REQUIRED_TAGS, &guardrails.required_tags, &facts.tags, "tag");
        self.required(&rules::REQUIRED_LABELS, &guardrails.required_labels, &facts.labels, "label");
        let switches = [
            (&rules::SPOT, guardrails.allow_spot, &facts.spot, "allows no spot machines"),
            (&rules::PUBLIC_IP, guardrails.allow_public_ip, &facts.public_ip, "allows no public IP addresses"),
        ];
        for (rule, _, fact, bound) in switches.into_iter().filter(|(_, allowed, ..)| *allowed == Some(false)) {
            match fact.known() {
                Some(false) => {}
                Some(true) => self.refuse(rule, &fact.at, format!("This stack {bound}.")),
                None => self.doubt(rule, fact, bound),
            }
        }
    }

    fn size(&mut self, View { facts, summary, .. }: &View) {
        let (guardrails, peak) = (self.guardrails, facts.size.peak());
        let Some(nodes) = summary.max_nodes else {
            let cause = match self.pool.copies() {
                None => self.copies(),
                Some(_) if peak.known().is_some() => peak.clone().noting("The number is too large to count."),
                Some(_) => peak.clone(),
            };
            let bounds = [
                (&rules::MAX_POOL_NODES, guardrails.max_pool_nodes, "bounds the nodes of a pool"),
                (&rules::MAX_NODES, guardrails.max_nodes, "bounds its nodes"),
                (&rules::MAX_VCPUS, guardrails.max_vcpus, "bounds its vCPUs"),
            ];
            for (rule, _, bound) in bounds.into_iter().filter(|(_, limit, _)| limit.is_some()) {
                self.doubt(rule, &cause, bound);
            }
            return;
        };
        if let Some(limit) = guardrails.max_pool_nodes.filter(|limit| nodes > *limit) {
            let copies = self.pool.copies().filter(|copies| *copies > 1);
            let copies = copies.map(|copies| format!(" in its {copies} copies")).unwrap_or_default();
            let caveat = peak.caveat.as_ref().map(|caveat| format!(" {caveat}")).unwrap_or_default();
            let message = format!("The pool can have {nodes} nodes{copies}, and this stack allows {limit}.{caveat}");
            self.refuse(&rules::MAX_POOL_NODES, &peak.at, message);
        }
        if guardrails.max_vcpus.is_some() && summary.max_vcpus.is_none() {
            let lookup = self.pool.kind.hooks.capacity.machines.lookup;
            let is_unknown = |name: &&Fact<String>| name.known().is_none_or(|name| lookup(name).vcpus.is_none());
            match facts.machines.iter().find(is_unknown) {
                Some(name) => {
                    let caveat = name.known().map(|name| format!("The vCPUs of {} are not known.", quoted(name)));
                    let name = Fact { caveat: caveat.or_else(|| name.caveat.clone()), ..name.clone() };
                    self.doubt(&rules::MAX_VCPUS, &name, "bounds its vCPUs");
                }
                None => self.doubt(
                    &rules::MAX_VCPUS,
                    &peak.clone().noting("They are too many to count."),
                    "bounds its vCPUs",
                ),
            }
        }
    }

    fn copies(&self) -> Fact<u64> {
        let field = if self.pool.terraform.count.is_some() { "count" } else { "for_each" };
        let caveat = Some(format!("Write {field} out, with no expression."));
        Fact { state: State::Unknown, at: Pointer::new("/terraform").key(field), caveat }
    }

    fn machine_types(&mut self, machines: &[Fact<String>]) {
        let Some(allowed) = &self.guardrails.machine_types else { return };
        let globs: Vec<_> = allowed.iter().map(|glob| WildMatch::new(&glob.to_lowercase())).collect();
        for machine in machines {
            let Some(name) = machine.known() else {
                self.doubt(&rules::MACHINE_TYPES, machine, "allows only certain machine types");
                continue;
            };
            let folded = name.to_lowercase();
            if !globs.iter().any(|glob| glob.matches(&folded)) {
                let default = if matches!(machine.state, State::Defaulted(_)) { ", the default," } else { "" };
                let message = format!("{}{default} is not allowed in this stack. {}", quoted(name), it_allows(allowed));
                self.refuse(&rules::MACHINE_TYPES, &machine.at, message);
            }
        }
    }

    fn required(&mut self, rule: &Rule, keys: &[String], entries: &Entries, noun: &str) {
        for key in keys {
            let key = &(entries.spelling)(key);
            let bound = format!("needs the {noun} {}", quoted(key));
            // A block that cannot be read may repeat the key, with another value.
            if entries.whole.known().is_none() {
                return self.doubt(rule, &entries.whole, &bound);
            }
            let mut values = entries.items.iter().filter(|(name, _)| name == key).map(|(_, value)| value).peekable();
            if values.peek().is_none() {
                // Blocks have one place for all that are missing, and each is to be named.
                let at = entries.place_of(key);
                if self.cause.is_none() {
                    self.seen.remove(&(rule.id, at.clone()));
                }
                self.refuse(rule, &at, format!("This stack {bound} on every pool."));
            }
            for value in values {
                match value.known() {
                    Some(text) if text.trim().is_empty() => {
                        self.refuse(rule, &value.at, format!("This stack {bound} to have a value."))
                    }
                    Some(_) => {}
                    None => self.doubt(rule, value, &bound),
                }
            }
        }
    }

    fn adoption(&mut self) {
        let terraform = &self.pool.terraform;
        let fields = [("import_id", terraform.import_id.is_some()), ("moved_from", !terraform.moved_from.is_empty())];
        for (field, is_set) in fields {
            if is_set && self.guardrails.allow_adopt == Some(false) {
                let message = format!("This stack does not allow adopting a running pool. Remove {field}.");
                self.refuse(&rules::ADOPT, &Pointer::new("/terraform").key(field), message);
            }
        }
    }

    fn references(&mut self) {
        let Some(allowed) = &self.guardrails.references else { return };
        // `[*]` stands for one key or number. Whoever may read a thing may read its attributes and elements.
        let things = allowed.iter().flat_map(|glob| ["[]", ""].map(|index| glob.replace("[*]", index)));
        let globs: Vec<_> =
            things.flat_map(|thing| ["", ".*", "[*"].map(|rest| WildMatch::new(&format!("{thing}{rest}")))).collect();
        for (at, reference) in self.pool.dependencies() {
            let (text, is_own) = (reference.with_keys(), matches!(reference.root.as_str(), "count" | "each" | "self"));
            if !is_own && !globs.iter().any(|glob| glob.matches(&text.replace("[*]", "[]"))) {
                let message =
                    format!("A pool in this stack may not refer to {}. {}", quoted(&text), it_allows(allowed));
                self.refuse(&rules::REFERENCES, &at, message);
            }
        }
    }

    fn unknown_arguments(&mut self, value: &Value, block: &Argument, at: &Pointer) {
        match value {
            Value::Array(blocks) => {
                blocks.iter().enumerate().for_each(|(index, one)| self.unknown_arguments(one, block, &at.index(index)));
            }
            Value::Object(marker) if marker.contains_key(DYNAMIC) => {
                self.unknown_arguments(&marker[DYNAMIC]["content"], block, &at.key(DYNAMIC).key("content"));
            }
            Value::Object(written) => {
                for (name, inner) in written {
                    match block.arguments.get(name) {
                        Some(argument) if argument.is_block() => self.unknown_arguments(inner, argument, &at.key(name)),
                        None if self.doubts == Doubts::Refuse => {
                            let message = format!(
                                "This stack has guardrails, and what {} does to the guarded values cannot be told. Remove it.",
                                quoted(name)
                            );
                            self.refuse(&rules::UNKNOWN_ARGUMENT, &at.key(name), message);
                        }
                        _ => {}
                    }
                }
            }
            _ => {}
        }
    }
}

fn it_allows(globs: &[String]) -> String {
    const MOST_SHOWN: usize = 10;
    match globs.len() {
        0 => "It allows none.".into(),
        1..=MOST_SHOWN => format!("It allows {}.", either(globs)),
        _ => "Its guardrails list what it allows.".into(),
    }
}
