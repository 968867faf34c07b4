//! Rules between the pools of a stack, and between them and its settings.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use serde_json::Value;

use crate::base::{Address, Expr, Pointer, shown};
use crate::model::{
    Argument, Check, Example, Layout, Level, Pool, Report, Reporter, Rule, Settings, SpecValue, Stack, Use,
};

pub const RULES: &[&Rule] =
    &[&NAME_TAKEN, &STAND_IN_TAKEN, &UNDECLARED_ALIAS, &SECRET_VARIABLE, &ADOPTED_TWICE, &CYCLE, &IMPORT_IN_MODULE];

#[derive(Debug, Default)]
pub struct StackReport {
    pub settings: Report,
    /// Only the pools that have findings.
    pub pools: BTreeMap<String, Report>,
}

impl StackReport {
    pub fn of(&mut self, pool: &Pool) -> &mut Report {
        self.pools.entry(pool.name.clone()).or_insert_with(|| Report::waiving(&pool.waive))
    }
}

pub fn check_stack(stack: &Stack) -> StackReport {
    let mut report = StackReport::default();
    let uses = stack.uses();
    names(stack, &mut report);
    aliases(stack, &mut report);
    configurations(stack, &mut report);
    secrets(stack, &uses, &mut report);
    super::variables::check_uses(stack, &uses, &mut report);
    adoptions(stack, &mut report);
    cycles(stack, &uses, &mut report);
    if stack.settings.layout == Layout::Module {
        refuse_imports(stack, &mut report);
    }
    report
}

const NAME_TAKEN: Rule = Rule {
    id: "name-taken",
    level: Level::Error,
    reason: "A cluster holds one pool of a name, so the second create fails.",
    remedy: "Give each pool its own name in the cloud. Under count or for_each, build the name from count.index or each.key.",
    source: "Each cloud's API: the name is part of the pool's ID",
    example: Example::Stack(r#"{"pools": [{"name": "a"}, {"name": "b"}]}"#),
    check: Check::Inline,
};

const STAND_IN_TAKEN: Rule = Rule {
    id: "rotation-name-taken",
    level: Level::Error,
    reason: "During a rotation the provider takes a pool of the temporary name for a leftover, and deletes it.",
    remedy: "Choose a temporary name that no pool in the cluster has.",
    source: "hashicorp/terraform-provider-azurerm: internal/services/containers/kubernetes_cluster_node_pool_resource.go",
    example: Example::Stack(
        r#"{"pools": [
            {"kind": "azurerm_kubernetes_cluster_node_pool", "name": "a", "spec": {"name": "web", "temporary_name_for_rotation": "api"}},
            {"kind": "azurerm_kubernetes_cluster_node_pool", "name": "b", "spec": {"name": "api"}}]}"#,
    ),
    check: Check::Inline,
};

/// Whether two places that are written alike hold the same value.
fn is_fixed(node: &SpecValue<'_>) -> bool {
    let Some(source) = node.expression() else { return !node.is_unknown() };
    Expr::parse(source).is_ok_and(|expr| {
        expr.functions.iter().all(|function| !["uuid", "timestamp", "bcrypt"].contains(&function.as_str()))
            && expr.references.iter().all(|reference| reference.root != "count" && reference.root != "each")
    })
}

/// A name in a cluster.
#[derive(PartialEq, Eq, Hash)]
struct Claim<'a> {
    kind: &'static str,
    alias: Option<&'a str>,
    cluster: Vec<Option<&'a Value>>,
    name: &'a Value,
}

fn claim<'a>(pool: &'a Pool, name: &SpecValue<'a>) -> Option<Claim<'a>> {
    let identity = pool.kind.schema().identity.as_ref()?;
    let spec = pool.spec();
    let cluster: Vec<SpecValue<'_>> = identity.cluster.iter().map(|path| spec.get(path)).collect();
    // A pool that may have no copy at all claims nothing for sure.
    let exists = pool.copies().is_some_and(|copies| copies > 0);
    (exists && !name.is_zero() && is_fixed(name) && cluster.iter().all(is_fixed)).then_some(Claim {
        kind: pool.kind.name,
        alias: pool.provider().1.filter(|_| !identity.global),
        cluster: cluster.iter().map(SpecValue::written).collect(),
        name: name.written()?,
    })
}

