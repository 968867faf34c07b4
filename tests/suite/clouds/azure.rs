//! The AKS rules and effects, with good values beside each boundary, and what is read from a size's name.

use poolsmith::CATALOG;
use poolsmith::catalog::clouds::azure::machines;
use poolsmith::engine::impact;
use poolsmith::model::Architecture::{Arm, X86};
use poolsmith::model::{Effect, Finding};
use serde_json::{Value, json};

use crate::support::pools;

/// The example with a patch on its spec, written as the inside of a YAML flow map. Words in capitals are shorthand.
fn pool(patch: &str) -> Value {
    let shorthand = [
        ("SPOT", "priority: Spot, upgrade_settings: null, node_labels: null"),
        ("TAINT", "'kubernetes.azure.com/scalesetpriority=spot:NoSchedule'"),
        ("FIXED", "auto_scaling_enabled: null, min_count: null, max_count: null"),
        ("EPHEMERAL", "os_disk_type: Ephemeral"),
        ("STAND_IN", "temporary_name_for_rotation"),
        ("WINDOWS", "os_type: Windows, temporary_name_for_rotation: tmp"),
        ("GROUP", "/subscriptions/0/resourceGroups/prod/providers"),
        ("UNKNOWN", "{$expr: var.x}"),
    ];
    let patch = shorthand.iter().fold(patch.to_owned(), |patch, (word, meaning)| patch.replace(word, meaning));
    let spec: Value = serde_saphyr::from_str(&format!("{{{patch}}}")).unwrap();
    pools::example("azurerm_kubernetes_cluster_node_pool", &json!({"spec": spec}))
}

/// The rules that fired, with a `?` after each warning.
fn fired(findings: &[Finding]) -> String {
    let marked = |finding: &Finding| format!("{}{}", finding.rule, if finding.is_error() { "" } else { "?" });
    findings.iter().map(marked).collect::<Vec<_>>().join(" ")
}

