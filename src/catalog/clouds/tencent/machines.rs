//! CVM instance types. A name is a series, a size and the memory in GiB: `SA5.2XLARGE16` has 8 vCPUs and 16 GiB.
//!
//! `SMALL` is one vCPU, `MEDIUM` two, and `LARGE` or `XLARGE` four; a number in front multiplies that.

use crate::catalog::prelude::regex;
use crate::model::{Architecture, Machine};

/// The letters of the series, the multiple, the size and the memory.
fn parse(name: &str) -> Option<[&str; 4]> {
    let form = regex!(r"^([A-Z]+)[0-9][A-Za-z0-9]*\.((?:[1-9][0-9]{0,3})?)(SMALL|MEDIUM|X?LARGE)([1-9][0-9]{0,4})$");
    Some(form.captures(name)?.extract().1)
}

/// The letters that start a series with no accelerator: standard, memory, compute, storage and bare metal.
const X86_FAMILIES: &[&str] = &[
    "S", "SA", "SN", "M", "MA", "C", "CN", "I", "IT", "IA", "ITA", "D", "BMS", "BMSA", "BMM", "BMI", "BMIA", "BMD",
    "BMDA",
];
const ARM_FAMILIES: &[&str] = &["SR", "SK"];
const GPU_FAMILIES: &[&str] = &["GN", "GNV", "GT", "GI", "PNV", "BMG", "HCCG", "HCCPNV"];

/// The name of a GPU type rounds its vCPUs and leaves out its GPUs, so common ones are listed: name, vCPUs, GPUs.
const GPU_TYPES: &[(&str, u32, u32)] = &[
    ("GN7.2XLARGE32", 8, 1),
    ("GN7.5XLARGE80", 20, 1),
    ("GN7.8XLARGE128", 32, 1),
    ("GN7.10XLARGE160", 40, 2),
    ("GN7.20XLARGE320", 80, 4),
    ("PNV4.7XLARGE116", 28, 1),
    ("PNV4.14XLARGE232", 56, 2),
    ("PNV4.28XLARGE466", 112, 4),
    ("PNV4.56XLARGE932", 224, 8),
    ("GN10Xp.2XLARGE40", 10, 1),
    ("GN10Xp.5XLARGE80", 20, 2),
    ("GN10Xp.10XLARGE160", 40, 4),
    ("GN10Xp.20XLARGE320", 80, 8),
    ("GT4.4XLARGE96", 16, 1),
    ("GT4.8XLARGE192", 32, 2),
    ("GT4.20XLARGE474", 82, 4),
    ("GT4.41XLARGE948", 164, 8),
];

/// In order of preference: a series, its GiB for each vCPU, and its fewest and most vCPUs. Each size doubles the last.
const SERIES: &[(&str, u32, u32, u32)] = &[
    ("SA5", 2, 2, 32),
    ("SA5", 4, 4, 64),
    ("S8", 2, 2, 32),
    ("S8", 4, 2, 64),
    ("SA9", 2, 2, 128),
    ("SA9", 4, 2, 128),
    ("S6", 2, 2, 32),
    ("S6", 4, 2, 32),
    ("S5", 2, 2, 32),
    ("S5", 4, 2, 64),
    ("SR1", 2, 2, 64),
    ("C6", 2, 4, 16),
    ("C6", 4, 4, 64),
    ("MA5", 8, 4, 64),
    ("M8", 8, 2, 64),
];

pub fn is_well_formed(name: &str) -> bool {
    parse(name).is_some()
}

pub fn lookup(name: &str) -> Machine {
    let Some([family, multiple, size, memory]) = parse(name) else {
        return Machine::default();
    };
    let unit = match size {
        "SMALL" => 1,
        "MEDIUM" => 2,
        _ => 4,
    };
    let vcpus = Some(unit * multiple.parse().unwrap_or(1));
    let (architecture, vcpus, gpus) = match GPU_TYPES.iter().find(|(known, ..)| *known == name) {
        Some(&(_, vcpus, gpus)) => (Some(Architecture::X86), Some(vcpus), Some(gpus)),
        None if GPU_FAMILIES.contains(&family) => (Some(Architecture::X86), None, None),
        None if X86_FAMILIES.contains(&family) => (Some(Architecture::X86), vcpus, Some(0)),
        None if ARM_FAMILIES.contains(&family) => (Some(Architecture::Arm), vcpus, Some(0)),
        None => (None, None, None),
    };
    Machine { architecture, vcpus, memory_gib: memory.parse().ok(), gpus }
}

/// Common current types, general-purpose ones first.
pub fn catalog() -> impl Iterator<Item = (String, Machine)> {
    let plain = SERIES.iter().flat_map(|&(series, gib_per_vcpu, fewest, most)| {
        let sizes = std::iter::successors(Some(fewest), move |&vcpus| (vcpus < most).then_some(vcpus * 2));
        sizes.map(move |vcpus| format!("{series}.{}{}", size_name(vcpus), vcpus * gib_per_vcpu))
    });
    plain.chain(GPU_TYPES.iter().map(|(name, ..)| (*name).to_owned())).map(|name| (name.clone(), lookup(&name)))
}

fn size_name(vcpus: u32) -> String {
    match vcpus {
        2 => "MEDIUM".into(),
        4 => "LARGE".into(),
        _ => format!("{}XLARGE", vcpus / 4),
    }
}