fn named(claim: &Claim<'_>) -> String {
    crate::base::expr::source_of(claim.name).map_or_else(|| shown(claim.name), Into::into)
}

fn names(stack: &Stack, report: &mut StackReport) {
    let identified = || stack.pools.values().filter_map(|pool| Some((&**pool, pool.kind.schema().identity.as_ref()?)));
    let mut claims: HashMap<Claim<'_>, Vec<(&Pool, SpecValue<'_>)>> = HashMap::new();
    for (pool, identity) in identified() {
        let name = pool.spec().get(&identity.name);
        let Some(claim) = claim(pool, &name) else { continue };
        if let Some(copies @ 2..) = pool.copies() {
            let message = format!(
                "All {copies} copies would be named {}. Build the name from count.index or each.key.",
                named(&claim)
            );
            report.of(pool).add(&NAME_TAKEN, name.pointer(), message);
        }
        claims.entry(claim).or_default().push((pool, name));
    }
    for (claim, claimants) in claims.iter().filter(|(_, claimants)| claimants.len() > 1) {
        for (position, (pool, name)) in claimants.iter().enumerate() {
            let other = &claimants[usize::from(position == 0)].0.name;
            let message =
                format!("The pool {other} also has the name {} in this cluster. Choose another.", named(claim));
            report.of(pool).add(&NAME_TAKEN, name.pointer(), message);
        }
    }
    for (pool, identity) in identified() {
        let Some(stand_in) = identity.stand_in.as_ref().map(|path| pool.spec().get(path)) else { continue };
        let Some((claim, victims)) = claim(pool, &stand_in).and_then(|claim| claims.get_key_value(&claim)) else {
            continue;
        };
        for (victim, name) in victims.iter().filter(|(victim, _)| victim.name != pool.name) {
            let message = format!(
                "{} is both the name of the pool {} and the {} of {}, whose next rotation would delete it. Change one.",
                named(claim),
                victim.name,
                stand_in.name(),
                pool.name
            );
            report.of(pool).add(&STAND_IN_TAKEN, stand_in.pointer(), message.clone());
            report.of(victim).add(&STAND_IN_TAKEN, name.pointer(), message);
        }
    }
}

const UNDECLARED_ALIAS: Rule = Rule {
    id: "undeclared-alias",
    level: Level::Error,
    reason: "Terraform refuses a resource whose provider configuration is not there.",
    remedy: "Declare the alias under providers in the stack's settings.",
    source: "Terraform language: provider configuration",
    example: Example::Stack(r#"{"pools": [{"terraform": {"provider": "aws.west"}}]}"#),
    check: Check::Inline,
};

fn aliases(stack: &Stack, report: &mut StackReport) {
    // A fragment's root module declares its own.
    for pool in stack.pools.values().filter(|_| stack.settings.layout != Layout::Fragment) {
        if let (provider, Some(alias)) = pool.provider()
            && stack.settings.config(provider, Some(alias)).is_none()
        {
            let message = format!(
                "The stack declares no alias {alias}. Add it at providers.{}.aliases in its settings.",
                provider.name
            );
            report.of(pool).add(&UNDECLARED_ALIAS, &Pointer::new("/terraform/provider"), message);
        }
    }
}

fn configurations(stack: &Stack, report: &mut StackReport) {
    for pool in stack.pools.values() {
        let (provider, alias) = pool.provider();
        let Some(config) = stack.settings.config(provider, alias) else { continue };
        let config = SpecValue::new(Some(config), Settings::describe_config(provider), Pointer::ROOT);
        let mut found = Report::waiving(&pool.waive);
        for rule in pool.kind.rules() {
            if let Check::Configured(check) = rule.check {
                check(&pool.spec(), &config, &mut Reporter::new(rule, &mut found));
            }
        }
        if !found.findings().is_empty() {
            report.of(pool).extend(found.into_findings());
        }
    }
}

const SECRET_VARIABLE: Rule = Rule {
    id: "secret-exposed",
    level: Level::Unwaivable,
    reason: "A default would store the secret, and another argument would send it where others can read it.",
    remedy: "Give the secret a variable of its own, with no default, and read it nowhere else.",
    source: "Poolsmith",
    example: Example::Stack(
        r#"{"settings": {"variables": {"pw": {"default": "…"}}},
            "pools": [{"kind": "tencentcloud_kubernetes_cluster_master_attachment", "spec": {"key_ids": null, "password": {"$expr": "var.pw"}}}]}"#,
    ),
    check: Check::Inline,
};

