//! Reads a node group's capacity, and writes a group from it.

use super::image::WINDOWS_DISK_SIZE;
use super::metadata::MOST_TAGS;
use crate::catalog::clouds::aws::machines::{self, Accelerator};
use crate::catalog::clouds::taint_in_capitals;
use crate::model::{
    Architecture, Capacity, Entries, Fact, Machines, NameForm, PoolFacts, Size, SpecValue, State, Taint, Writer,
};

pub const CAPACITY: Capacity = Capacity {
    read,
    write: Some(write),
    machines: Machines::open(machines::lookup, || machines::catalog().collect()),
    domains: &["eks.amazonaws.com"],
};

const IN_TEMPLATE: &str = "The launch template decides it.";

fn read(spec: &SpecValue) -> PoolFacts {
    let template = spec.get("launch_template");
    let [min, max, start] =
        ["min_size", "max_size", "desired_size"].map(|name| Fact::count(&spec.get("scaling_config").get(name)));
    let (types, image, capacity) = (spec.get("instance_types"), spec.get("ami_type"), spec.get("capacity_type"));
    // A template may name the type and the image, so their defaults hold only without one.
    let is_left_to_template = |value: &SpecValue| !template.is_absent() && value.is_zero();
    let image = if is_left_to_template(&image) { Fact::unknown(&image) } else { Fact::text(&image) };
    let architecture = match image.known() {
        Some(image) if image.contains("ARM_64") => State::Known(Architecture::Arm),
        Some(image) if image.contains("x86_64") => State::Known(Architecture::X86),
        _ => State::Unknown,
    };
    let machines =
        if is_left_to_template(&types) { vec![Fact::unknown(&types).noting(IN_TEMPLATE)] } else { Fact::texts(&types) };
    let with_chips = |name: Fact<String>| {
        let has_chips = name.known().is_some_and(|name| machines::accelerator(name) == Some(Accelerator::Neuron));
        name.noting_if(has_chips, "No other cloud has its Inferentia or Trainium chips.")
    };
    let disk = spec.get("disk_size");
    PoolFacts {
        name: Fact::text(&spec.get("node_group_name")),
        cluster: Fact::text(&spec.get("cluster_name")),
        size: Size::between(min, max, Some(start)),
        machines: machines.into_iter().map(with_chips).collect(),
        architecture: Fact::new(spec, architecture),
        windows: image.map(|image| image.starts_with("WINDOWS")).noting_if(
            spec.get("ami_type").is_filled(),
            "Only the image's operating system and architecture are kept.",
        ),
        disk_gib: if is_left_to_template(&disk) { Fact::unknown(&disk) } else { Fact::amount(&disk) },
        spot: Fact::is(&capacity, "SPOT")
            .noting_if(capacity.text() == Some("CAPACITY_BLOCK"), "A capacity block becomes on-demand machines."),
        // Without a template the group asks for no address. Its subnets may still give one.
        public_ip: if template.is_absent() {
            Fact::given(&template, false)
        } else {
            Fact::unknown(&template).noting(IN_TEMPLATE)
        },
        labels: Entries::of_map(&spec.get("labels")),
        taints: Taint::of_blocks(&spec.get("taint")),
        tags: Entries::of_map(&spec.get("tags")),
        ..PoolFacts::unknown(spec)
    }
}

fn write(from: &PoolFacts, to: &mut Writer) {
    to.ask("cluster_name", "eks_cluster_name");
    to.ask("node_role_arn", "eks_node_role_arn");
    to.ask("subnet_ids", "eks_subnet_ids");
    to.name("node_group_name", &from.name, NameForm { longest: 63, hyphens: true });
    to.bounds(["scaling_config.min_size", "scaling_config.max_size"], &from.size);
    to.start("scaling_config.desired_size", &from.size);

    let machines = to.machines(from, 20, "eks_instance_type");
    let is_windows = to.wants(&from.windows);
    let chip = if machines.architecture == Some(Architecture::Arm) { "ARM_64" } else { "x86_64" };
    let drivers = if machines.has_gpus { "NVIDIA" } else { "STANDARD" };
    let image = if is_windows { "WINDOWS_CORE_2022_x86_64".into() } else { format!("AL2023_{chip}_{drivers}") };
    if let Some(machine) = from.machines.first().filter(|_| machines.is_variable) {
        to.approximate(
            machine,
            format!("The image is {image}. See that it suits the machine's architecture and GPUs."),
        );
    }
    to.set("ami_type", image);
    to.set("instance_types", machines.names);
    to.disk("disk_size", &from.disk_gib, if is_windows { WINDOWS_DISK_SIZE.unsigned_abs() } else { 20 });
    if to.wants(&from.spot) {
        to.set("capacity_type", "SPOT");
    }

    to.map("labels", &from.labels);
    to.taints("taint", &from.taints, taint_in_capitals);
    to.at_most("tags", MOST_TAGS);
    to.map("tags", &from.tags);
}