#[rustfmt::skip]
const SPECS: &[(&str, &str)] = &[
    ("name: abcdefghijkl", ""),
    ("name: abcdefghijklm, WINDOWS", "text-format"),
    ("name: abcdef, WINDOWS", ""),
    ("name: abcdefg, WINDOWS", "aks-windows-name"),
    ("os_type: Windows", "aks-stand-in-name?"),
    ("name: UNKNOWN, STAND_IN: UNKNOWN", "aks-stand-in-name?"),
    ("min_count: 5", ""),
    ("min_count: null", ""),
    ("min_count: 0, max_count: 0", "aks-autoscale-bounds?"),
    ("max_count: -1", "number-range"),
    ("auto_scaling_enabled: false, min_count: 0, max_count: 0", ""),
    ("auto_scaling_enabled: false, min_count: null", "aks-bounds-need-autoscaling"),
    ("auto_scaling_enabled: UNKNOWN, mode: System", ""),
    ("max_pods: 0", ""),
    ("max_pods: 250", ""),
    ("max_pods: 251", "aks-max-pods"),
    ("max_pods: 10, min_count: 3, mode: System", ""),
    ("max_pods: 29", "aks-total-pods?"),
    ("max_pods: 10, min_count: 0", ""),
    ("FIXED, mode: System, node_count: UNKNOWN", ""),
    ("mode: System, node_taints: ['CriticalAddonsOnly=true:NoExecute']", ""),
    ("mode: System, node_taints: ['a=b:NoExecute']", "aks-system-taints"),
    ("mode: System, vm_size: Standard_B2pts_v2", "aks-system-size"),
    ("mode: System, vm_size: Standard_B2s", "aks-system-size?"),
    ("mode: System, vm_size: Standard_F2s_v2", ""),
    ("vm_size: Standard_DS1_v2", ""),
    ("vm_size: Standard_ZZ9xq_v12", ""),
    ("vm_size: Standard D4s v3", "aks-size-form?"),
    ("spot_max_price: -1", ""),
    ("SPOT, eviction_policy: Delete, node_taints: [TAINT], spot_max_price: 0.00001", ""),
    ("SPOT, eviction_policy: Delete, node_taints: [TAINT], spot_max_price: -0.5", "aks-spot-price"),
    ("SPOT, eviction_policy: Delete, node_taints: [UNKNOWN]", ""),
    ("SPOT, eviction_policy: Deallocate, node_taints: [TAINT], EPHEMERAL", "aks-ephemeral-deallocate"),
    ("priority: Spot, eviction_policy: Delete, node_taints: [TAINT], upgrade_settings: {max_surge: null, drain_timeout_in_minutes: 9}", "aks-spot-drift?"),
    ("WINDOWS, os_sku: AzureLinux", "aks-os-type"),
    ("WINDOWS, linux_os_config: {swap_file_size_mb: 100}", "aks-linux-only"),
    ("WINDOWS, kubelet_config: {pod_max_pid: 100}, windows_profile: {outbound_nat_enabled: false}", ""),
    ("WINDOWS, vm_size: Standard_DS2_v2_Promo", ""),
    ("WINDOWS, os_sku: Windows2019, orchestrator_version: '1.32.9'", "aks-image-sunset?"),
    ("WINDOWS, os_sku: Windows2019, orchestrator_version: '1.33'", "aks-image-version aks-image-sunset?"),
    ("WINDOWS, os_sku: Windows2022, orchestrator_version: '1.37'", "aks-image-version?"),
    ("os_sku: Ubuntu2404, orchestrator_version: '1.32'", ""),
    ("os_sku: AzureLinux3, orchestrator_version: '1.27'", "aks-image-version"),
    ("orchestrator_version: 1.34.1-gke.1", "aks-version-format"),
    ("fips_enabled: true, vm_size: Standard_D4pds_v5", "aks-fips-image"),
    ("fips_enabled: true, vm_size: Standard_D4pds_v5, os_sku: AzureLinux", ""),
    ("fips_enabled: true, vm_size: Standard_D4pds_v5, os_sku: UNKNOWN", ""),
    ("gpu_instance: MIG7g", "aks-gpu-partition"),
    ("gpu_instance: MIG7g, vm_size: Standard_NV36ads_A10_v5", "aks-gpu-partition"),
    ("gpu_instance: MIG7g, vm_size: Standard_NV8ads_V710_v5", "aks-gpu-partition"),
    ("gpu_instance: MIG7g, vm_size: Standard_ND96asr_v4", ""),
    ("gpu_instance: MIG7g, vm_size: Standard_ND96isr_H200_v5", ""),
    ("gpu_instance: MIG7g, vm_size: Standard_ND128isr_NDR_GB200_v6", "aks-gpu-partition?"),
    ("os_disk_size_gb: 0", "number-range"),
    ("os_disk_size_gb: 29", "aks-os-disk-size"),
    ("EPHEMERAL, os_disk_size_gb: 150", ""),
    ("EPHEMERAL, os_disk_size_gb: 151", "aks-ephemeral-fit"),
    ("EPHEMERAL, os_disk_size_gb: 86, vm_size: Standard_DS2_v2", ""),
    ("EPHEMERAL, os_disk_size_gb: 87, vm_size: Standard_DS2_v2", "aks-ephemeral-fit"),
    ("EPHEMERAL, os_disk_size_gb: 600, vm_size: Standard_E16-4ds_v5", ""),
    ("EPHEMERAL, os_disk_size_gb: 200, vm_size: Standard_D8s_v3", ""),
    ("EPHEMERAL, os_disk_size_gb: 201, vm_size: Standard_D8s_v3", "aks-ephemeral-fit"),
    ("EPHEMERAL, os_disk_size_gb: 880, vm_size: Standard_D16ds_v6", ""),
    ("EPHEMERAL, os_disk_size_gb: 881, vm_size: Standard_D16ds_v6", "aks-ephemeral-fit"),
    ("EPHEMERAL, os_disk_size_gb: 256, vm_size: Standard_F16s_v2", ""),
    ("EPHEMERAL, os_disk_size_gb: 257, vm_size: Standard_F16s_v2", "aks-ephemeral-fit"),
    ("EPHEMERAL, os_disk_size_gb: 101, vm_size: Standard_D4as_v4", "aks-ephemeral-fit?"),
    ("EPHEMERAL, os_disk_size_gb: 73, vm_size: Standard_DS11_v2", "aks-ephemeral-fit?"),
    ("EPHEMERAL, vm_size: Standard_D4as_v4", ""),
    ("EPHEMERAL, vm_size: Standard_D4s_v4", "aks-ephemeral-storage?"),
    ("EPHEMERAL, vm_size: Standard_E4as_v6", "aks-ephemeral-storage"),
    ("node_taints: ['a:NoSchedule', 'a=:NoExecute']", ""),
    ("node_taints: ['a=b']", "aks-taint-syntax"),
    ("node_taints: ['=b:NoSchedule']", "aks-taint-syntax"),
    ("node_taints: ['a=b c:NoSchedule']", "aks-taint-syntax"),
    ("node_labels: {kubernetes.azure.com/mode: user}", "aks-reserved-label"),
    ("node_labels: {kubernetes.azure.com/scalesetpriority: spot}", "aks-reserved-label?"),
    ("node_labels: {kubernetes.io/os: linux}", "aks-reserved-label"),
    ("node_labels: {notk8s.io/a: b}", ""),
    ("zones: [auto]", ""),
    ("zones: ['1,2']", "aks-zone"),
    ("zones: ['1', '1'], proximity_placement_group_id: GROUP/Microsoft.Compute/proximityPlacementGroups/a", ""),
    ("snapshot_id: GROUP/Microsoft.Compute/snapshots/a", "aks-resource-id"),
    ("vnet_subnet_id: GROUP/Microsoft.Network/virtualNetworks/a", "aks-resource-id"),
    ("vnet_subnet_id: GROUP/Microsoft.Network/virtualNetworks/a/subnets/b/", "aks-resource-id?"),
    ("vnet_subnet_id: GROUP/Microsoft.Network/virtualNetworks/a/subnets/b, pod_subnet_id: GROUP/Microsoft.Network/virtualNetworks/A/subnets/c", ""),
    ("host_group_id: GROUP/microsoft.compute/hostGroups/a", "aks-resource-id?"),
    ("host_group_id: GROUP/Microsoft.Compute/hostgroups/a", "aks-resource-id"),
    ("node_public_ip_enabled: true, node_public_ip_prefix_id: GROUP/Microsoft.Network/publicipprefixes/a", "aks-resource-id?"),
    ("node_public_ip_enabled: false, node_public_ip_prefix_id: GROUP/Microsoft.Network/publicIPPrefixes/a", "aks-public-ip-prefix"),
    ("node_network_profile: {allowed_host_ports: [{port_start: 1, port_end: 65535}, {port_start: 80, port_end: 80}]}", ""),
    ("upgrade_settings: {max_surge: '0', drain_timeout_in_minutes: 1, undrainable_node_behavior: cordon}", ""),
    ("upgrade_settings: {max_surge: 200%}", ""),
    ("upgrade_settings: {max_surge: 12.5%}", "aks-upgrade-values"),
    ("upgrade_settings: {max_unavailable: '1'}", "argument-combination"),
    ("upgrade_settings: {max_surge: null}", "aks-upgrade-drift?"),
    ("kubelet_config: {image_gc_low_threshold: 70, image_gc_high_threshold: 70, allowed_unsafe_sysctls: ['net.*', 'kernel.msg*', kernel.sem]}", ""),
    ("kubelet_config: {allowed_unsafe_sysctls: ['kernel.*']}", "aks-unsafe-sysctl"),
    ("kubelet_config: {}, linux_os_config: {swap_file_size_mb: 100}", "aks-swap-needs-kubelet"),
    ("kubelet_config: {cpu_cfs_quota_enabled: false}, linux_os_config: {swap_file_size_mb: 100}", ""),
    ("linux_os_config: {transparent_huge_page: never, transparent_huge_page_enabled: never}", "argument-combination deprecated-argument?"),
    (r"tags: {'a\b': c}", "aks-tag-name"),
];