fn secrets(stack: &Stack, uses: &[(&Pool, Vec<Use>)], report: &mut StackReport) {
    let all = || uses.iter().flat_map(|(pool, uses)| uses.iter().map(move |usage| (*pool, usage)));
    let mut sources: BTreeMap<String, Vec<(&Pool, &Use)>> = BTreeMap::new();
    for (pool, usage) in all().filter(|(_, usage)| usage.feeds_secret) {
        usage.references().for_each(|reference| sources.entry(reference.to_string()).or_default().push((pool, usage)));
    }
    let holders: BTreeSet<&str> = sources.values().flatten().map(|(pool, _)| pool.name.as_str()).collect();
    let variables: BTreeSet<&str> = sources.values().flatten().flat_map(|(_, usage)| usage.variables()).collect();

    for (pool, usage) in sources.values().flatten() {
        for name in usage
            .variables()
            .filter(|name| stack.settings.variables.get(*name).is_some_and(|variable| variable.default.is_some()))
        {
            let message = format!("var.{name} feeds a secret of the pool {}, so it can have no default.", pool.name);
            report.of(pool).add(&SECRET_VARIABLE, &usage.pointer, message.clone());
            report.settings.add(&SECRET_VARIABLE, &Pointer::new("/variables").key(name).key("default"), message);
        }
    }
    let exposure = |owner: Option<&Pool>, usage: &Use| {
        let exposed = usage.references().find(|reference| {
            let own = owner.filter(|_| reference.root == "self").map(|pool| (pool, reference.attributes.as_slice()));
            reference.variable().is_some_and(|name| variables.contains(name))
                || sources.contains_key(&reference.to_string())
                || own.or_else(|| stack.resolve(reference)).is_some_and(|(sibling, attributes)| {
                    holders.contains(sibling.name.as_str()) && reaches_secret(sibling.kind.spec(), attributes)
                })
        });
        exposed
            .map(|reference| format!("{reference} holds a secret, so it cannot feed an argument that is not secret."))
    };
    for (pool, usage) in all().filter(|(_, usage)| !usage.feeds_secret && !sources.is_empty()) {
        if let Some(message) = exposure(Some(pool), usage) {
            report.of(pool).add(&SECRET_VARIABLE, &usage.pointer, message);
        }
    }
    for usage in stack.settings.uses() {
        if let Some(message) = exposure(None, &usage) {
            report.settings.add(&SECRET_VARIABLE, &usage.pointer, message);
        }
    }
}

/// An index such as `["worker_config"]` hides a name, so one that the block lacks may lie beneath it.
fn reaches_secret(block: &Argument, attributes: &[String]) -> bool {
    let holds_secret = block.sensitive || block.descendants().iter().any(|argument| argument.sensitive);
    let next = attributes.split_first().and_then(|(name, rest)| Some((block.arguments.get(name)?, rest)));
    holds_secret && next.is_none_or(|(argument, rest)| reaches_secret(argument, rest))
}

const ADOPTED_TWICE: Rule = Rule {
    id: "adopted-twice",
    level: Level::Unwaivable,
    reason: "One running pool can have one address. With two, Terraform fails, or destroying either destroys both.",
    remedy: "Remove the import_id or the moved_from entry from one of the pools.",
    source: "Measured with Terraform 1.15 and OpenTofu 1.11",
    example: Example::Stack(
        r#"{"pools": [{"name": "a"}, {"name": "b", "spec": {"node_group_name": "b"}, "terraform": {"moved_from": ["aws_eks_node_group.a"]}}]}"#,
    ),
    check: Check::Inline,
};

