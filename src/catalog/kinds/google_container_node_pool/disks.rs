//! Boot disks and local SSDs, and the machines that take them.

use super::NODE_CONFIG_DOCS;
use super::machine::{COS, MACHINE_GUIDE, image_type, machine_type};
use crate::catalog::clouds::google::machines::MachineType;
use crate::catalog::prelude::*;

pub const RULES: &[&Rule] = &[&DISK_VS_SERIES, &TWINS, &DISK_SIZE, &SSD_VS_SERIES, &SSD_COUNT, &SSD_MODES];

/// Each setting of the boot disk has an older and a newer name.
pub const TYPE_PATHS: [&str; 2] = ["node_config.disk_type", "node_config.boot_disk.disk_type"];
pub const SIZE_PATHS: [&str; 2] = ["node_config.disk_size_gb", "node_config.boot_disk.size_gb"];

const HYPERDISK_SERIES: &[&str] = &["n4", "n4a", "n4d", "c4", "c4a", "c4d"];

/// The type that GKE gives a new pool which names none.
pub fn default_type(machine: MachineType) -> Option<&'static str> {
    match machine.series {
        series if HYPERDISK_SERIES.contains(&series) => Some("hyperdisk-balanced"),
        "e2" | "n1" | "n2" | "n2d" | "t2a" | "t2d" | "c2" | "c2d" | "c3" | "c3d" | "g2" | "a2" => Some("pd-balanced"),
        _ => None,
    }
}

/// The type to use instead, if the machine cannot boot from this one.
pub fn substitute(machine: MachineType, disk_type: &str) -> Option<&'static str> {
    let is_refused = (HYPERDISK_SERIES.contains(&machine.series) && disk_type.starts_with("pd-"))
        || (matches!(machine.series, "c3" | "c3d") && disk_type == "pd-standard");
    default_type(machine).filter(|_| is_refused)
}

