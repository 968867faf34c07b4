//! The operating system, and what it goes with.

use super::{PROVIDER_SOURCE, is};
use crate::catalog::clouds::azure::Size;
use crate::catalog::prelude::*;
use crate::model::{Architecture, KubernetesVersion};

pub const RULES: &[&Rule] =
    &[&OS_TYPE, &VERSION_FORMAT, &IMAGE_VERSION, &SUNSET, &LINUX_ONLY, &WINDOWS_ON_ARM, &FIPS, &WASI];

const VERSIONS_SOURCE: &str = "MicrosoftDocs/azure-aks-docs: upgrade-os-version.md";

fn is_version(text: &str) -> bool {
    KubernetesVersion::parse(text).is_some_and(|version| version.suffix.is_empty())
}

/// The N of Kubernetes 1.N.
fn minor_version(spec: &SpecValue) -> Option<u32> {
    KubernetesVersion::parse(spec.get("orchestrator_version").text().filter(|text| is_version(text))?)?.minor_of_1()
}

/// The release that an `os_sku` stands for. One without a number follows the Kubernetes version.
pub fn release<'a>(sku: &'a str, spec: &SpecValue) -> &'a str {
    match (sku, minor_version(spec)) {
        ("Ubuntu", Some(25..=34)) => "Ubuntu2204",
        ("Ubuntu", Some(35..=38)) => "Ubuntu2404",
        ("AzureLinux", Some(..=31)) => "AzureLinux2",
        ("AzureLinux", Some(32..=36)) => "AzureLinux3",
        _ => sku,
    }
}

/// The `os_type` that an `os_sku` belongs to.
pub fn os_type_of(sku: &str) -> Option<&'static str> {
    let families = [("Ubuntu", "Linux"), ("AzureLinux", "Linux"), ("Windows", "Windows")];
    families.into_iter().find(|(family, _)| sku.starts_with(family)).map(|(_, os_type)| os_type)
}

fn arm_size<'a>(spec: &SpecValue<'a>) -> Option<Size<'a>> {
    super::hardware::size(spec).filter(|size| size.architecture() == Architecture::Arm)
}