fn adoptions(stack: &Stack, report: &mut StackReport) {
    let everything = || stack.pools.values().chain(stack.released.values());
    if everything().all(|pool| pool.terraform.moved_from.is_empty() && pool.terraform.import_id.is_none()) {
        return;
    }
    let mut owners: HashMap<String, Vec<(&Pool, Pointer)>> = HashMap::new();
    for pool in everything() {
        let moved = pool.terraform.moved_from.iter().enumerate().filter_map(|(index, source)| {
            Some((Address::parse(source)?.to_string(), Pointer::new("/terraform/moved_from").index(index)))
        });
        let import_id = pool.terraform.import_id.as_ref().filter(|_| stack.pools.contains_key(&pool.name));
        let (provider, alias) = pool.provider();
        let imported = import_id.map(|id| {
            let region = pool.spec.get("region").map(|region| format!(" in {region}")).unwrap_or_default();
            let what = format!("The {} {id}{region} of {}", pool.kind.name, alias.unwrap_or(provider.name));
            (what, Pointer::new("/terraform/import_id"))
        });
        for (what, pointer) in moved.chain(imported).chain([(pool.address(), Pointer::new("/name"))]) {
            owners.entry(what).or_default().push((pool, pointer));
        }
    }
    let mut contested: Vec<_> = owners.iter().filter(|(_, owners)| owners.len() > 1).collect();
    contested.sort_by_key(|(what, _)| *what);
    for (what, owners) in contested {
        for (pool, pointer) in owners.iter().filter(|(pool, _)| stack.pools.contains_key(&pool.name)) {
            if let Some((other, _)) = owners.iter().find(|(other, _)| other.name != pool.name) {
                report.of(pool).add(
                    &ADOPTED_TWICE,
                    pointer,
                    format!("{what} also belongs to the pool {}.", other.name),
                );
            }
        }
    }
}

const CYCLE: Rule = Rule {
    id: "reference-cycle",
    level: Level::Unwaivable,
    reason: "Terraform cannot order resources that wait for each other.",
    remedy: "Remove one of the references, or have both pools read a variable.",
    source: "Terraform language: resource dependencies",
    example: Example::Stack(
        r#"{"pools": [{"name": "a", "terraform": {"depends_on": ["aws_eks_node_group.b"]}},
                      {"name": "b", "terraform": {"depends_on": ["aws_eks_node_group.a"]}}]}"#,
    ),
    check: Check::Inline,
};

fn cycles(stack: &Stack, uses: &[(&Pool, Vec<Use>)], report: &mut StackReport) {
    for cycle in stack.dependency_order(uses).into_iter().filter(|group| group.len() > 1) {
        let members: BTreeSet<&str> = cycle.iter().map(|pool| pool.name.as_str()).collect();
        for pool in cycle {
            for (pointer, reference) in pool.dependencies() {
                if let Some((other, _)) =
                    stack.resolve(&reference).filter(|(other, _)| members.contains(other.name.as_str()))
                {
                    let message = format!("This waits for the pool {}, which in turn waits for this one.", other.name);
                    report.of(pool).add(&CYCLE, &pointer, message);
                }
            }
        }
    }
}

const IMPORT_IN_MODULE: Rule = Rule {
    id: "import-in-module",
    level: Level::Unwaivable,
    reason: "Terraform ignores an import block in a child module and plans to create a second pool. OpenTofu refuses it.",
    remedy: "Remove import_id and write the import block in the root module, or use the root or fragment layout.",
    source: "Measured with Terraform 1.15 and OpenTofu 1.11",
    example: Example::Stack(
        r#"{"settings": {"layout": "module"}, "pools": [{"terraform": {"import_id": "prod:general"}}]}"#,
    ),
    check: Check::Inline,
};

pub fn refuse_imports(stack: &Stack, report: &mut StackReport) {
    for pool in stack.pools.values().filter(|pool| pool.terraform.import_id.is_some()) {
        let message =
            "A child module cannot import. Remove import_id and import from the root module, or use another layout.";
        report.of(pool).add(&IMPORT_IN_MODULE, &Pointer::new("/terraform/import_id"), message);
    }
}
