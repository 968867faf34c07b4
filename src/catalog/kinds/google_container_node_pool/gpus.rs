//! Which machines take which GPUs, and how many.

use super::machine::machine_type;
use crate::base::{either, quoted};
use crate::catalog::clouds::google::machines::MachineType;
use crate::catalog::clouds::google::names::short_name;
use crate::model::{Check, Context, Example, Level, Reporter, Rule, SpecValue};

pub const RULES: &[&Rule] = &[&GPU_VS_MACHINE, &COUNT, &RETIRED];

pub const PATH: &str = "node_config.guest_accelerator";

const GUIDE: &str = "https://docs.cloud.google.com/kubernetes-engine/docs/how-to/gpus";

struct Model {
    name: &'static str,
    /// Each is a series, or a series and a class.
    hosts: &'static [&'static str],
    /// It also comes as a virtual workstation, with `-vws` after its name.
    workstation: bool,
}

const MODELS: &[Model] = &[
    Model { name: "nvidia-tesla-t4", hosts: &["n1"], workstation: true },
    Model { name: "nvidia-tesla-p4", hosts: &["n1"], workstation: true },
    Model { name: "nvidia-tesla-v100", hosts: &["n1"], workstation: false },
    Model { name: "nvidia-tesla-p100", hosts: &["n1"], workstation: true },
    Model { name: "nvidia-l4", hosts: &["g2"], workstation: true },
    Model { name: "nvidia-rtx-pro-6000", hosts: &["g4"], workstation: true },
    Model { name: "nvidia-tesla-a100", hosts: &["a2-highgpu", "a2-megagpu"], workstation: false },
    Model { name: "nvidia-a100-80gb", hosts: &["a2-ultragpu"], workstation: false },
    Model { name: "nvidia-h100-80gb", hosts: &["a3-highgpu", "a3-edgegpu"], workstation: false },
    Model { name: "nvidia-h100-mega-80gb", hosts: &["a3-megagpu"], workstation: false },
    Model { name: "nvidia-h200-141gb", hosts: &["a3-ultragpu"], workstation: false },
    Model { name: "nvidia-b200", hosts: &["a4"], workstation: false },
    Model { name: "nvidia-gb200", hosts: &["a4x-highgpu"], workstation: false },
    Model { name: "nvidia-gb300", hosts: &["a4x-maxgpu"], workstation: false },
];

const K80: &str = "nvidia-tesla-k80";

impl Model {
    fn find(name: &str) -> Option<&'static Self> {
        MODELS
            .iter()
            .find(|model| model.name == name || (model.workstation && name.strip_suffix("-vws") == Some(model.name)))
    }

    fn fits(&self, machine: MachineType) -> bool {
        let class = Some((machine.series, machine.class));
        self.hosts.iter().any(|host| *host == machine.series || host.split_once('-') == class)
    }
}

/// Whether the GPU is a known model that does not come with the machine.
pub fn is_misfit(name: &str, machine: MachineType) -> bool {
    Model::find(name).is_some_and(|model| !model.fits(machine))
}

/// The blocks that certainly ask for GPUs, with their models. The provider drops one whose count is 0.
pub fn requests<'a>(spec: &SpecValue<'a>) -> impl Iterator<Item = (SpecValue<'a>, &'a str)> {
    let asking =
        spec.get(PATH).items().into_iter().filter(|block| block.get("count").int().is_some_and(|count| count > 0));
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
    let offered: Vec<&str> = MODELS.iter().filter(|model| model.fits(machine)).map(|model| model.name).collect();
    let is_new_class = offered.is_empty() && machine.class.ends_with("gpu");
    let takes = if offered.is_empty() { "no GPU".into() } else { either(&offered) };
    for (block, name) in requests(spec).filter(|(_, name)| *name != K80 && !is_new_class) {
        let place = block.get("type");
        let fact = format!("{} takes {takes}.", quoted(machine.name));
        match Model::find(name) {
            Some(model) if model.fits(machine) => {}
            Some(model) => {
                report.at(
                    &place,
                    format!("{fact} For {name}, use a machine type that starts with {}.", either(model.hosts)),
                );
            }
            None => {
                let finding = report.at(&place, format!("{} is not a known GPU, and {fact}", quoted(name)));
                if !offered.is_empty() && name.starts_with("nvidia-") {
                    finding.only_warn();
                }
            }
        }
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
        let finding =
            report.at(&block.get("type"), format!("Google {fate} {name}. Move to nvidia-l4 on a G2 machine."));
        if model != K80 {
            finding.only_warn();
        }
    }
}
