//! Which machines take which GPUs, and how many.

use super::machine::machine_type;
use crate::catalog::clouds::google::machines::MachineType;
use crate::catalog::clouds::google::names::short_name;
use crate::catalog::prelude::*;

pub const RULES: &[&Rule] = &[&GPU_VS_MACHINE, &COUNT, &RETIRED];

pub const PATH: &str = "node_config.guest_accelerator";

const GUIDE: &str = "https://docs.cloud.google.com/kubernetes-engine/docs/how-to/gpus";

/// Each model with its hosts. A host is a series, or a series and a class.
const MODELS: &[(&str, &[&str])] = &[
    ("nvidia-tesla-t4", &["n1"]),
    ("nvidia-tesla-p4", &["n1"]),
    ("nvidia-tesla-v100", &["n1"]),
    ("nvidia-tesla-p100", &["n1"]),
    ("nvidia-l4", &["g2"]),
    ("nvidia-rtx-pro-6000", &["g4"]),
    ("nvidia-tesla-a100", &["a2-highgpu", "a2-megagpu"]),
    ("nvidia-a100-80gb", &["a2-ultragpu"]),
    ("nvidia-h100-80gb", &["a3-highgpu", "a3-edgegpu"]),
    ("nvidia-h100-mega-80gb", &["a3-megagpu"]),
    ("nvidia-h200-141gb", &["a3-ultragpu"]),
    ("nvidia-b200", &["a4"]),
    ("nvidia-gb200", &["a4x-highgpu"]),
    ("nvidia-gb300", &["a4x-maxgpu"]),
];

/// These also come as virtual workstations, with `-vws` after the name.
const WORKSTATIONS: &[&str] =
    &["nvidia-tesla-t4", "nvidia-tesla-p4", "nvidia-tesla-p100", "nvidia-l4", "nvidia-rtx-pro-6000"];

const K80: &str = "nvidia-tesla-k80";

fn hosts_of(name: &str) -> Option<&'static [&'static str]> {
    let name = name.strip_suffix("-vws").filter(|model| WORKSTATIONS.contains(model)).unwrap_or(name);
    MODELS.iter().find(|(model, _)| *model == name).map(|(_, hosts)| *hosts)
}

fn is_host(hosts: &[&str], machine: MachineType) -> bool {
    hosts.iter().any(|host| *host == machine.series || host.split_once('-') == Some((machine.series, machine.class)))
}

/// Whether the GPU is a known model that does not come with the machine.
pub fn is_misfit(name: &str, machine: MachineType) -> bool {
    hosts_of(name).is_some_and(|hosts| !is_host(hosts, machine))
}

/// The blocks that certainly ask for GPUs, with their models. The provider drops one whose count is 0.
pub fn requests<'a>(spec: &SpecValue<'a>) -> impl Iterator<Item = (SpecValue<'a>, &'a str)> {
    let asking = spec.get(PATH).items().into_iter().filter(|block| block.get("count").int() > Some(0));
    asking.filter_map(|block| block.get("type").text().map(|name| (block, short_name(name))))
}

const GPU_VS_MACHINE: Rule = Rule {
    id: "gke-gpu-vs-machine",
    level: Level::Error,
    reason: "Each GPU model comes with one series of machines, and most series take none. A model that is not known only warns.",
    remedy: "Pair the GPU with the machine type that the message names.",
    source: GUIDE,
    example: Example::Spec(r#"{"node_config": {"guest_accelerator": [{"type": "nvidia-l4", "count": 1}]}}"#),
    check: Check::Pool(gpu_vs_machine),
};

fn gpu_vs_machine(Context { spec, .. }: &Context, report: &mut Reporter) {
    let Some(machine) = machine_type(spec) else { return };
    let offered: Vec<&str> =
        MODELS.iter().filter(|(_, hosts)| is_host(hosts, machine)).map(|(name, _)| *name).collect();
    let is_new_class = offered.is_empty() && machine.class.ends_with("gpu");
    let takes = if offered.is_empty() { "no GPU".into() } else { either(&offered) };
    for (block, name) in requests(spec).filter(|(_, name)| *name != K80 && !is_new_class) {
        let place = block.get("type");
        let fact = format!("{} takes {takes}.", quoted(machine.name));
        match hosts_of(name) {
            Some(hosts) if is_host(hosts, machine) => continue,
            Some(hosts) => {
                report.at(&place, format!("{fact} For {name}, use a machine type that starts with {}.", either(hosts)))
            }
            None => report
                .at(&place, format!("{} is not a known GPU, and {fact}", quoted(name)))
                .warn_if(!offered.is_empty() && name.starts_with("nvidia-")),
        };
    }
}

const COUNT: Rule = Rule {
    id: "gke-gpu-count",
    level: Level::Error,
    reason: "A machine of the A and G series comes with a fixed number of GPUs, and the count must be that number.",
    remedy: "Use the machine type's own number, or a type with the number that you want.",
    source: GUIDE,
    example: Example::Spec(
        r#"{"node_config": {"machine_type": "g2-standard-24", "guest_accelerator": [{"type": "nvidia-l4", "count": 1}]}}"#,
    ),
    check: Check::Pool(count),
};

fn count(Context { spec, .. }: &Context, report: &mut Reporter) {
    let Some(machine) = machine_type(spec) else { return };
    let Some(fixed @ 1..) = machine.machine().gpus else { return };
    for (block, _) in requests(spec).filter(|(_, name)| !is_misfit(name, machine)) {
        let count = block.get("count");
        if let Some(asked) = count.int().filter(|asked| *asked != i64::from(fixed)) {
            let message = format!("count must be {fixed} on {}, not {asked}.", quoted(machine.name));
            report.at(&count, message).fix(count.set(fixed));
        }
    }
}

const RETIRED: Rule = Rule {
    id: "gke-gpu-retired",
    level: Level::Error,
    reason: "The K80 is gone. The P100, P4 and T4 only warn: their support has ended, or its end is announced.",
    remedy: "Move to a current GPU, such as nvidia-l4 on a G2 machine.",
    source: "https://docs.cloud.google.com/compute/docs/gpus/about-gpus",
    example: Example::Spec(r#"{"node_config": {"guest_accelerator": [{"type": "nvidia-tesla-k80", "count": 1}]}}"#),
    check: Check::Pool(retired),
};

fn retired(Context { spec, .. }: &Context, report: &mut Reporter) {
    for (block, name) in requests(spec) {
        let model = name.strip_suffix("-vws").unwrap_or(name);
        let fate = match model {
            K80 => "has withdrawn",
            "nvidia-tesla-p100" => "ended support on 2026-09-15 for",
            "nvidia-tesla-t4" | "nvidia-tesla-p4" => "has announced the end of support for",
            _ => continue,
        };
        report
            .at(block.get("type"), format!("Google {fate} {name}. Move to nvidia-l4 on a G2 machine."))
            .warn_if(model != K80);
    }
}
