//! Checks what `terraform` holds. All of it is rendered outside any string's escaping, so all of it is parsed.

use serde_json::Value;

use super::{limits, suggest};
use crate::base::{Address, Expr, Pointer, Step, either, expr, is_identifier, quoted};
use crate::catalog::clouds::PROVIDERS;
use crate::model::{
    Argument, Check, Example, FIELDS, IgnoreChanges, Level, Nesting, Operation, Pool, Report, Rule, SpecValue,
};

pub const RULES: &[&Rule] = &[&META, &IGNORED_ARGUMENT, &IMPORT_ID, &FIXED_NAME, &NO_LIVE_SIZE];

pub fn check(pool: &Pool, report: &mut Report) {
    let mut checker = Checker { pool, report };
    checker.provider();
    checker.depends_on();
    checker.repetition();
    checker.adoption();
    checker.ignore_changes();
    checker.triggers();
    checker.conditions();
    checker.data_source();
    checker.fixed_name();
    checker.live_size();
}

struct Checker<'a> {
    pool: &'a Pool,
    report: &'a mut Report,
}

fn at(path: &str) -> Pointer {
    Pointer::new(format!("/terraform/{path}"))
}

impl Checker<'_> {
    fn refuse(&mut self, pointer: &Pointer, message: impl Into<String>) {
        self.report.add(&META, pointer, message);
    }

    fn provider(&mut self) {
        let Some(chosen) = &self.pool.terraform.provider else { return };
        let own = self.pool.kind.provider;
        let names: Vec<&str> =
            PROVIDERS.iter().filter(|other| other.cloud == own.cloud).map(|other| other.name).collect();
        let (name, alias) = chosen.split_once('.').map_or((chosen.as_str(), None), |(name, alias)| (name, Some(alias)));
        if !names.contains(&name) || !alias.is_none_or(is_identifier) {
            let is_bare_alias = is_identifier(chosen) && crate::catalog::clouds::provider(chosen).is_none();
            let message = format!(
                "provider must be {}, alone or with an alias ({}.west), not {}.",
                either(names),
                own.name,
                quoted(chosen)
            );
            let fix = is_bare_alias.then(|| Operation::replace(&at("provider"), format!("{}.{chosen}", own.name)));
            self.report.add(&META, &at("provider"), message).fix(fix);
        }
    }

    fn depends_on(&mut self) {
        for (index, source) in self.pool.terraform.depends_on.iter().enumerate() {
            let is_whole_object = |address: Address| match address.names()[..] {
                _ if address.names().join(".") == self.pool.address() => false,
                ["count" | "each" | "path" | "self" | "terraform" | "data", _] => false,
                ["data" | "ephemeral" | "module", _, _] | [_, _] => matches!(address.0[1], Step::Name(_)),
                _ => false,
            };
            if !Address::parse(source).is_some_and(is_whole_object) {
                self.not_an_address(
                    source,
                    &at("depends_on").index(index),
                    "another resource or a module, such as aws_iam_role.nodes",
                );
            }
        }
    }

    fn not_an_address(&mut self, source: &str, pointer: &Pointer, wanted: &str) {
        let unwrapped = source.strip_prefix("${").and_then(|rest| Address::parse(rest.strip_suffix('}')?));
        let finding = self.report.add(&META, pointer, format!("{} is not the address of {wanted}.", quoted(source)));
        finding.fix(unwrapped.map(|address| Operation::replace(pointer, address.to_string())));
    }

    fn repetition(&mut self) {
        let terraform = &self.pool.terraform;
        if terraform.count.is_some() && terraform.for_each.is_some() {
            self.refuse(&at("for_each"), "A pool takes count or for_each, not both. Remove one.");
        }
        let is_key = |item: &Value| item.is_string() || expr::source_of(item).is_some();
        match &terraform.for_each {
            None | Some(Value::Object(_)) => {}
            Some(Value::Array(keys)) if keys.iter().all(is_key) => {}
            Some(_) => self.refuse(&at("for_each"), "for_each takes a map, a list of texts, or an expression."),
        }
    }

    fn adoption(&mut self) {
        let Pool { terraform, kind, .. } = self.pool;
        if let Some(id) = terraform.import_id.as_ref().filter(|_| !kind.is_data_source()) {
            match &kind.schema().import_id {
                _ if terraform.count.is_some() || terraform.for_each.is_some() => {
                    self.refuse(&at("import_id"), "import_id adopts one pool, so it cannot go with count or for_each.");
                }
                _ if id == "" => self.refuse(&at("import_id"), "import_id cannot be empty."),
                Some(form) => {
                    let node = SpecValue::new(
                        Some(id),
                        &FIELDS.arguments["terraform"].arguments["import_id"],
                        at("import_id"),
                    );
                    form.checks.iter().for_each(|check| limits::check_value(&node, check, self.report));
                }
                None => {
                    self.report.add(
                        &IMPORT_ID,
                        &at("import_id"),
                        format!("The provider cannot import a {}.", kind.name),
                    );
                }
            }
        }
        let mut seen = std::collections::HashSet::from([self.pool.address()]);
        for (index, source) in terraform.moved_from.iter().enumerate().filter(|_| !kind.is_data_source()) {
            let pointer = at("moved_from").index(index);
            match Address::parse(source).filter(|address| address.resource_type() == Some(kind.name)) {
                None => self.not_an_address(source, &pointer, &format!("a resource such as {}.old", kind.name)),
                Some(address) if !seen.insert(address.to_string()) => {
                    self.refuse(
                        &pointer,
                        format!("The pool would move from {address} to {address}. Remove the entry."),
                    );
                }
                Some(_) => {}
            }
        }
    }

    fn ignore_changes(&mut self) {
        let Some(IgnoreChanges::Listed(paths)) = &self.pool.terraform.lifecycle.ignore_changes else { return };
        let list = at("lifecycle/ignore_changes");
        for (index, source) in paths.iter().enumerate() {
            let pointer = list.index(index);
            if source == "all" || source == "*" {
                let message = r#"To ignore every argument, write "all" in place of the list."#;
                self.report.add(&META, &pointer, message).fix(Operation::replace(&list, "all"));
            } else if let Some(address) = Address::parse(source) {
                self.ignored_path(address, &pointer);
            } else {
                self.not_an_address(source, &pointer, "an argument, such as tags[\"team\"]");
            }
        }
    }

    fn ignored_path(&mut self, address: Address, pointer: &Pointer) {
        // An argument that is passed through has no description to check against.
        if self.pool.spec.get(address.names()[0]).is_some() && self.pool.kind.spec().find(address.names()[0]).is_none()
        {
            return;
        }
        match mend_path(&address.0, self.pool.kind.spec()) {
            Ok(steps) if steps == address.0 => {}
            Ok(steps) => {
                // Terraform accepts `tags.team`, and then ignores nothing.
                let is_accepted = steps.len() == address.0.len()
                    && steps[..steps.len() - 1] == address.0[..steps.len() - 1]
                    && matches!(steps.last(), Some(Step::Key(_)));
                let meant = Address(steps).to_string();
                let finding = self.report.add(
                    &IGNORED_ARGUMENT,
                    pointer,
                    format!("Terraform cannot follow {address}. Write {meant}."),
                );
                finding.fix(Operation::replace(pointer, meant));
                if is_accepted {
                    finding.only_warn();
                }
            }
            Err(cause) => {
                self.report.add(&IGNORED_ARGUMENT, pointer, format!("{address} cannot be ignored: {cause}."));
            }
        }
    }

    fn triggers(&mut self) {
        for (index, source) in self.pool.terraform.lifecycle.replace_triggered_by.iter().enumerate() {
            if trigger_address(source).is_none_or(|address| address.names()[..2].join(".") == self.pool.address()) {
                let pointer = at("lifecycle/replace_triggered_by").index(index);
                self.not_an_address(source, &pointer, "another managed resource or one of its attributes");
            }
        }
    }

    fn conditions(&mut self) {
        for (name, conditions) in self.pool.terraform.lifecycle.conditions() {
            for (index, rule) in conditions.iter().enumerate() {
                let expr = expr::source_of(&rule.condition).and_then(|source| Expr::parse(source).ok());
                if rule.condition.is_boolean() || expr.is_some_and(|expr| expr.references.is_empty()) {
                    let pointer = at("lifecycle").key(name).index(index).key("condition");
                    self.refuse(&pointer, "A condition must be an expression that refers to something.");
                }
            }
        }
    }

    fn data_source(&mut self) {
        let (terraform, lifecycle) = (&self.pool.terraform, &self.pool.terraform.lifecycle);
        let managed_only = [
            ("import_id", terraform.import_id.is_some()),
            ("moved_from", !terraform.moved_from.is_empty()),
            ("lifecycle/create_before_destroy", lifecycle.create_before_destroy.is_some()),
            ("lifecycle/prevent_destroy", lifecycle.prevent_destroy.is_some()),
            ("lifecycle/ignore_changes", lifecycle.ignore_changes.is_some()),
            ("lifecycle/replace_triggered_by", !lifecycle.replace_triggered_by.is_empty()),
        ];
        for (path, _) in managed_only.into_iter().filter(|(_, is_set)| *is_set && self.pool.kind.is_data_source()) {
            let message = format!("A data source takes no {}. Remove it.", path.replace('/', "."));
            self.report.add(&META, &at(path), message).fix(Operation::remove(&at(path)));
        }
    }

    fn fixed_name(&mut self) {
        let Some(identity) = &self.pool.kind.schema().identity else { return };
        let name = self.pool.spec().get(&identity.name);
        if let Some(text) = name
            .text()
            .filter(|_| name.is_filled() && self.pool.terraform.lifecycle.create_before_destroy == Some(true))
        {
            let message = format!(
                "create_before_destroy needs two pools at once, but {} is fixed at {}. A replacement fails unless the same edit changes the name.",
                name.name(),
                quoted(text)
            );
            self.report.add(&FIXED_NAME, &at("lifecycle/create_before_destroy"), message);
        }
    }

    fn live_size(&mut self) {
        if self.pool.autoscaler_owns_size && self.pool.kind.schema().live_size.is_none() {
            let pointer = Pointer::new("/autoscaler_owns_size");
            let message =
                format!("{} has no node count that an autoscaler changes, so this does nothing.", self.pool.kind.name);
            self.report.add(&NO_LIVE_SIZE, &pointer, message).fix(Operation::remove(&pointer));
        }
    }
}

