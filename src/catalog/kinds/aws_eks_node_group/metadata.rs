//! Labels, taints and tags, where EKS asks more than Kubernetes does.

use std::collections::HashSet;

use serde_json::{Value, json};

use crate::catalog::prelude::*;
use crate::model::kubernetes::kubelet_refuses_label;

pub const RULES: &[&Rule] = &[
    &RESERVED_LABEL,
    &KUBELET_LABEL,
    &EMPTY_LABEL,
    &EVICTING_TAINT,
    &TAG_LENGTH,
    &TAG_COUNT,
    &DEFAULT_TAG_COUNT,
    &RESERVED_TAG,
];

pub const MOST_TAGS: usize = 50;

const RESERVED_LABEL: Rule = Rule {
    id: "eks-reserved-label",
    level: Level::Error,
    reason: "EKS refuses a label whose key starts with kubernetes.io/, k8s.io/ or eks.amazonaws.com/.",
    remedy: "Use a prefix of your own, or none.",
    source: "badmintoncryer/cdk-preflight: pf-eks-nodegroup-label-reserved-prefix",
    example: Example::Spec(r#"{"labels": {"k8s.io/pool": "batch"}}"#),
    check: Check::Limits,
};

const KUBELET_LABEL: Rule = Rule {
    id: "eks-kubelet-label",
    level: Level::Error,
    reason: "EKS takes a label under a subdomain of kubernetes.io or k8s.io, but the kubelet does not start with it. \
             No node joins, and the create fails.",
    remedy: "Use a prefix of your own, or node.kubernetes.io.",
    source: "terraform-aws-modules/terraform-aws-eks issue 3346",
    example: Example::Spec(r#"{"labels": {"node-role.kubernetes.io/worker": "true"}}"#),
    check: Check::Value(kubelet_labels),
};

fn kubelet_labels(Context { value: labels, .. }: &Context, report: &mut Reporter) {
    for (key, label) in labels.entries() {
        // The two domains themselves are left to eks-reserved-label.
        if kubelet_refuses_label(key) && !key.starts_with("kubernetes.io/") && !key.starts_with("k8s.io/") {
            let advice = "Use node.kubernetes.io/ or a prefix of your own.";
            report.at(&label, format!("The kubelet does not start with the label {}. {advice}", quoted(key)));
        }
    }
}

const EMPTY_LABEL: Rule = Rule {
    id: "eks-empty-label",
    level: Level::Error,
    reason: "Kubernetes allows a label with an empty value, but EKS refuses it.",
    remedy: "Give the label a value, such as true.",
    source: "Amazon EKS API Reference: CreateNodegroup; aws-controllers-k8s/community issue 2208",
    example: Example::Spec(r#"{"labels": {"batch": ""}}"#),
    check: Check::Limits,
};

const EVICTING_TAINT: Rule = Rule {
    id: "eks-evicting-taint",
    level: Level::Warning,
    reason: "EKS puts a new taint on the running nodes, and NO_EXECUTE evicts every pod that does not tolerate it.",
    remedy: "Add the toleration to the pods first, or use NO_SCHEDULE.",
    source: "Kubernetes documentation: Taints and Tolerations",
    example: Example::Edit("{}", r#"{"spec": {"taint": [{"key": "dedicated", "effect": "NO_EXECUTE"}]}}"#),
    check: Check::Edit(evicting_taints),
};

fn evicting_taints(edit: &Context, report: &mut Reporter) {
    let evicting = |taint: &SpecValue| {
        let key_and_value = taint.each(["key", "value"]).map(|part| part.written().filter(|part| *part != "").cloned());
        taint.get("effect").is("NO_EXECUTE").then_some(key_and_value)
    };
    if updates(edit, "taint") {
        let old: HashSet<_> = edit.before.get("taint").items().iter().filter_map(evicting).collect();
        for taint in edit.spec.get("taint").items() {
            if evicting(&taint).is_some_and(|new| !old.contains(&new)) {
                report.at(
                    &taint,
                    "The nodes stay, but this NO_EXECUTE taint evicts every pod that does not tolerate it.",
                );
            }
        }
    }
}

const TAG_LENGTH: Rule = Rule {
    id: "eks-tag-length",
    level: Level::Error,
    reason: "EKS takes a tag key of 1 to 128 characters, and a value of up to 256.",
    remedy: "Shorten the key or the value.",
    source: "Amazon EKS API Reference: CreateNodegroup",
    example: Example::Spec(r#"{"tags": {"": "platform"}}"#),
    check: Check::Limits,
};

const TAG_COUNT: Rule = Rule {
    id: "eks-tag-count",
    level: Level::Error,
    reason: "A node group takes 50 tags, counting the provider's default_tags.",
    remedy: "Remove some tags.",
    source: "Amazon EKS API Reference: CreateNodegroup",
    example: Example::Spec(
        r#"{"tags": {"a": "", "b": "", "c": "", "d": "", "e": "", "f": "", "g": "", "h": "", "i": "", "j": "", "k": "", "l": "", "m": "",
            "n": "", "o": "", "p": "", "q": "", "r": "", "s": "", "t": "", "u": "", "v": "", "w": "", "x": "", "y": "", "z": "",
            "A": "", "B": "", "C": "", "D": "", "E": "", "F": "", "G": "", "H": "", "I": "", "J": "", "K": "", "L": "", "M": "",
            "N": "", "O": "", "P": "", "Q": "", "R": "", "S": "", "T": "", "U": "", "V": "", "W": "", "X": "", "Y": "", "Z": ""}}"#,
    ),
    check: Check::Value(tag_count),
};

/// Keys that start with `aws:` do not count towards the limit.
fn counted_keys<'a>(tags: &SpecValue<'a>) -> HashSet<&'a str> {
    tags.entries().into_iter().map(|(key, _)| key).filter(|key| !key.starts_with("aws:")).collect()
}

fn tag_count(Context { value: tags, .. }: &Context, report: &mut Reporter) {
    let count = counted_keys(tags).len();
    if count > MOST_TAGS {
        report.at(tags, format!("A node group takes {MOST_TAGS} tags, not {count}. Remove some."));
    }
}

const DEFAULT_TAG_COUNT: Rule = Rule {
    id: "eks-default-tag-count",
    level: Level::Error,
    reason: "The provider adds its default_tags to the group's own, and EKS takes 50 in all.",
    remedy: "Remove tags from the pool or from the provider's settings.",
    source: "botocore: eks/2017-11-01/service-2.json, TagMap",
    example: Example::Built(|| {
        let tags = |prefix| (0..30).map(|number| (format!("{prefix}{number}"), "x")).collect::<Value>();
        let settings = json!({"providers": {"aws": {"config": {"default_tags": {"tags": tags("shared")}}}}});
        json!({"settings": settings, "pools": [{"spec": {"tags": tags("own")}}]})
    }),
    check: Check::Pool(default_tag_count),
};

fn default_tag_count(context: &Context, report: &mut Reporter) {
    let Some(config) = context.provider_config() else { return };
    let tags = context.spec.get("tags");
    let own = counted_keys(&tags);
    let count = own.union(&counted_keys(&config.get("default_tags.tags"))).count();
    if own.len() <= MOST_TAGS && count > MOST_TAGS {
        report.at(
            &tags,
            format!("With the provider's default_tags there are {count} tags, and a node group takes {MOST_TAGS}."),
        );
    }
}

const RESERVED_TAG: Rule = Rule {
    id: "eks-reserved-tag",
    level: Level::Warning,
    reason: "AWS keeps the prefix aws: for itself. The provider never sends such a tag, so every plan shows an update.",
    remedy: "Use another key.",
    source: "Amazon EKS User Guide: Organize Amazon EKS resources with tags",
    example: Example::Spec(r#"{"tags": {"aws:team": "data"}}"#),
    check: Check::Limits,
};
