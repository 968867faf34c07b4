//! Where the nodes are, and how they are reached.

use std::collections::HashSet;

use super::{API_SOURCE, PROVIDER_SOURCE};

use crate::catalog::prelude::*;

pub const RULES: &[&Rule] =
    &[&RESOURCE_ID, &ZONE, &PLACEMENT_ZONES, &ONE_NETWORK, &IP_PREFIX, &OUTBOUND_NAT, &HOST_PORTS, &GROUPS_NEED_PORTS];

/// How every ID starts. A word in capitals stands for a name.
const ID_PREFIX: &str = "/subscriptions/ID/resourceGroups/GROUP/providers/";
const SUBNET: &str = "Microsoft.Network/virtualNetworks/NETWORK/subnets/NAME";

const RESOURCE_ID: Rule = Rule {
    id: "aks-resource-id",
    level: Level::Error,
    reason: "The provider takes only a full resource ID of the right type, and its fixed parts are mostly case-sensitive. \
             It checks the cluster's ID only during apply.",
    remedy: "Use the whole ID, with resourceGroups and the type spelt as the message shows.",
    source: PROVIDER_SOURCE,
    example: Example::Spec(
        r#"{"kubernetes_cluster_id": "/subscriptions/0/resourcegroups/prod/providers/Microsoft.ContainerService/managedClusters/prod"}"#,
    ),
    check: Check::Value(resource_id),
};

fn resource_id(Context { value: place, .. }: &Context, report: &mut Reporter) {
    let (name, Some(id)) = (place.name(), place.text()) else { return };
    let wanted = match name {
        "kubernetes_cluster_id" => "Microsoft.ContainerService/managedClusters/NAME",
        "snapshot_id" => "Microsoft.ContainerService/snapshots/NAME",
        "host_group_id" => "Microsoft.Compute/hostGroups/NAME",
        "capacity_reservation_group_id" => "Microsoft.Compute/capacityReservationGroups/NAME",
        "proximity_placement_group_id" => "Microsoft.Compute/proximityPlacementGroups/NAME",
        "node_public_ip_prefix_id" => "Microsoft.Network/publicIPPrefixes/NAME",
        "application_security_group_ids" => "Microsoft.Network/applicationSecurityGroups/NAME",
        "vnet_subnet_id" | "pod_subnet_id" => SUBNET,
        _ => return,
    };
    let Some(proper) = respell(id, wanted) else {
        report.at(place, format!("{name} takes an ID of the form {ID_PREFIX}{wanted}, not {}.", quoted(id)));
        return;
    };
    if proper != id {
        let message = format!("Write {name} exactly as {ID_PREFIX}{wanted}, with those capitals and slashes.");
        report.at(place, message).warn_if(provider_tolerates(name, id, &proper)).fix(place.set(proper));
    }
}

/// The ID with Azure's own capitals and slashes, or `None` if it is not of this type.
fn respell(id: &str, resource_type: &str) -> Option<String> {
    let mut given = id.trim().trim_matches('/').split('/');
    let mut proper = String::new();
    for wanted in format!("{ID_PREFIX}{resource_type}").split('/').skip(1) {
        let segment = given.next().filter(|segment| !segment.is_empty())?;
        let is_name = wanted.bytes().all(|byte| byte.is_ascii_uppercase());
        proper.push('/');
        proper.push_str(if is_name { segment } else { segment.eq_ignore_ascii_case(wanted).then_some(wanted)? });
    }
    given.next().is_none().then_some(proper)
}

/// The provider has several parsers of IDs, and each tolerates different mistakes.
fn provider_tolerates(argument: &str, id: &str, proper: &str) -> bool {
    let id = id.strip_suffix('/').unwrap_or(id);
    match argument {
        "node_public_ip_prefix_id" => id.eq_ignore_ascii_case(proper),
        "host_group_id" => {
            let id = id.replace("/resourcegroups/", "/resourceGroups/");
            id.replace("/microsoft.compute/", "/Microsoft.Compute/") == proper
        }
        "kubernetes_cluster_id" => id == proper,
        _ => id == proper || Some(id) == proper.strip_prefix('/'),
    }
}

