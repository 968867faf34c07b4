//! Specs that apply, and then never agree with the running pool.

use super::{NODE_CONFIG_DOCS, PROVIDER_DOCS};
use crate::catalog::clouds::google::names::release;
use crate::catalog::prelude::*;

pub const RULES: &[&Rule] =
    &[&COUNT_VS_AUTOSCALER, &INITIAL_NODE_COUNT, &VERSION_VS_AUTO_UPGRADE, &PARTIAL_VERSION, &LEGACY_ENDPOINTS];

const COUNT_VS_AUTOSCALER: Rule = Rule {
    id: "gke-count-vs-autoscaler",
    level: Level::Warning,
    reason: "Each apply puts the pool back to node_count, whatever size the autoscaler chose.",
    remedy: "Remove node_count, or set autoscaler_owns_size (in Terraform, ignore_changes).",
    source: PROVIDER_DOCS,
    example: Example::Spec(r#"{"node_count": 3}"#),
    check: Check::Pool(|context @ &Context { pool, .. }, report| {
        if pool.spec().get("autoscaling").is_set() && !ignores_changes(pool, "node_count") {
            check_live_size(context, "node_count", report);
        }
    }),
};

const INITIAL_NODE_COUNT: Rule = Rule {
    id: "gke-initial-node-count",
    level: Level::Warning,
    reason: "Resizing the pool by hand can change the initial count that GKE reports, and Terraform then replaces the pool.",
    remedy: "Add initial_node_count to ignore_changes.",
    source: PROVIDER_DOCS,
    example: Example::Spec(r#"{"initial_node_count": 1}"#),
    check: Check::Pool(initial_node_count),
};

fn initial_node_count(Context { pool, spec, .. }: &Context, report: &mut Reporter) {
    let initial = spec.get("initial_node_count");
    // Beside a node_count it is a conflict, which has its own rule.
    if initial.int() >= Some(0) && !spec.get("node_count").is_filled() && !ignores_changes(pool, initial.name()) {
        let message = "A resize by hand can change initial_node_count, and Terraform then replaces the pool. \
                       Add it to ignore_changes.";
        report.at(&initial, message);
    }
}

const VERSION_VS_AUTO_UPGRADE: Rule = Rule {
    id: "gke-version-vs-auto-upgrade",
    level: Level::Warning,
    reason: "GKE upgrades the nodes, and Terraform then tries to move them back to the version in the spec.",
    remedy: "Remove version, or turn management.auto_upgrade off.",
    source: PROVIDER_DOCS,
    example: Example::Spec(r#"{"version": "1.34.6-gke.1154000"}"#),
    check: Check::Pool(version_vs_auto_upgrade),
};

fn version_vs_auto_upgrade(Context { pool, spec, .. }: &Context, report: &mut Reporter) {
    let version = spec.get("version");
    let auto_upgrade = spec.get("management.auto_upgrade").or_default();
    if version.is_filled() && auto_upgrade.is(true) && !ignores_changes(pool, "version") {
        let message = "auto_upgrade is on, so GKE and Terraform will undo each other's version. \
                       Remove version, or turn management.auto_upgrade off.";
        report.at(&version, message);
    }
}

const PARTIAL_VERSION: Rule = Rule {
    id: "gke-version-partial",
    level: Level::Warning,
    reason: "GKE turns a partial version into a full release, which then differs from the spec in every plan.",
    remedy: "Write the version as X.Y.Z-gke.N.",
    source: PROVIDER_DOCS,
    example: Example::Spec(r#"{"version": "1.34", "management": {"auto_upgrade": false}}"#),
    check: Check::Value(|context, report| {
        let expected = "a full release like 1.34.6-gke.1154000, so every plan will show a change";
        check_form(&context.value, report, expected, |text| release(text).is_some(), |_| None)
    }),
};

const LEGACY_ENDPOINTS: Rule = Rule {
    id: "gke-metadata-legacy-endpoints",
    level: Level::Warning,
    reason: "GKE adds disable-legacy-endpoints to the metadata, so without it every plan replaces the pool.",
    remedy: "Add disable-legacy-endpoints with the value true.",
    source: NODE_CONFIG_DOCS,
    example: Example::Spec(r#"{"node_config": {"metadata": {"team": "web"}}}"#),
    check: Check::Value(|Context { value: metadata, .. }, report| {
        let entry = metadata.entry("disable-legacy-endpoints");
        if metadata.is_filled() && entry.is_absent() {
            let message = "GKE adds disable-legacy-endpoints, so every later plan replaces the pool. Add it here too.";
            report.at(metadata, message).fix(entry.set("true"));
        }
    }),
};
