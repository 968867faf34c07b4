//! What TKE does to a machine to make it a node: taints, kubelet flags and GPU software.

use crate::catalog::prelude::*;

pub const TAINT: Rule = Rule {
    id: "tke-taint",
    level: Level::Error,
    reason: "The provider passes a taint on unchecked, and Kubernetes refuses one without a key and a known effect.",
    remedy: "Give it a key, and NoSchedule, PreferNoSchedule or NoExecute as its effect.",
    source: "Kubernetes: kubectl taint",
    example: example!("scale_worker", r#"{"taints": [{"key": "dedicated"}]}"#),
    check: Check::Value(taint),
};

fn taint(Context { value: taint, .. }: &Context, report: &mut Reporter) {
    // On `effect` itself the rule is a list of values, which kind.yaml holds.
    if !taint.argument().is_block() {
        return;
    }
    let lacking: Vec<_> = taint.each(["key", "effect"]).into_iter().filter(SpecValue::is_absent).collect();
    if let Some(first) = lacking.first() {
        report.at(first, format!("The taint needs its {}.", all_of(lacking.iter().map(SpecValue::name))));
    }
}

pub const COMPONENT_FLAG: Rule = Rule {
    id: "tke-component-flag",
    level: Level::Error,
    reason: "TKE takes each kubelet flag as name=value, and writes the dashes itself.",
    remedy: "Write it like max-pods=64.",
    source: "Tencent Cloud TKE API: InstanceExtraArgs",
    example: example!("scale_worker", r#"{"extra_args": ["--max-pods=64"]}"#),
    check: Check::Value(component_flag),
};

fn component_flag(Context { value: flag, .. }: &Context, report: &mut Reporter) {
    let is_flag = |text: &str| regex!(r"^[^-=\s][^=\s]*=").is_match(text);
    check_form(flag, report, "a kubelet flag written name=value, with no leading dashes", is_flag, |text| {
        let bare = text.trim().trim_start_matches('-');
        Some(match bare.split_whitespace().collect::<Vec<_>>()[..] {
            [name, value] if !bare.contains('=') && !value.starts_with('-') => format!("{name}={value}"),
            _ => bare.to_owned(),
        })
    });
}

pub const GPU_KEYS: Rule = Rule {
    id: "tke-gpu-keys",
    level: Level::Error,
    reason: "The provider reads fixed keys from these maps. Without one it refuses the spec, or crashes during apply.",
    remedy: "Give driver, cuda and cudnn a name and a version, and custom_driver an address.",
    source: "terraform-provider-tencentcloud: ValidateTkeGpuDriverVersion and tencentcloud/services/tke",
    example: example!("scale_worker", r#"{"gpu_args": {"driver": {"version": "470.182.03"}}}"#),
    check: Check::Value(gpu_keys),
};

fn gpu_keys(Context { value: gpu, .. }: &Context, report: &mut Reporter) {
    const RELEASE: &[&str] = &["name", "version"];
    for (name, keys) in [("driver", RELEASE), ("cuda", RELEASE), ("cudnn", RELEASE), ("custom_driver", &["address"])] {
        let map = gpu.get(name);
        let is_blank = |entry: SpecValue| entry.is_absent() || entry.text().is_some_and(|text| text.trim().is_empty());
        let lacking: Vec<_> = keys.iter().filter(|key| is_blank(map.entry(key))).collect();
        if map.is_filled() && !lacking.is_empty() {
            report.at(&map, format!("{name} needs a value for {}.", all_of(lacking)));
        }
    }
}
