//! How machines and their traffic are paid for. Each rule reads `worker_config` or `auto_scaling_config`.

use crate::catalog::prelude::*;

pub const PERIOD: &str = "instance_charge_type_prepaid_period";
pub const RENEWAL: &str = "instance_charge_type_prepaid_renew_flag";

/// `None` if it is unknown, or is not a valid charge type, which another rule reports.
pub fn charge_type<'a>(machines: &SpecValue<'a>) -> Option<&'a str> {
    let value = machines.get("instance_charge_type").or_default();
    let text = if value.is_zero() { "POSTPAID_BY_HOUR" } else { value.text()? };
    value.argument().choices().iter().any(|choice| choice == text).then_some(text)
}

/// Reports those of `names` that are given although the charge type is none of `users`.
pub fn report_unsent(machines: &SpecValue, names: [&str; 2], users: &[&str], report: &mut Reporter) {
    let Some(charge) = charge_type(machines).filter(|charge| !users.contains(charge)) else { return };
    let advice = format!("Remove it, or set instance_charge_type to {}.", users[0]);
    for value in machines.each(names).iter().filter(|value| value.is_filled()) {
        report.at(value, format!("{} does nothing with {charge}. {advice}", value.name()));
    }
}

pub const IGNORED: Rule = Rule {
    id: "tke-billing-ignored",
    level: Level::Warning,
    reason: "The provider sends a term and a renewal flag only for prepaid machines, so these are billed another way than it seems.",
    remedy: "Set instance_charge_type to PREPAID, or remove the argument.",
    source: "terraform-provider-tencentcloud: tencentcloud/services/tke",
    example: example!("scale_worker", r#"{"worker_config": {"instance_charge_type_prepaid_period": 12}}"#),
    check: Check::Value(|Context { value: machines, .. }, report| {
        report_unsent(machines, [PERIOD, RENEWAL], &["PREPAID", "UNDERWRITE"], report)
    }),
};

pub const PUBLIC_IP: Rule = Rule {
    id: "tke-public-ip",
    level: Level::Error,
    reason: "The cloud gives no public address to a machine with no internet bandwidth, and the bandwidth is 0 by default.",
    remedy: "Set internet_max_bandwidth_out above 0, or turn public_ip_assigned off.",
    source: "Tencent Cloud CVM and Auto Scaling APIs: InternetAccessible",
    example: example!("scale_worker", r#"{"worker_config": {"public_ip_assigned": true}}"#),
    check: Check::Value(public_ip),
};

fn public_ip(Context { value: machines, .. }: &Context, report: &mut Reporter) {
    let bandwidth = machines.get("internet_max_bandwidth_out").or_default();
    if let (Some(true), Some(mbps @ ..=0)) = (machines.get("public_ip_assigned").flag(), bandwidth.int()) {
        let message = format!(
            "A public IP needs internet_max_bandwidth_out above 0, and it is {mbps}. Raise it, or turn public_ip_assigned off."
        );
        report.at(&bandwidth, message);
    }
}

pub const BANDWIDTH_PACKAGE: Rule = Rule {
    id: "tke-bandwidth-package",
    level: Level::Warning,
    reason: "Only some types of account have a default bandwidth package. On a standard account no machine launches.",
    remedy: "Set bandwidth_package_id.",
    source: "terraform-provider-tencentcloud: the description of bandwidth_package_id",
    example: example!("scale_worker", r#"{"worker_config": {"internet_charge_type": "BANDWIDTH_PACKAGE"}}"#),
    check: Check::Value(|Context { value: machines, .. }, report| {
        let package = machines.get("bandwidth_package_id");
        if machines.get("internet_charge_type").is("BANDWIDTH_PACKAGE") && package.is_zero() {
            report.at(&package, "On a standard account, BANDWIDTH_PACKAGE needs a bandwidth_package_id. Add one.");
        }
    }),
};