/// What an entry of `replace_triggered_by` names. Its index may also be `count.index` or `each.key`.
pub fn trigger_address(source: &str) -> Option<Address> {
    let address = Address::parse(&source.replace("[count.index]", "[0]").replace("[each.key]", "[0]"))?;
    let is_resource = matches!(&address.0[..], [Step::Name(root), Step::Name(_), ..] if !super::expressions::RESERVED_ROOTS.contains(&root.as_str()));
    is_resource.then_some(address)
}

/// The steps as Terraform wants them: a name corrected, or the index that a single block needs.
fn mend_path(steps: &[Step], block: &Argument) -> Result<Vec<Step>, String> {
    let (name, mut rest) = match steps {
        [] => return Ok(Vec::new()),
        [Step::Name(name), rest @ ..] => (name, rest),
        _ => return Err(format!("{} has no such index", block.name)),
    };
    let argument = block.arguments.get(name).or_else(|| suggest::argument(name, block));
    let argument = argument.ok_or_else(|| format!("{} has no argument {name}", block.name))?;
    let mut mended = vec![Step::Name(argument.name.clone())];
    if rest.is_empty() {
        return Ok(mended);
    }
    match (argument.ty.nesting, argument.is_block()) {
        (Nesting::Set, _) => return Err(format!("{name} is a set, which can be ignored only as a whole")),
        (Nesting::One, false) => return Err(format!("{name} has no parts")),
        (Nesting::Map, false) if let [Step::Name(key)] = rest => {
            return Ok([mended, vec![Step::Key(key.clone())]].concat());
        }
        (_, false) => return Ok([mended, rest.to_vec()].concat()),
        // The providers declare every other single block as a list of one.
        (_, true) if argument.name == "timeouts" => {}
        (_, true) => match rest {
            [index @ Step::Index(_), after @ ..] => (mended, rest) = ([mended, vec![index.clone()]].concat(), after),
            _ => mended.push(Step::Index(0)),
        },
    }
    Ok([mended, mend_path(rest, argument)?].concat())
}

