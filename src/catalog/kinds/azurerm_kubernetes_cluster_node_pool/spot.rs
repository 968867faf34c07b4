//! Spot pools, and what AKS adds to them by itself.

use super::{PROVIDER_SOURCE, is};
use crate::catalog::prelude::*;

pub const RULES: &[&Rule] = &[&SPOT_ONLY, &PRICE, &DRIFT];

pub const SPOT_LABEL: &str = "kubernetes.azure.com/scalesetpriority";
pub const SPOT_TAINT: &str = "kubernetes.azure.com/scalesetpriority=spot:NoSchedule";
pub const DRIFT_SOURCE: &str = "hashicorp/terraform-provider-azurerm issue 25615";

/// Stands for the regular price.
const NO_CAP: f64 = -1.0;

const SPOT_ONLY: Rule = Rule {
    id: "aks-spot-only",
    level: Level::Error,
    reason: "The provider refuses an eviction policy or a price on a Regular pool, but only during apply.",
    remedy: "Remove the argument, or set priority to Spot.",
    source: PROVIDER_SOURCE,
    example: Example::Spec(r#"{"eviction_policy": "Delete"}"#),
    check: Check::Pool(spot_only),
};

fn spot_only(Context { spec, .. }: &Context, report: &mut Reporter) {
    for argument in spec.each(["eviction_policy", "spot_max_price"]) {
        if is(spec, "priority", "Regular") && argument.is_set() && argument.number() != Some(NO_CAP) {
            report.at(
                &argument,
                format!("{} is only for Spot pools. Remove it, or set priority to Spot.", argument.name()),
            );
        }
    }
}

const PRICE: Rule = Rule {
    id: "aks-spot-price",
    level: Level::Error,
    reason: "The provider takes -1 or a price from 0.00001 up, and Azure takes at most five decimals.",
    remedy: "Use such a price, or -1 to pay up to the regular price.",
    source: "MicrosoftDocs/azure-aks-docs: spot-node-pool.md",
    example: Example::Spec(r#"{"priority": "Spot", "spot_max_price": 0.123456}"#),
    check: Check::Value(price),
};

fn price(Context { value: place, .. }: &Context, report: &mut Reporter) {
    let Some(price) = place.number().filter(|price| *price != NO_CAP) else { return };
    if price < 0.00001 {
        report.at(place, format!("spot_max_price must be at least 0.00001, not {price}. Use -1 for no cap."));
    } else if price.to_string().split_once('.').is_some_and(|(_, decimals)| decimals.len() > 5) {
        let rounded = format!("{price:.5}").parse::<f64>().ok();
        let message = format!("spot_max_price takes at most five decimals. Round {price}.");
        report.at(place, message).suggest(rounded);
    }
}

const DRIFT: Rule = Rule {
    id: "aks-spot-drift",
    level: Level::Warning,
    reason: "AKS gives a Spot pool an eviction policy, a taint and a label. Terraform tries to remove each that the spec \
             lacks on every plan, and for the eviction policy it replaces the pool.",
    remedy: "Write out what AKS adds.",
    source: DRIFT_SOURCE,
    example: Example::Spec(r#"{"priority": "Spot", "upgrade_settings": null}"#),
    check: Check::Pool(drift),
};

fn drift(Context { spec, .. }: &Context, report: &mut Reporter) {
    if !is(spec, "priority", "Spot") {
        return;
    }
    let [policy, taints, labels] = spec.each(["eviction_policy", "node_taints", "node_labels"]);
    if policy.is_absent() {
        let message = "Without eviction_policy, every plan replaces a Spot pool. Set it to Delete, as AKS does.";
        report.at(&policy, message).fix(policy.set("Delete"));
    }
    if !taints.is_unknown() && taints.items().iter().all(|taint| taint.text().is_some_and(|text| text != SPOT_TAINT)) {
        let message = format!("AKS adds the taint {SPOT_TAINT}, and every plan tries to remove it. Add it here.");
        report.at(&taints, message).fix(taints.append(SPOT_TAINT));
    }
    let label = labels.entry(SPOT_LABEL);
    if labels.is_set() && label.is_absent() {
        let message = format!("AKS adds the label {SPOT_LABEL}=spot, and every plan tries to remove it. Add it here.");
        report.at(&labels, message).fix(label.set("spot"));
    }
}
