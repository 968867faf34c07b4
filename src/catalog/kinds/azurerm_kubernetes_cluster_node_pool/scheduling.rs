//! Taints and labels.

use super::is;
use super::spot::SPOT_LABEL;
use crate::base::same_choice;
use crate::catalog::prelude::*;
use crate::model::kubernetes::{
    TAINT_EFFECTS, Taint, is_reserved_label, is_under, label_value_fault, qualified_name_fault,
};

pub const RULES: &[&Rule] = &[&TAINT_SYNTAX, &REPEATED_TAINT, &RESERVED_LABEL];

const TAINT_SYNTAX: Rule = Rule {
    id: "aks-taint-syntax",
    level: Level::Error,
    reason: "The provider passes any text on as a taint, and AKS refuses a malformed one.",
    remedy: "Write key=value:Effect, where the effect is NoSchedule, PreferNoSchedule or NoExecute.",
    source: "MicrosoftDocs/azure-aks-docs: use-node-taints.md",
    example: Example::Spec(r#"{"node_taints": ["sku=gpu:NO_SCHEDULE"]}"#),
    check: Check::Value(taint_syntax),
};

fn taint_syntax(Context { value: place, .. }: &Context, report: &mut Reporter) {
    let Some(text) = place.text() else { return };
    let Some(Taint { key, value, effect }) = Taint::split(text) else {
        report.at(place, format!("The taint {} has no effect. Write it like key=value:NoSchedule.", quoted(text)));
        return;
    };
    if let Some(fault) = qualified_name_fault(key) {
        report.at(place, format!("The taint key {} {fault}.", quoted(key)));
    }
    if let Some(fault) = label_value_fault(value) {
        report.at(place, format!("The taint value {} {fault}.", quoted(value)));
    }
    if !TAINT_EFFECTS.contains(&effect) {
        let effects = TAINT_EFFECTS.into_iter();
        let meant = same_choice(effect, effects.clone()).or_else(|| closest(effect, effects));
        let advice =
            meant.map_or_else(|| format!("Use {}.", either(TAINT_EFFECTS)), |meant| format!("AKS spells it {meant}."));
        let fix = meant.zip(text.strip_suffix(effect)).map(|(meant, start)| place.set(format!("{start}{meant}")));
        report.at(place, format!("A taint's effect cannot be {}. {advice}", quoted(effect))).fix(fix);
    }
}

const REPEATED_TAINT: Rule = Rule {
    id: "aks-repeated-taint",
    level: Level::Error,
    reason: "A node cannot have two taints with the same key and effect, even if their values differ.",
    remedy: "Keep one of them.",
    source: "Azure/AKS issue 1412",
    example: Example::Spec(r#"{"node_taints": ["tenant=red:NoSchedule", "tenant=blue:NoSchedule"]}"#),
    check: Check::Pool(|Context { spec, .. }, report| {
        let taints = spec.get("node_taints");
        for (_, taint) in repeats(&taints, |taint| Taint::split(taint.text()?).map(|taint| (taint.key, taint.effect))) {
            let text = quoted(taint.text().unwrap_or_default());
            report.at(&taint, format!("The taint {text} has the key and effect of an earlier one. Keep one."));
        }
    }),
};

const RESERVED_LABEL: Rule = Rule {
    id: "aks-reserved-label",
    level: Level::Error,
    reason: "AKS refuses labels under kubernetes.azure.com, kubernetes.io and k8s.io, but for its own Spot label.",
    remedy: "Use a prefix of your own, or node.kubernetes.io or kubelet.kubernetes.io, which are open.",
    source: "MicrosoftDocs/azure-aks-docs: use-labels.md",
    example: Example::Spec(r#"{"node_labels": {"node-role.kubernetes.io/worker": "true"}}"#),
    check: Check::Pool(reserved_label),
};

fn reserved_label(Context { spec, .. }: &Context, report: &mut Reporter) {
    for (key, value) in spec.get("node_labels").entries() {
        if key == SPOT_LABEL && value.text().is_none_or(|text| text == "spot") {
            // Configurations in use have this, so AKS may let it through.
            if value.is_set() && is(spec, "priority", "Regular") {
                report
                    .at(&value, format!("{key}=spot marks Spot nodes, but this pool is Regular. Remove it."))
                    .only_warn();
            }
        } else if is_under(key, "kubernetes.azure.com") || is_reserved_label(key) {
            report
                .at(&value, format!("The label {} has a prefix that AKS reserves. Use one of your own.", quoted(key)));
        }
    }
}
