//! The limits that GKE sets on the kubelet's settings.

use std::ops::RangeInclusive;

use super::{API_MODEL, SYSTEM_CONFIG_GUIDE};
use crate::base::go_duration_seconds;
use crate::catalog::prelude::*;
use crate::model::kubernetes::quantity;

pub const RULES: &[&Rule] = &[&RANGE, &AMOUNT, &GC_ORDER, &EVICTION];

const RANGE: Rule = Rule {
    id: "gke-kubelet-range",
    level: Level::Error,
    reason: "GKE takes a narrower range than the kubelet does, and the provider does not check it.",
    remedy: "Use a number within the range that the message gives.",
    source: API_MODEL,
    example: Example::Spec(r#"{"node_config": {"kubelet_config": {"pod_pids_limit": 1000}}}"#),
    check: Check::Limits,
};

const AMOUNT: Rule = Rule {
    id: "gke-kubelet-amount",
    level: Level::Error,
    reason: "GKE takes each size, share and time of the kubelet only in certain units and within a range.",
    remedy: "Use the unit and range that the message gives.",
    source: API_MODEL,
    example: Example::Spec(r#"{"node_config": {"kubelet_config": {"container_log_max_size": "1Gi"}}}"#),
    check: Check::Value(amounts),
};

fn mebibytes(text: &str) -> Option<f64> {
    quantity(text)
        .filter(|_| ["Ki", "Mi", "Gi"].iter().any(|unit| text.ends_with(unit)))
        .map(|bytes| bytes / 1_048_576.0)
}

fn percent(text: &str) -> Option<f64> {
    text.strip_suffix('%')?.parse().ok()
}

fn amounts(Context { value: kubelet, .. }: &Context, report: &mut Reporter) {
    let mut expect = |value: SpecValue, read: fn(&str) -> Option<f64>, range: RangeInclusive<f64>, wanted: &str| {
        let is_wrong = |text: &&str| !text.is_empty() && !read(text).is_some_and(|amount| range.contains(&amount));
        if let Some(text) = value.text().filter(is_wrong) {
            report.at(&value, format!("{} must be {wanted}, not {}.", value.name(), quoted(text)));
        }
    };
    expect(kubelet.get("container_log_max_size"), mebibytes, 10.0..=500.0, "from 10Mi to 500Mi, in Ki, Mi or Gi");
    for threshold in kubelet.get("eviction_soft").children() {
        match threshold.name() {
            "memory_available" => expect(threshold, mebibytes, 100.0..=f64::MAX, "100Mi or more, in Ki, Mi or Gi"),
            "imagefs_available" => expect(threshold, percent, 15.0..=50.0, "from 15% to 50%"),
            "nodefs_available" | "pid_available" => expect(threshold, percent, 10.0..=50.0, "from 10% to 50%"),
            _ => expect(threshold, percent, 5.0..=50.0, "from 5% to 50%"),
        }
    }
    for reclaim in kubelet.get("eviction_minimum_reclaim").children() {
        expect(reclaim, percent, 0.0..=10.0, "from 0% to 10%");
    }
    let times =
        [("cpu_cfs_quota_period", 1e-3..=1.0, "from 1ms to 1s"), ("image_minimum_gc_age", 0.0..=120.0, "2m at most")];
    // Text that is not a duration has a rule of its own.
    for (name, range, wanted) in times.into_iter().filter(|(name, ..)| seconds(&kubelet.get(name)).is_some()) {
        expect(kubelet.get(name), go_duration_seconds, range, wanted);
    }
}

fn seconds(duration: &SpecValue) -> Option<f64> {
    go_duration_seconds(duration.text()?)
}

const GC_ORDER: Rule = Rule {
    id: "gke-kubelet-gc-order",
    level: Level::Error,
    reason: "Image clean-up must stop below where it starts, and an image's maximum age must be above its minimum. \
             GKE compares with the defaults (80, 85 and 2m) where one side is unset.",
    remedy: "Set both sides, with the lower below the higher.",
    source: API_MODEL,
    example: Example::Spec(r#"{"node_config": {"kubelet_config": {"image_gc_high_threshold_percent": 70}}}"#),
    check: Check::Value(gc_order),
};

fn gc_order(Context { value: kubelet, .. }: &Context, report: &mut Reporter) {
    let [low, high] = kubelet.each(["image_gc_low_threshold_percent", "image_gc_high_threshold_percent"]);
    let mark =
        |value: &SpecValue| if value.is_zero() { value.argument().implied.as_ref()?.as_i64() } else { value.int() };
    if let (Some(stop @ 10..=85), Some(start @ 10..=85)) = (mark(&low), mark(&high))
        && stop >= start
    {
        let message =
            format!("{} ({stop}) must be below {} ({start}). Set both, in that order.", low.name(), high.name());
        report.at(if low.is_filled() { &low } else { &high }, message);
    }
    let max_age = kubelet.get("image_maximum_gc_age");
    if let (Some(min), Some(max)) = (seconds(&kubelet.get("image_minimum_gc_age").or_default()), seconds(&max_age))
        && max != 0.0
        && max <= min
    {
        report.at(
            &max_age,
            format!("image_maximum_gc_age must be above image_minimum_gc_age ({min}s), or 0s for no limit."),
        );
    }
}

const EVICTION: Rule = Rule {
    id: "gke-kubelet-eviction",
    level: Level::Error,
    reason: "A soft eviction threshold means nothing without its grace period, and GKE refuses it.",
    remedy: "Give the same signal a time in eviction_soft_grace_period.",
    source: SYSTEM_CONFIG_GUIDE,
    example: Example::Spec(r#"{"node_config": {"kubelet_config": {"eviction_soft": {"memory_available": "500Mi"}}}}"#),
    check: Check::Value(eviction),
};

fn eviction(Context { value: kubelet, .. }: &Context, report: &mut Reporter) {
    for threshold in kubelet.get("eviction_soft").children().filter(SpecValue::is_filled) {
        let signal = threshold.name();
        if kubelet.get("eviction_soft_grace_period").get(signal).is_zero() {
            report.at(
                &threshold,
                format!("{signal} has no grace period. Set eviction_soft_grace_period.{signal}, such as 90s."),
            );
        }
    }
}
