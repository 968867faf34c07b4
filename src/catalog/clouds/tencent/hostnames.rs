//! Host names. The three APIs that take one agree on its form, and differ in the details.

use regex::Captures;

use crate::catalog::prelude::*;

pub const OF_WORKER: Rule = Rule {
    id: "tke-hostname-worker",
    level: Level::Error,
    reason: "CVM launches no machine with a malformed host name.",
    remedy: "Use 2 to 60 letters and digits, with single dots or hyphens between them. {R:1}, {R:1,F:3} and {IP} are filled in.",
    source: "Tencent Cloud CVM API: RunInstances, HostName",
    example: example!("scale_worker", r#"{"worker_config": {"hostname": "worker..prod"}}"#),
    check: Check::Value(|context, report| check(&context.value, Api::Launch, report)),
};

pub const OF_MASTER: Rule = Rule {
    id: "tke-hostname-master",
    level: Level::Error,
    reason: "TKE reinstalls no machine with a host name that is malformed or has capitals.",
    remedy: "Use 2 to 60 lower-case letters and digits, with single dots or hyphens between them.",
    source: "terraform-provider-tencentcloud: the description of host_name",
    example: example!("cluster_master_attachment", r#"{"host_name": "Master-04"}"#),
    check: Check::Value(|context, report| check(&context.value, Api::Reinstall, report)),
};

pub const OF_POOL: Rule = Rule {
    id: "tke-hostname-pool",
    level: Level::Error,
    reason: "Auto Scaling refuses a launch configuration with a malformed host name.",
    remedy: "Use 2 to 42 letters and digits, not digits alone, with single dots or hyphens between them.",
    source: "Tencent Cloud Auto Scaling API: HostNameSettings",
    example: example!("node_pool", r#"{"auto_scaling_config": {"host_name": "2024"}}"#),
    check: Check::Value(|context, report| check(&context.value, Api::AutoScaling, report)),
};

#[derive(Clone, Copy, PartialEq)]
enum Api {
    Launch,
    Reinstall,
    AutoScaling,
}

fn check(value: &SpecValue, api: Api, report: &mut Reporter) {
    let Some(text) = value.text() else { return };
    let placeholder = regex!(r"\{R:([0-9]+)(?:,F:[0-8])?\}|\{IP\}");
    let shortest =
        placeholder.replace_all(text, |found: &Captures| found.get(1).map_or("10.0.0.1", |n| n.as_str()).to_owned());
    let about = |complaint: &str| format!("The host name {} {complaint}.", quoted(text));
    if let Some(fault) = fault(&shortest, api) {
        report.at(value, about(&fault));
    } else if api == Api::Reinstall && shortest.bytes().any(|byte| byte.is_ascii_uppercase()) {
        let lowered = (shortest == text).then(|| value.set(text.to_ascii_lowercase()));
        report.at(value, about("cannot have capitals. Use lower case")).fix(lowered);
    } else if text.contains('_') {
        // CVM's rule leaves underscores out, while its own examples use them.
        report.at(value, about("has an underscore, which CVM may refuse. Use a hyphen")).only_warn();
    } else if api == Api::AutoScaling && shortest != text {
        report
            .at(value, about("has a placeholder, which Auto Scaling may refuse. Use host_name_style UNIQUE"))
            .only_warn();
    }
}

fn fault(name: &str, api: Api) -> Option<String> {
    let is_pool = api == Api::AutoScaling;
    let longest = if is_pool { 42 } else { 60 };
    let is_allowed = |byte: u8| byte.is_ascii_alphanumeric() || b".-".contains(&byte) || (byte == b'_' && !is_pool);
    if !name.bytes().all(is_allowed) {
        Some("can hold only letters, digits, dots and hyphens".into())
    } else if name.split(['.', '-']).any(str::is_empty) {
        Some("needs a letter or digit on both sides of each dot and hyphen".into())
    } else if !(2..=longest).contains(&name.len()) {
        Some(format!("must have from 2 to {longest} characters, and has {}", name.len()))
    } else {
        (is_pool && name.bytes().all(|byte| byte.is_ascii_digit()))
            .then(|| "cannot be digits alone. Add a letter".into())
    }
}