const ZONE: Rule = Rule {
    id: "aks-zone",
    level: Level::Error,
    reason: "Azure names a zone by a bare number, without the region.",
    remedy: "Use numbers such as 1, 2 and 3.",
    source: "MicrosoftDocs/azure-aks-docs: reliability-availability-zones-configure.md",
    example: Example::Spec(r#"{"zones": ["westeurope-1"]}"#),
    check: Check::Value(|Context { value: place, .. }, report| {
        let is_number = |text: &str| text.parse::<u8>().is_ok() && !text.starts_with(['0', '+']);
        if let Some(text) = place.text().filter(|text| !is_number(text) && !text.eq_ignore_ascii_case("auto")) {
            let meant = text.split_once('-').map(|(_, number)| number).filter(|number| is_number(number));
            report.at(place, format!("A zone is a bare number such as 1, not {}.", quoted(text))).suggest(meant);
        }
    }),
};

const PLACEMENT_ZONES: Rule = Rule {
    id: "aks-placement-zones",
    level: Level::Error,
    reason: "A proximity placement group lies within one zone.",
    remedy: "Name one zone at most, and make a pool and a group for each other zone.",
    source: "MicrosoftDocs/azure-aks-docs: reduce-latency-ppg.md",
    example: Example::Spec(
        r#"{"proximity_placement_group_id": "/subscriptions/0/resourceGroups/prod/providers/Microsoft.Compute/proximityPlacementGroups/near"}"#,
    ),
    check: Check::Pool(placement_zones),
};

fn placement_zones(Context { spec, .. }: &Context, report: &mut Reporter) {
    let zones = spec.get("zones");
    let count = zones.texts().iter().map(|(zone, _)| zone).collect::<HashSet<_>>().len();
    if count > 1 && spec.get("proximity_placement_group_id").is_filled() {
        report.at(
            &zones,
            format!("A proximity placement group cannot span {count} zones. Keep one, or remove the group."),
        );
    }
}

const ONE_NETWORK: Rule = Rule {
    id: "aks-subnets-one-network",
    level: Level::Error,
    reason: "AKS needs the pod subnet and the node subnet to be in one virtual network.",
    remedy: "Use two subnets of the cluster's network.",
    source: "MicrosoftDocs/azure-aks-docs: configure-azure-cni-dynamic-ip-allocation.md",
    example: Example::Spec(
        r#"{"vnet_subnet_id": "/subscriptions/0/resourceGroups/prod/providers/Microsoft.Network/virtualNetworks/a/subnets/nodes",
            "pod_subnet_id": "/subscriptions/0/resourceGroups/prod/providers/Microsoft.Network/virtualNetworks/b/subnets/pods"}"#,
    ),
    check: Check::Pool(one_network),
};

fn one_network(Context { spec, .. }: &Context, report: &mut Reporter) {
    let network =
        |subnet: &SpecValue| Some(respell(subnet.text()?, SUBNET)?.rsplit_once("/subnets/")?.0.to_lowercase());
    let pods = spec.get("pod_subnet_id");
    if network(&pods).zip(network(&spec.get("vnet_subnet_id"))).is_some_and(|(pods, nodes)| pods != nodes) {
        report.at(&pods, "pod_subnet_id is in another virtual network than vnet_subnet_id. Use two subnets of one.");
    }
}

const IP_PREFIX: Rule = Rule {
    id: "aks-public-ip-prefix",
    level: Level::Error,
    reason: "The provider and AKS refuse a prefix of public addresses for nodes that have none.",
    remedy: "Set node_public_ip_enabled to true, or remove the prefix.",
    source: PROVIDER_SOURCE,
    example: Example::Spec(
        r#"{"node_public_ip_prefix_id": "/subscriptions/0/resourceGroups/prod/providers/Microsoft.Network/publicIPPrefixes/nodes"}"#,
    ),
    check: Check::Pool(ip_prefix),
};

fn ip_prefix(Context { spec, .. }: &Context, report: &mut Reporter) {
    let [prefix, switch] = spec.each(["node_public_ip_prefix_id", "node_public_ip_enabled"]);
    if (prefix.is_set() && switch.is_absent()) || (prefix.is_filled() && switch.is_zero()) {
        report.at(&prefix, "A public IP prefix needs node_public_ip_enabled. Set that to true, or remove the prefix.");
    }
}

const OUTBOUND_NAT: Rule = Rule {
    id: "aks-outbound-nat",
    level: Level::Error,
    reason: "AKS turns outbound NAT off only for Windows nodes that have no public IP address.",
    remedy: "Leave outbound NAT on, or turn the public addresses off.",
    source: API_SOURCE,
    example: Example::Spec(
        r#"{"os_type": "Windows", "node_public_ip_enabled": true, "windows_profile": {"outbound_nat_enabled": false}}"#,
    ),
    check: Check::Pool(|Context { spec, .. }, report| {
        let nat = spec.get("windows_profile.outbound_nat_enabled");
        if nat.is(false) && spec.get("node_public_ip_enabled").is(true) {
            report.at(&nat, "Outbound NAT cannot be off while node_public_ip_enabled is true. Change one of them.");
        }
    }),
};

const HOST_PORTS: Rule = Rule {
    id: "aks-host-ports",
    level: Level::Error,
    reason: "AKS refuses a range of ports that ends before it starts.",
    remedy: "Keep port_start ≤ port_end.",
    source: API_SOURCE,
    example: Example::Spec(
        r#"{"node_network_profile": {"allowed_host_ports": [{"port_start": 9000, "port_end": 8000, "protocol": "TCP"}]}}"#,
    ),
    check: Check::Value(|Context { value: range, .. }, report| {
        // A port that is out of range has a finding of its own.
        if range.get("port_start").int() <= Some(65535) {
            check_range(range.each(["port_start", "port_end"]), report);
        }
    }),
};

const GROUPS_NEED_PORTS: Rule = Rule {
    id: "aks-groups-need-ports",
    level: Level::Warning,
    reason: "Application security groups are silently dropped from a pool that opens no host port.",
    remedy: "Add an allowed_host_ports block, or remove the groups.",
    source: "hashicorp/terraform-provider-azurerm: the documentation of azurerm_kubernetes_cluster_node_pool",
    example: Example::Spec(
        r#"{"node_network_profile": {"application_security_group_ids": [{"$expr": "var.security_group_id"}]}}"#,
    ),
    check: Check::Pool(|Context { spec, .. }, report| {
        let profile = spec.get("node_network_profile").content();
        let groups = profile.get("application_security_group_ids");
        if groups.is_filled() && profile.get("allowed_host_ports").is_zero() {
            report.at(&groups, "Without allowed_host_ports the nodes do not join these groups. Add a range of ports.");
        }
    }),
};