const DISK_VS_SERIES: Rule = Rule {
    id: "gke-disk-vs-series",
    level: Level::Error,
    reason: "The N4 and C4 series boot only from Hyperdisk, and C3 takes no standard Persistent Disk.",
    remedy: "Use the type that the message names. In a new pool, leaving it unset does the same.",
    source: MACHINE_GUIDE,
    example: Example::Spec(r#"{"node_config": {"machine_type": "n4-standard-4", "disk_type": "pd-balanced"}}"#),
    check: Check::Pool(disk_vs_series),
};

fn disk_vs_series(Context { spec, .. }: &Context, report: &mut Reporter) {
    let Some(machine) = machine_type(spec) else { return };
    for disk in spec.each(TYPE_PATHS) {
        if let Some((text, other)) = disk.text().and_then(|text| Some((text, substitute(machine, text)?))) {
            let message = format!("{} cannot boot from {}. Use {other}.", quoted(machine.name), quoted(text));
            report.at(&disk, message).fix(disk.set(other));
        }
    }
}

const TWINS: Rule = Rule {
    id: "gke-boot-disk-mismatch",
    level: Level::Error,
    reason: "disk_size_gb and disk_type are older names for what boot_disk holds, and GKE refuses two that differ.",
    remedy: "Keep only the one in boot_disk, or make them equal.",
    source: NODE_CONFIG_DOCS,
    example: Example::Spec(r#"{"node_config": {"boot_disk": {"size_gb": 200}}}"#),
    check: Check::Pool(twins),
};

fn twins(Context { spec, .. }: &Context, report: &mut Reporter) {
    for [older, newer] in [SIZE_PATHS, TYPE_PATHS].map(|paths| spec.each(paths)) {
        let values = older.value().zip(newer.value()).filter(|_| older.is_filled() && newer.is_filled());
        if let Some((one, other)) = values.filter(|(one, other)| one != other) {
            let (one, other) = (shown(one), shown(other));
            report.at(
                &older,
                format!("{} is {one}, but boot_disk.{} is {other}. Remove one.", older.name(), newer.name()),
            );
        }
    }
}

const DISK_SIZE: Rule = Rule {
    id: "gke-disk-size",
    level: Level::Error,
    reason: "The provider allows 10 GB, but the Container-Optimized OS image takes 12.",
    remedy: "Use 12 GB or more.",
    source: "GoogleCloudPlatform/magic-modules pull request 13788",
    example: Example::Spec(r#"{"node_config": {"disk_size_gb": 10}}"#),
    check: Check::Pool(disk_size),
};

fn disk_size(Context { spec, .. }: &Context, report: &mut Reporter) {
    for size in spec.each(SIZE_PATHS) {
        // The provider's own limit catches anything smaller.
        if let Some(gb @ 10..12) = size.int() {
            report
                .at(&size, format!("{gb} GB is less than the 12 GB of the default image. Use 12 or more."))
                .warn_if(image_type(spec).as_deref() != Some(COS));
        }
    }
}

const SCSI_SSDS: &str = "node_config.local_ssd_count";
const EPHEMERAL_SSDS: &str = "node_config.ephemeral_storage_local_ssd_config.local_ssd_count";
const SSD_PATHS: [&str; 5] = [
    SCSI_SSDS,
    EPHEMERAL_SSDS,
    "node_config.ephemeral_storage_local_ssd_config.data_cache_count",
    "node_config.local_nvme_ssd_block_config.local_ssd_count",
    "node_config.linux_node_config.swap_config.dedicated_local_ssd_profile.disk_count",
];

fn asks_for_ssds(count: &SpecValue) -> bool {
    count.int() > Some(0)
}

const SSD_VS_SERIES: Rule = Rule {
    id: "gke-local-ssd-vs-series",
    level: Level::Error,
    reason: "Some series take no local SSD, and the newer C series have them only in types that end in -lssd.",
    remedy: "Use a machine type that takes local SSDs, or ask for none.",
    source: MACHINE_GUIDE,
    example: Example::Spec(r#"{"node_config": {"machine_type": "e2-standard-4", "local_ssd_count": 1}}"#),
    check: Check::Pool(ssd_vs_series),
};

fn ssd_vs_series(Context { spec, .. }: &Context, report: &mut Reporter) {
    let Some(machine) = machine_type(spec).filter(|machine| !machine.bundles_local_ssd()) else { return };
    let advice = match machine.series {
        "e2" | "t2a" | "t2d" | "n4" | "n4a" | "n4d" => "Use a series that does, such as N2",
        "c3" | "c3d" | "c4" | "c4a" | "c4d" => "Use a type that ends in -lssd",
        _ => return,
    };
    for count in spec.each(SSD_PATHS).iter().filter(|count| asks_for_ssds(count)) {
        report.at(count, format!("{} takes no local SSD. {advice}, or ask for none.", quoted(machine.name)));
    }
}

const SSD_COUNT: Rule = Rule {
    id: "gke-local-ssd-count",
    level: Level::Error,
    reason: "An N2D machine takes local SSDs only in set numbers, and the least of them rises with its size.",
    remedy: "Use one of the numbers that the message gives.",
    source: MACHINE_GUIDE,
    example: Example::Spec(r#"{"node_config": {"machine_type": "n2d-standard-8", "local_ssd_count": 3}}"#),
    check: Check::Pool(ssd_count),
};

fn ssd_count(Context { spec, .. }: &Context, report: &mut Reporter) {
    let Some(machine) = machine_type(spec).filter(|machine| machine.series == "n2d") else { return };
    let allowed: &[i64] = match machine.machine().vcpus {
        Some(96..) => &[8, 16, 24],
        Some(64..) => &[4, 8, 16, 24],
        Some(32..) => &[2, 4, 8, 16, 24],
        _ => &[1, 2, 4, 8, 16, 24],
    };
    // How GKE adds up several uses is not documented.
    let uses: Vec<_> = spec.each(SSD_PATHS).into_iter().filter(|count| !count.is_zero()).collect();
    if let [only] = &uses[..]
        && let Some(count @ 1..) = only.int().filter(|count| !allowed.contains(count))
    {
        report.at(only, format!("{} takes {} local SSDs, not {count}.", quoted(machine.name), either(allowed)));
    }
}

const SSD_MODES: Rule = Rule {
    id: "gke-local-ssd-modes",
    level: Level::Error,
    reason: "GKE refuses local SSDs on the SCSI interface beside ephemeral storage on local SSD.",
    remedy: "Remove local_ssd_count from node_config, or remove ephemeral_storage_local_ssd_config.",
    source: "terraform-google-modules/terraform-google-kubernetes-engine pull request 902",
    example: Example::Spec(
        r#"{"node_config": {"local_ssd_count": 1, "ephemeral_storage_local_ssd_config": {"local_ssd_count": 1}}}"#,
    ),
    check: Check::Pool(|Context { spec, .. }, report| {
        let scsi = spec.get(SCSI_SSDS);
        if asks_for_ssds(&scsi) && asks_for_ssds(&spec.get(EPHEMERAL_SSDS)) {
            report.at(&scsi, "local_ssd_count cannot go with ephemeral_storage_local_ssd_config. Remove one.");
        }
    }),
};