const OS_TYPE: Rule = Rule {
    id: "aks-os-type",
    level: Level::Error,
    reason: "AKS refuses an image of another operating system than os_type, which is Linux unless it is set.",
    remedy: "Make os_sku and os_type agree.",
    source: "Azure/azure-cli issue 24966",
    example: Example::Spec(r#"{"os_sku": "Windows2022"}"#),
    check: Check::Pool(os_type),
};

fn os_type(Context { spec, .. }: &Context, report: &mut Reporter) {
    let (sku, os_type) = (spec.get("os_sku"), spec.get("os_type").or_default());
    if let (Some(image), Some(given @ ("Linux" | "Windows"))) = (sku.text(), os_type.text())
        && let Some(needed) = os_type_of(image).filter(|needed| *needed != given)
    {
        let message = format!("{} is a {needed} image, but os_type is {given}. Change one of them.", quoted(image));
        report.at(&sku, message).fix(os_type.is_absent().then(|| os_type.set(needed)));
    }
}

const VERSION_FORMAT: Rule = Rule {
    id: "aks-version-format",
    level: Level::Error,
    reason: "During apply the provider looks the version up among those that AKS offers, which are bare numbers.",
    remedy: "Write it like 1.35 or 1.35.1.",
    source: PROVIDER_SOURCE,
    example: Example::Spec(r#"{"orchestrator_version": "v1.35.1"}"#),
    check: Check::Value(|context, report| {
        let repair = |text: &str| Some(text.trim().trim_start_matches(['v', 'V']).into());
        check_form(&context.value, report, "a version like 1.35 or 1.35.1", is_version, repair)
    }),
};

const IMAGE_VERSION: Rule = Rule {
    id: "aks-image-version",
    level: Level::Error,
    reason: "AKS builds each image for a range of Kubernetes versions. An end that is still ahead may move, so it only warns.",
    remedy: "Use an image that has the version. Ubuntu and AzureLinux, without a number, follow it.",
    source: VERSIONS_SOURCE,
    example: Example::Spec(r#"{"os_sku": "Ubuntu2404", "orchestrator_version": "1.31"}"#),
    check: Check::Pool(image_version),
};

fn image_version(Context { spec, .. }: &Context, report: &mut Reporter) {
    let sku = spec.get("os_sku");
    let Some((image, minor)) = sku.text().zip(minor_version(spec)) else { return };
    let (first, last, has_ended) = match image {
        "Windows2019" => (0, 32, true),
        "Windows2022" => (0, 36, false),
        "Ubuntu2204" => (25, 36, false),
        "Ubuntu2404" => (32, 38, false),
        "AzureLinux3" => (28, 36, false),
        _ => return,
    };
    if minor < first {
        report.at(&sku, format!("{image} needs Kubernetes 1.{first} or later, not 1.{minor}. Change one of them."));
    } else if minor > last {
        report
            .at(&sku, format!("{image} goes up to Kubernetes 1.{last}, not 1.{minor}. Use a newer image."))
            .warn_if(!has_ended);
    }
}

const SUNSET: Rule = Rule {
    id: "aks-image-sunset",
    level: Level::Warning,
    reason: "Once AKS has removed an image, a pool that uses it can no longer add nodes.",
    remedy: "Move to a newer image.",
    source: VERSIONS_SOURCE,
    example: Example::Spec(r#"{"os_sku": "Ubuntu2204"}"#),
    check: Check::Pool(sunset),
};

fn sunset(Context { spec, .. }: &Context, report: &mut Reporter) {
    let sku = spec.get("os_sku");
    let message = match sku.text() {
        Some("Windows2019") => {
            "Windows Server 2019 is out of support, and its images go on 2027-04-01. Move to Windows2022."
        }
        Some("Ubuntu2204") => "AKS makes no new Ubuntu 22.04 pools after 2027-06-30. Move to Ubuntu or Ubuntu2404.",
        Some(image) if release(image, spec) == "AzureLinux2" => {
            "Before Kubernetes 1.32, AzureLinux means 2.0, whose images AKS has withdrawn. Move to AzureLinux3."
        }
        _ => return,
    };
    report.at(&sku, message);
}

const LINUX_ONLY: Rule = Rule {
    id: "aks-linux-only",
    level: Level::Error,
    reason: "The provider refuses linux_os_config on a Windows pool, but only during apply.",
    remedy: "Remove the block.",
    source: PROVIDER_SOURCE,
    example: Example::Spec(r#"{"os_type": "Windows", "linux_os_config": {"transparent_huge_page": "never"}}"#),
    check: Check::Pool(|Context { spec, .. }, report| {
        let config = spec.get("linux_os_config");
        if config.is_set() && is(spec, "os_type", "Windows") {
            report.at(&config, "A Windows pool cannot have linux_os_config. Remove it.").fix(config.remove());
        }
    }),
};

const WINDOWS_ON_ARM: Rule = Rule {
    id: "aks-windows-on-arm",
    level: Level::Error,
    reason: "AKS has no Windows image for Arm machines.",
    remedy: "Use an x86 size, which has no p among its lower-case letters, or use Linux.",
    source: "MicrosoftDocs/azure-aks-docs: use-arm64-vms.md",
    example: Example::Spec(r#"{"os_type": "Windows", "vm_size": "Standard_D4pds_v5"}"#),
    check: Check::Pool(windows_on_arm),
};

fn windows_on_arm(Context { spec, .. }: &Context, report: &mut Reporter) {
    if let Some(size) = arm_size(spec).filter(|_| is(spec, "os_type", "Windows")) {
        report.at(spec.get("vm_size"), format!("{size} is an Arm machine, which cannot run Windows. Use an x86 size."));
    }
}

const FIPS: Rule = Rule {
    id: "aks-fips-image",
    level: Level::Error,
    reason: "AKS has no FIPS image of Ubuntu 24.04, and for Arm machines only one of Azure Linux 3.",
    remedy: "Use AzureLinux3. If AKS has since gained the image, waive this rule.",
    source: "MicrosoftDocs/azure-aks-docs: enable-fips-nodes.md and upgrade-os-version.md",
    example: Example::Spec(r#"{"fips_enabled": true, "os_sku": "Ubuntu2404"}"#),
    check: Check::Pool(fips),
};

fn fips(Context { spec, .. }: &Context, report: &mut Reporter) {
    let [switch, sku] = spec.each(["fips_enabled", "os_sku"]);
    if switch.flag() != Some(true) || sku.is_unknown() || is(spec, "os_type", "Windows") {
        return;
    }
    let image = sku.text().unwrap_or("Ubuntu");
    if let Some(size) = arm_size(spec).filter(|_| !matches!(release(image, spec), "AzureLinux" | "AzureLinux3")) {
        let message = format!("{size} is an Arm machine, where FIPS needs Azure Linux 3. Set os_sku to AzureLinux3.");
        report.at(&switch, message).fix(sku.set("AzureLinux3"));
    } else if image == "Ubuntu2404" {
        report.at(&switch, "Ubuntu2404 has no FIPS image. Set os_sku to AzureLinux3 or Ubuntu2204.");
    }
}

const WASI: Rule = Rule {
    id: "aks-wasi-retired",
    level: Level::Error,
    reason: "AKS has made no new WASI pools since 2025-05-05, though the provider still takes the value.",
    remedy: "Run WebAssembly on an ordinary pool.",
    source: "Azure/AKS: CHANGELOG.md",
    example: Example::Spec(r#"{"workload_runtime": "WasmWasi"}"#),
    check: Check::Limits,
};