#[test]
fn each_fault_gives_its_finding_and_no_other() {
    for (patch, expected) in SPECS {
        let pool = pool(patch);
        assert_eq!(fired(&pools::findings(&pool)), *expected, "{patch}");
        pools::assert_fixes_work(&pool);
    }
}

#[rustfmt::skip]
const EDITS: &[(&str, &str, Effect, &str)] = &[
    ("", "vm_size: standard_d4ds_v5", Effect::Rebuild, "aks-rebuild-undrained?"),
    ("", "fips_enabled: true, STAND_IN: null", Effect::Rebuild, "aks-rebuild-needs-stand-in"),
    ("", "fips_enabled: true, STAND_IN: apps", Effect::Rebuild, "aks-rebuild-needs-stand-in"),
    ("os_type: Windows", "os_type: Windows, zones: ['1']", Effect::Rebuild, "aks-rebuild-needs-stand-in"),
    ("", "vm_size: UNKNOWN, STAND_IN: null", Effect::Rebuild, "aks-rebuild-needs-stand-in?"),
    ("", "fips_enabled: true, name: other, STAND_IN: null", Effect::Replace, ""),
    ("kubelet_config: {container_log_max_line: 5}", "kubelet_config: {container_log_max_files: 5}", Effect::None, ""),
    ("kubelet_config: {container_log_max_line: 5}", "kubelet_config: {container_log_max_files: 6}", Effect::Rebuild, "aks-rebuild-undrained?"),
    ("", "os_sku: Ubuntu, kubelet_disk_type: OS", Effect::None, ""),
    ("", "os_sku: AzureLinux3", Effect::Cycle, ""),
    ("WINDOWS", "WINDOWS, os_sku: Windows2022", Effect::None, ""),
    ("WINDOWS", "WINDOWS, os_sku: Windows2019", Effect::Replace, ""),
    ("os_sku: AzureLinux, orchestrator_version: '1.34'", "os_sku: AzureLinux3", Effect::Update, ""),
    ("", "node_labels: {workload: null}", Effect::Update, ""),
    ("upgrade_settings: null", "", Effect::None, ""),
    ("upgrade_settings: null", "upgrade_settings: {max_surge: 33%}", Effect::Update, ""),
    ("", "upgrade_settings: null", Effect::Update, ""),
    ("upgrade_settings: {drain_timeout_in_minutes: 30}", "upgrade_settings: {drain_timeout_in_minutes: 20}", Effect::Update, ""),
    ("upgrade_settings: {drain_timeout_in_minutes: 30}", "upgrade_settings: {drain_timeout_in_minutes: 0}", Effect::Replace, ""),
    ("upgrade_settings: {drain_timeout_in_minutes: 30}", "upgrade_settings: {drain_timeout_in_minutes: UNKNOWN}", Effect::Replace, ""),
    ("", "node_network_profile: {allowed_host_ports: [{port_start: 80, port_end: 80}]}", Effect::Update, ""),
    ("", "node_network_profile: {node_public_ip_tags: {RoutingPreference: Internet}}", Effect::Replace, ""),
    ("SPOT", "SPOT, eviction_policy: Delete, node_taints: [TAINT]", Effect::None, ""),
    ("SPOT", "SPOT, eviction_policy: Deallocate", Effect::Replace, ""),
    ("SPOT", "SPOT, max_count: 9", Effect::Update, "aks-spot-replaced?"),
    ("", "min_count: null, max_count: null", Effect::Update, "aks-update-needs-maximum"),
];

