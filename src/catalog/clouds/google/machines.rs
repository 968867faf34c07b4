//! Compute Engine machine types. A name is `SERIES-CLASS-VCPUS`, and each class has its own memory for a vCPU.
//!
//! Google's pages give memory in "GB", by which they mean GiB.

use crate::catalog::prelude::regex;
use crate::model::{Architecture, Machine};

/// A series, its classes with their memory for a vCPU, and the sizes to suggest. Other sizes are still understood.
type Family = (&'static str, &'static [(&'static str, f64)], &'static [u32]);

const OLDER_CLASSES: &[(&str, f64)] = &[("standard", 4.0), ("highmem", 8.0), ("highcpu", 1.0)];
const NEWER_CLASSES: &[(&str, f64)] = &[("standard", 4.0), ("highmem", 8.0), ("highcpu", 2.0)];
const C4_CLASSES: &[(&str, f64)] = &[("standard", 3.75), ("highmem", 7.75), ("highcpu", 2.0)];
const STANDARD_ONLY: &[(&str, f64)] = &[("standard", 4.0)];

/// In order of preference.
const FAMILIES: &[Family] = &[
    ("n2", OLDER_CLASSES, &[2, 4, 8, 16, 32, 48, 64, 80, 96]),
    ("n4", NEWER_CLASSES, &[2, 4, 8, 16, 32, 48, 64, 80]),
    ("e2", OLDER_CLASSES, &[2, 4, 8, 16]),
    ("n2d", OLDER_CLASSES, &[2, 4, 8, 16, 32, 48, 64, 80, 96]),
    ("n4d", NEWER_CLASSES, &[2, 4, 8, 16, 32, 48, 64, 80, 96]),
    ("c4", C4_CLASSES, &[2, 4, 8, 16, 24, 32, 48, 96, 144, 192, 288]),
    ("c4d", &[("standard", 3.875), ("highmem", 7.875), ("highcpu", 1.875)], &[2, 4, 8, 16, 32, 48, 64, 96, 192, 384]),
    ("c3", NEWER_CLASSES, &[4, 8, 22, 44, 88, 176]),
    ("c3d", NEWER_CLASSES, &[4, 8, 16, 30, 60, 90, 180, 360]),
    ("c2d", NEWER_CLASSES, &[2, 4, 8, 16, 32, 56, 112]),
    ("t2d", STANDARD_ONLY, &[1, 2, 4, 8, 16, 32, 48, 60]),
    ("c4a", NEWER_CLASSES, &[1, 2, 4, 8, 16, 32, 48, 64, 72]),
    ("n4a", NEWER_CLASSES, &[1, 2, 4, 8, 16, 32, 48, 64]),
    ("t2a", STANDARD_ONLY, &[1, 2, 4, 8, 16, 32, 48]),
    ("m3", &[("megamem", 15.25), ("ultramem", 30.5)], &[64, 128]),
    ("g2", STANDARD_ONLY, &[4, 8, 12, 16, 24, 32, 48, 96]),
    ("g4", &[("standard", 3.75)], &[48, 96, 192, 384]),
    ("n1", &[("standard", 3.75), ("highmem", 6.5), ("highcpu", 0.9)], &[]),
    ("c2", STANDARD_ONLY, &[]),
    ("c4n", C4_CLASSES, &[]),
    ("h3", STANDARD_ONLY, &[]),
    ("h4d", &[("standard", 3.75), ("highmem", 7.75)], &[]),
    ("m1", &[("megamem", 1433.6 / 96.0), ("ultramem", 961.0 / 40.0)], &[]),
    ("m2", &[("megamem", 5888.0 / 416.0), ("hypermem", 8832.0 / 416.0), ("ultramem", 5888.0 / 208.0)], &[]),
    ("m4", &[("megamem", 372.0 / 28.0), ("hypermem", 15.5), ("ultramem", 1488.0 / 56.0)], &[]),
    ("z3", &[("highmem", 8.0)], &[]),
];

/// The types whose names count GPUs, as `a2-highgpu-4g` does: vCPUs and memory for each GPU, and the sizes to suggest.
const GPU_FAMILIES: &[(&str, u32, f64, &[u32])] = &[
    ("a2-highgpu", 12, 85.0, &[1, 2, 4, 8]),
    ("a2-ultragpu", 12, 170.0, &[1, 2, 4, 8]),
    ("a2-megagpu", 6, 85.0, &[16]),
    ("a3-highgpu", 26, 234.0, &[1, 2, 4, 8]),
    ("a3-megagpu", 26, 234.0, &[8]),
    ("a3-edgegpu", 26, 234.0, &[]),
    ("a3-ultragpu", 28, 369.0, &[8]),
    ("a4-highgpu", 28, 496.0, &[8]),
    ("a4x-highgpu", 35, 221.0, &[4]),
    ("a4x-maxgpu", 36, 240.0, &[]),
];

/// The types that follow no rule, with their vCPUs and memory.
const EXCEPTIONS: &[(&str, u32, f64)] = &[
    ("e2-micro", 2, 1.0),
    ("e2-small", 2, 2.0),
    ("e2-medium", 2, 4.0),
    ("f1-micro", 1, 0.6),
    ("g1-small", 1, 1.7),
    ("n2-highmem-128", 128, 864.0),
    ("c3-highcpu-192-metal", 192, 512.0),
    ("c4d-highcpu-384-metal", 384, 768.0),
    ("c4d-standard-384-metal", 384, 1536.0),
    ("c4d-highmem-384-metal", 384, 3072.0),
];

/// A machine type's name, in its parts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MachineType<'a> {
    pub name: &'a str,
    pub series: &'a str,
    /// Such as `standard`, `highgpu` or `custom`.
    pub class: &'a str,
    size: &'a str,
    /// What follows the size: a variant such as `lssd`, or the memory of a custom type.
    rest: &'a str,
}

impl<'a> MachineType<'a> {
    pub fn parse(name: &'a str) -> Option<Self> {
        let (series, shape) = name.split_once('-').filter(|_| regex!("^[a-z0-9]+(-[a-z0-9]+)+$").is_match(name))?;
        let (series, shape) = if series == "custom" { ("n1", name) } else { (series, shape) };
        let mut parts = shape.splitn(3, '-');
        let [class, size, rest] = [(); 3].map(|()| parts.next().unwrap_or_default());
        Some(Self { name, series, class, size, rest })
    }

    /// Whether anything is known of the series. Rules say nothing of one that is not.
    pub fn is_known(self) -> bool {
        matches!(self.series, "f1" | "g1" | "a2" | "a3" | "a4" | "a4x") || self.family().is_some()
    }

    /// Whether the name says that local SSDs come with it.
    pub fn bundles_local_ssd(self) -> bool {
        self.rest.split('-').any(|variant| matches!(variant, "lssd" | "standardlssd" | "highlssd"))
    }

    pub fn machine(self) -> Machine {
        let architecture = self.architecture();
        if let Some(gpus) = self.size.strip_suffix('g').and_then(|gpus| gpus.parse::<u32>().ok()) {
            let family = GPU_FAMILIES.iter().find(|(name, ..)| name.split_once('-') == Some((self.series, self.class)));
            let vcpus = family.and_then(|(_, vcpus, ..)| vcpus.checked_mul(gpus));
            let memory_gib = family.map(|(_, _, memory, _)| memory * f64::from(gpus));
            return Machine { architecture, vcpus, memory_gib, gpus: Some(gpus) };
        }
        let exception = EXCEPTIONS.iter().find(|(name, ..)| *name == self.name);
        let vcpus = exception.map(|(_, vcpus, _)| *vcpus).or_else(|| self.size.parse().ok());
        let memory_gib = exception.map(|(.., memory)| *memory).or_else(|| self.memory_gib(vcpus?));
        Machine { architecture, vcpus, memory_gib, gpus: vcpus.and_then(|vcpus| self.gpus(vcpus)) }
    }

    fn family(self) -> Option<&'static Family> {
        FAMILIES.iter().find(|(series, ..)| *series == self.series)
    }

    fn architecture(self) -> Option<Architecture> {
        match self.series.as_bytes() {
            b"a4x" | [b'a'..=b'z', b'0'..=b'9', b'a'] => Some(Architecture::Arm),
            _ => self.is_known().then_some(Architecture::X86),
        }
    }

    fn memory_gib(self, vcpus: u32) -> Option<f64> {
        if self.class == "custom" {
            let mebibytes: u32 = self.rest.trim_end_matches("-ext").parse().ok()?;
            return Some(f64::from(mebibytes) / 1024.0);
        }
        let (_, classes, _) = self.family()?;
        let (_, ratio) = classes.iter().find(|(class, _)| *class == self.class)?;
        let memory = ratio * f64::from(vcpus);
        Some(match (self.series, self.class) {
            ("c4" | "c4d" | "c4n" | "g4", _) => memory.floor(),
            // One GiB less for each 30 vCPUs.
            ("c3d", "highcpu") => memory - f64::from(vcpus / 30),
            _ => (memory * 100.0).round() / 100.0,
        })
    }

    fn gpus(self, vcpus: u32) -> Option<u32> {
        match (self.series, vcpus) {
            ("g2", 24 | 48 | 96) => Some(vcpus / 12),
            ("g2", _) => Some(1),
            ("g4", _) => Some((vcpus / 48).max(1)),
            _ => self.is_known().then_some(0),
        }
    }
}

pub fn lookup(name: &str) -> Machine {
    MachineType::parse(name).map(MachineType::machine).unwrap_or_default()
}

/// Current types, in order of preference.
pub fn catalog() -> impl Iterator<Item = (String, Machine)> {
    let by_vcpus = FAMILIES.iter().flat_map(|(series, classes, sizes)| {
        classes.iter().flat_map(move |(class, _)| sizes.iter().map(move |size| format!("{series}-{class}-{size}")))
    });
    let by_gpus =
        GPU_FAMILIES.iter().flat_map(|(name, .., sizes)| sizes.iter().map(move |size| format!("{name}-{size}g")));
    let shared_core = ["e2-medium", "e2-small"].map(String::from);
    by_vcpus.chain(by_gpus).chain(shared_core).map(|name| (name.clone(), lookup(&name)))
}
