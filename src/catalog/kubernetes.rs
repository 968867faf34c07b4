//! The rules on labels and taints that hold on every cloud.

use crate::catalog::prelude::*;
use crate::model::kubernetes::{label_value_fault, qualified_name_fault};

pub const RULES: &[&Rule] = &[&LABELS, &QUALIFIED_NAME, &LABEL_VALUE];

const SOURCE: &str = "kubernetes/apimachinery: pkg/api/validate/content/kube.go";

const LABELS: Rule = Rule {
    id: "label-syntax",
    level: Level::Error,
    reason: "The kubelet does not start with a malformed label, so the cloud refuses the pool or no node joins.",
    remedy: "A key is an optional DNS name and slash, then a name. Names and values have up to 63 letters, digits and -_. \
             and a letter or digit at each end.",
    source: SOURCE,
    example: Example::Spec(r#"{"labels": {"cost center": "4410"}}"#),
    check: Check::Value(labels),
};

fn labels(Context { value: labels, .. }: &Context, report: &mut Reporter) {
    for (key, value) in labels.entries() {
        if let Some(fault) = qualified_name_fault(key) {
            report.at(&value, format!("The label key {} {fault}.", quoted(key)));
        }
        value_syntax(&value, report);
    }
}

const QUALIFIED_NAME: Rule = Rule {
    id: "key-syntax",
    level: Level::Error,
    reason: "Kubernetes refuses a node whose taint or label has a malformed key.",
    remedy: "Use an optional DNS name and slash, then up to 63 letters, digits and -_. with a letter or digit at each end.",
    source: SOURCE,
    example: Example::Spec(r#"{"taint": [{"key": "dedicated=gpu", "effect": "NO_SCHEDULE"}]}"#),
    check: Check::Limits,
};

const LABEL_VALUE: Rule = Rule {
    id: "value-syntax",
    level: Level::Error,
    reason: "Kubernetes refuses a node whose taint or label has a malformed value.",
    remedy: "Use up to 63 letters, digits and -_. with a letter or digit at each end.",
    source: SOURCE,
    example: Example::Spec(r#"{"taint": [{"key": "dedicated", "value": "web/api", "effect": "NO_SCHEDULE"}]}"#),
    check: Check::Value(|context, report| value_syntax(&context.value, report)),
};

fn value_syntax(value: &SpecValue, report: &mut Reporter) {
    if let Some((text, fault)) = value.text().and_then(|text| Some((text, label_value_fault(text)?))) {
        report.at(value, format!("The value {} {fault}.", quoted(text)));
    }
}
