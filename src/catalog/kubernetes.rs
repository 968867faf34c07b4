//! What Kubernetes itself decides, whatever the cloud: the form of labels, taints and quantities.

use crate::base::quoted;
use crate::model::{Check, Example, Level, Reporter, Rule, SpecValue};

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

fn labels(labels: &SpecValue<'_>, report: &mut Reporter<'_>) {
    for (key, value) in labels.entries() {
        if let Some(fault) = qualified_name_fault(key) {
            report.at(&value, format!("The label key {} {fault}.", quoted(key)));
        }
        label_value(&value, report);
    }
}

const QUALIFIED_NAME: Rule = Rule {
    id: "key-syntax",
    level: Level::Error,
    reason: "Kubernetes refuses a node whose taint or label has a malformed key.",
    remedy: "Use an optional DNS name and slash, then up to 63 letters, digits and -_. with a letter or digit at each end.",
    source: SOURCE,
    example: Example::Spec(r#"{"taint": [{"key": "dedicated=gpu", "effect": "NO_SCHEDULE"}]}"#),
    check: Check::Value(qualified_name),
};

fn qualified_name(key: &SpecValue<'_>, report: &mut Reporter<'_>) {
    if let Some((text, fault)) = key.text().and_then(|text| Some((text, qualified_name_fault(text)?))) {
        report.at(key, format!("The key {} {fault}.", quoted(text)));
    }
}

const LABEL_VALUE: Rule = Rule {
    id: "value-syntax",
    level: Level::Error,
    reason: "Kubernetes refuses a node whose taint or label has a malformed value.",
    remedy: "Use up to 63 letters, digits and -_. with a letter or digit at each end.",
    source: SOURCE,
    example: Example::Spec(r#"{"taint": [{"key": "dedicated", "value": "web/api", "effect": "NO_SCHEDULE"}]}"#),
    check: Check::Value(label_value),
};

fn label_value(value: &SpecValue<'_>, report: &mut Reporter<'_>) {
    if let Some((text, fault)) = value.text().and_then(|text| Some((text, label_value_fault(text)?))) {
        report.at(value, format!("The value {} {fault}.", quoted(text)));
    }
}

/// What is wrong with a label, annotation or taint key, in words that follow it.
pub fn qualified_name_fault(key: &str) -> Option<&'static str> {
    match key.split_once('/') {
        Some((_, name)) if name.contains('/') => Some("can have only one slash"),
        Some((prefix, _)) if !is_dns_subdomain(prefix) => Some("needs a lower-case DNS name before its slash"),
        Some((_, "")) => Some("needs a name after its slash"),
        Some((_, name)) => label_value_fault(name),
        None if key.is_empty() => Some("cannot be empty"),
        None => label_value_fault(key),
    }
}

/// What is wrong with a label or taint value, in words that follow it. It may be empty.
pub fn label_value_fault(value: &str) -> Option<&'static str> {
    const MARKS: [char; 3] = ['-', '_', '.'];
    if !value.chars().all(|character| character.is_ascii_alphanumeric() || MARKS.contains(&character)) {
        Some("can hold only letters, digits, hyphens, underscores and dots")
    } else if value.starts_with(MARKS) || value.ends_with(MARKS) {
        Some("must start and end with a letter or digit")
    } else {
        (value.len() > 63).then_some("is longer than 63 characters")
    }
}

fn is_dns_subdomain(name: &str) -> bool {
    let is_label = |label: &str| {
        label.bytes().all(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit() || byte == b'-')
            && !(label.is_empty() || label.starts_with('-') || label.ends_with('-'))
    };
    name.len() <= 253 && name.split('.').all(is_label)
}

/// Whether a key's prefix is `domain` or a subdomain of it.
pub fn is_under(key: &str, domain: &str) -> bool {
    let prefix = key.split_once('/').and_then(|(prefix, _)| prefix.strip_suffix(domain));
    prefix.is_some_and(|rest| rest.is_empty() || rest.ends_with('.'))
}

/// Whether a key is in a namespace that Kubernetes keeps for itself. Two of its subdomains are open to users.
pub fn is_reserved_label(key: &str) -> bool {
    let is_open = is_under(key, "node.kubernetes.io") || is_under(key, "kubelet.kubernetes.io");
    (is_under(key, "kubernetes.io") || is_under(key, "k8s.io")) && !is_open
}

/// Whether the kubelet refuses to start with this among its `--node-labels`.
pub fn kubelet_refuses_label(key: &str) -> bool {
    const WELL_KNOWN: &[&str] = &[
        "beta.kubernetes.io/arch",
        "beta.kubernetes.io/instance-type",
        "beta.kubernetes.io/os",
        "failure-domain.beta.kubernetes.io/region",
        "failure-domain.beta.kubernetes.io/zone",
        "kubernetes.io/arch",
        "kubernetes.io/hostname",
        "kubernetes.io/os",
        "topology.kubernetes.io/region",
        "topology.kubernetes.io/zone",
    ];
    is_reserved_label(key) && !WELL_KNOWN.contains(&key)
}

pub const TAINT_EFFECTS: [&str; 3] = ["NoSchedule", "PreferNoSchedule", "NoExecute"];

/// A taint as `kubectl` writes it: `key=value:Effect`, or `key:Effect`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Taint<'a> {
    pub key: &'a str,
    pub value: &'a str,
    pub effect: &'a str,
}

impl<'a> Taint<'a> {
    /// Only splits the text; the parts may be malformed.
    pub fn split(text: &'a str) -> Option<Self> {
        let (pair, effect) = text.rsplit_once(':')?;
        let (key, value) = pair.split_once('=').unwrap_or((pair, ""));
        Some(Self { key, value, effect })
    }
}

/// The amount that a quantity such as `10Mi`, `1.5G` or `1e3` stands for.
pub fn quantity(text: &str) -> Option<f64> {
    let end =
        text.find(|character: char| !character.is_ascii_digit() && !"+-.".contains(character)).unwrap_or(text.len());
    let (amount, suffix) = text.split_at(end);
    let power =
        |suffixes: &[&str]| suffixes.iter().zip(0..).find(|(known, _)| **known == suffix).map(|(_, power)| power);
    let binary = power(&["", "Ki", "Mi", "Gi", "Ti", "Pi", "Ei"]).map(|power| 1024_f64.powi(power));
    let decimal = power(&["n", "u", "m", "", "k", "M", "G", "T", "P", "E"]).map(|power| 1000_f64.powi(power - 3));
    let scale = binary.or(decimal).or_else(|| Some(10_f64.powi(suffix.strip_prefix(['e', 'E'])?.parse().ok()?)))?;
    Some(amount.parse::<f64>().ok()? * scale)
}