const META: Rule = Rule {
    id: "terraform-argument",
    level: Level::Unwaivable,
    reason: "Terraform takes only addresses and fixed forms in its own arguments, and refuses some of them together.",
    remedy: "Write the value as the message says, without ${ }.",
    source: "Terraform language: meta-arguments, import and moved blocks",
    example: Example::Pool(r#"{"terraform": {"depends_on": ["${aws_iam_role.nodes}"]}}"#),
    check: Check::Inline,
};

const IGNORED_ARGUMENT: Rule = Rule {
    id: "ignore-changes-argument",
    level: Level::Error,
    reason: "Terraform refuses ignore_changes of an argument that does not exist, or a path that skips a block's index.",
    remedy: "Name one of the kind's arguments, as in scaling_config[0].desired_size.",
    source: "Measured with Terraform 1.15 and OpenTofu 1.11",
    example: Example::Pool(r#"{"terraform": {"lifecycle": {"ignore_changes": ["scaling_config.desired_size"]}}}"#),
    check: Check::Inline,
};

const IMPORT_ID: Rule = Rule {
    id: "import-id",
    level: Level::Error,
    reason: "The provider imports a pool only by an ID of its own form, and some kinds not at all.",
    remedy: "Use the form that the message gives.",
    source: "The Import section of the resource's documentation",
    example: Example::Pool(r#"{"terraform": {"import_id": "general"}}"#),
    check: Check::Inline,
};

const FIXED_NAME: Rule = Rule {
    id: "create-before-destroy-name",
    level: Level::Warning,
    reason: "The cloud refuses a second pool of the same name, and create_before_destroy makes the new one while the old exists.",
    remedy: "Use a name prefix where the kind has one, change the name with each replacement, or drop create_before_destroy.",
    source: "Terraform language: the lifecycle meta-argument",
    example: Example::Pool(r#"{"terraform": {"lifecycle": {"create_before_destroy": true}}}"#),
    check: Check::Inline,
};

const NO_LIVE_SIZE: Rule = Rule {
    id: "autoscaler-owns-nothing",
    level: Level::Warning,
    reason: "autoscaler_owns_size adds the kind's live-size argument to ignore_changes, and this kind has none.",
    remedy: "Remove autoscaler_owns_size.",
    source: "Poolsmith",
    example: Example::Pool(r#"{"kind": "tencentcloud_kubernetes_scale_worker", "autoscaler_owns_size": true}"#),
    check: Check::Inline,
};
