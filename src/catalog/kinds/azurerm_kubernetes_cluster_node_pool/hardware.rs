//! What the VM size must offer: storage for the OS disk, and GPUs that can be split.

use super::is;
use crate::catalog::clouds::azure::Size;
use crate::catalog::prelude::*;

pub const RULES: &[&Rule] = &[&SIZE_FORM, &GPU_PARTITION, &DISK_SIZE, &LOCAL_DISK, &EPHEMERAL_FIT, &DEALLOCATE];

const STORAGE_SOURCE: &str = "MicrosoftDocs/azure-aks-docs: concepts-storage.md";

pub fn size<'a>(spec: &SpecValue<'a>) -> Option<Size<'a>> {
    Size::parse(spec.get("vm_size").text()?)
}

fn is_ephemeral(spec: &SpecValue) -> bool {
    is(spec, "os_disk_type", "Ephemeral")
}

const SIZE_FORM: Rule = Rule {
    id: "aks-size-form",
    level: Level::Warning,
    reason: "The provider takes any text as a size, and AKS refuses one that Azure does not have.",
    remedy: "Use a name such as Standard_D4ds_v5.",
    source: "The names in kubernetes/autoscaler: cluster-autoscaler/cloudprovider/azure/azure_instance_types.go",
    example: Example::Spec(r#"{"vm_size": "D4ds_v5"}"#),
    check: Check::Value(|Context { value: place, .. }, report| {
        let is_size = |text: &str| Size::parse(text).is_some();
        check_form(place, report, "written like an Azure size, such as Standard_D4ds_v5", is_size, |text| {
            let joined = text.trim().replace(' ', "_");
            [format!("Standard_{joined}"), joined].into_iter().find(|name| Size::parse(name).is_some())
        });
    }),
};

const GPU_PARTITION: Rule = Rule {
    id: "aks-gpu-partition",
    level: Level::Error,
    reason: "AKS splits only A100, H100 and H200 GPUs into instances.",
    remedy: "Use a size such as Standard_NC24ads_A100_v4, or remove gpu_instance.",
    source: "MicrosoftDocs/azure-aks-docs: gpu-multi-instance.md",
    example: Example::Spec(r#"{"gpu_instance": "MIG1g", "vm_size": "Standard_NC4as_T4_v3"}"#),
    check: Check::Pool(gpu_partition),
};

fn gpu_partition(Context { spec, .. }: &Context, report: &mut Reporter) {
    let partition = spec.get("gpu_instance");
    let Some(size) = size(spec).filter(|_| partition.is_filled()) else { return };
    let message =
        format!("gpu_instance needs an A100, H100 or H200, and {size} has none. Change the size, or remove it.");
    match size.accelerator.as_deref() {
        _ if !size.is_accelerated() => drop(report.at(&partition, message)),
        // Older names leave the GPU out.
        None | Some("a100" | "h100" | "h200") => {}
        Some("t4" | "a10" | "v620" | "v710" | "mi300x") => drop(report.at(&partition, message)),
        // A GPU that is newer than this list may well be one that splits.
        Some(_) => drop(report.at(&partition, message).only_warn()),
    }
}

const DISK_SIZE: Rule = Rule {
    id: "aks-os-disk-size",
    level: Level::Error,
    reason: "AKS takes an OS disk of 30 to 2048 GiB. The provider takes any size from 1 up.",
    remedy: "Keep os_disk_size_gb in that range, or leave it out.",
    source: "pulumi/pulumi-azure-native issue 663",
    example: Example::Spec(r#"{"os_disk_size_gb": 20}"#),
    check: Check::Limits,
};

const LOCAL_DISK: Rule = Rule {
    id: "aks-ephemeral-storage",
    level: Level::Error,
    reason: "An ephemeral OS disk lives in the machine's cache or on its local disk. From v5 on, D and E sizes have \
             neither unless a d is among their lower-case letters.",
    remedy: "Use a size such as Standard_D4ds_v5, or a Managed disk.",
    source: STORAGE_SOURCE,
    example: Example::Spec(r#"{"os_disk_type": "Ephemeral", "vm_size": "Standard_D4s_v5"}"#),
    check: Check::Pool(local_disk),
};

fn local_disk(Context { spec, .. }: &Context, report: &mut Reporter) {
    if let Some(size) = size(spec).filter(|size| is_ephemeral(spec) && size.ephemeral_gib() == Some(0)) {
        let message = format!("{size} has no local storage for an Ephemeral disk. Use a size that has, or Managed.");
        // The documentation covers only these series.
        let is_documented = matches!(&*size.family, "d" | "e") && size.version >= 5;
        report.at(spec.get("os_disk_type"), message).warn_if(!is_documented);
    }
}

const EPHEMERAL_FIT: Rule = Rule {
    id: "aks-ephemeral-fit",
    level: Level::Error,
    reason: "AKS refuses an ephemeral OS disk that is larger than both the machine's cache and its local disk.",
    remedy: "Use a smaller disk, a larger size, or a Managed disk. Left unset, the disk takes what there is.",
    source: STORAGE_SOURCE,
    example: Example::Spec(r#"{"os_disk_type": "Ephemeral", "os_disk_size_gb": 200}"#),
    check: Check::Pool(ephemeral_fit),
};

fn ephemeral_fit(Context { spec, .. }: &Context, report: &mut Reporter) {
    let disk = spec.get("os_disk_size_gb");
    if let (Some(size), Some(wanted @ ..=2048)) = (size(spec).filter(|_| is_ephemeral(spec)), disk.int())
        && let Some(room @ 30..) = size.ephemeral_gib()
        && wanted > room.into()
    {
        let message = format!(
            "{size} has room for an Ephemeral disk of {room} GiB, not {wanted}. Use a smaller disk, a larger size, or Managed."
        );
        report.at(&disk, message).warn_if(!size.is_ephemeral_gib_confirmed());
    }
}

const DEALLOCATE: Rule = Rule {
    id: "aks-ephemeral-deallocate",
    level: Level::Error,
    reason: "A machine with an ephemeral OS disk cannot be deallocated, as it would lose the disk.",
    remedy: "Use Delete, or a Managed disk.",
    source: "MicrosoftDocs/azure-aks-docs: scale-down-mode.md",
    example: Example::Spec(r#"{"os_disk_type": "Ephemeral", "scale_down_mode": "Deallocate"}"#),
    check: Check::Pool(deallocate),
};

fn deallocate(Context { spec, .. }: &Context, report: &mut Reporter) {
    for name in ["scale_down_mode", "eviction_policy"] {
        if is_ephemeral(spec) && is(spec, name, "Deallocate") {
            let message = format!("{name} cannot be Deallocate with an Ephemeral disk. Use Delete, or a Managed disk.");
            report.at(spec.get(name), message);
        }
    }
}