#[test]
fn each_edit_has_its_effect_and_findings() {
    let compare = |from: &Value, to: &Value| impact::compare_pools(pools::read(from), pools::read(to), &CATALOG);
    for (before, after, effect, expected) in EDITS {
        let (from, to) = (pool(before), pool(after));
        let impact = compare(&from, &to);
        let worst = impact.changes.iter().map(|change| change.effect).max().unwrap_or_default();
        assert_eq!((worst, &*fired(&impact.findings)), (*effect, *expected), "{before} to {after}");
        for finding in impact.findings.iter().filter(|finding| !finding.fix.is_empty()) {
            assert!(!compare(&from, &pools::fixed(&to, finding)).findings.iter().any(Finding::is_error), "{after}");
        }
    }
}

#[test]
fn a_suggested_stand_in_name_is_valid_and_not_the_pools_own() {
    for (patch, expected) in [
        ("name: apps, STAND_IN: apps", "appstmp"),
        ("name: workerpool01, STAND_IN: workerpool01", "tmpkerpool01"),
        ("name: tmpwin, STAND_IN: tmpwin, os_type: Windows", "rotwin"),
    ] {
        let pool = pool(patch);
        let fixed = pools::fixed(&pool, &pools::findings(&pool)[0]);
        assert_eq!(fixed["spec"]["temporary_name_for_rotation"], expected);
        assert_eq!(pools::findings(&fixed), []);
    }
}

#[test]
fn a_size_is_read_from_its_name() {
    for (name, expected) in [
        ("Standard_D4ds_v5", (Some(X86), Some(4), Some(16.0), Some(0))),
        ("standard_d8plds_v6", (Some(Arm), Some(8), Some(16.0), Some(0))),
        ("Standard_DS13-4_v2", (Some(X86), Some(4), Some(56.0), Some(0))),
        ("Standard_D3_v2_Promo", (Some(X86), Some(4), Some(14.0), Some(0))),
        ("Standard_E96ds_v5", (Some(X86), Some(96), Some(672.0), Some(0))),
        ("Standard_NC64as_T4_v3", (Some(X86), Some(64), Some(440.0), Some(4))),
        ("Standard_ND96asr_v4", (Some(X86), Some(96), Some(900.0), Some(8))),
        ("Standard_NX32s_Z1_v9", (Some(X86), Some(32), None, None)),
        ("Standard_D99999999999s_v5", (None, None, None, None)),
        ("Standard_D٤s_v5", (None, None, None, None)),
    ] {
        let machine = machines::lookup(name);
        assert_eq!((machine.architecture, machine.vcpus, machine.memory_gib, machine.gpus), expected, "{name}");
    }
}

#[test]
fn every_size_in_the_catalogue_is_fully_known() {
    for (name, machine) in machines::catalog() {
        assert!(machine.vcpus.is_some() && machine.memory_gib.is_some() && machine.gpus.is_some(), "{name}");
    }
}
