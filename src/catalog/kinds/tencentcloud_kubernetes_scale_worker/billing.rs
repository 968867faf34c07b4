//! Prepaid terms, and switching how running workers are paid for.

use crate::catalog::clouds::tencent::billing::{PERIOD, RENEWAL, charge_type};
use crate::catalog::prelude::*;

pub const RULES: &[&Rule] = &[&PREPAID_TERMS, &SWITCH];

const PREPAID_TERMS: Rule = Rule {
    id: "tke-prepaid-terms",
    level: Level::Error,
    reason: "CVM sells prepaid machines only for certain terms and with a known renewal flag. The provider checks neither.",
    remedy: "Use 1 to 12, 24, 36, 48 or 60 months, and a flag that the message lists.",
    source: "Tencent Cloud CVM API: InstanceChargePrepaid",
    example: Example::Spec(
        r#"{"worker_config": {"instance_charge_type": "PREPAID", "instance_charge_type_prepaid_period": 18}}"#,
    ),
    check: Check::Value(prepaid_terms),
};

const RENEWALS: [&str; 3] = ["NOTIFY_AND_AUTO_RENEW", "NOTIFY_AND_MANUAL_RENEW", "DISABLE_NOTIFY_AND_MANUAL_RENEW"];

fn prepaid_terms(Context { value: workers, .. }: &Context, report: &mut Reporter) {
    if charge_type(workers) != Some("PREPAID") {
        return;
    }
    let [period, renewal] = workers.each([PERIOD, RENEWAL]);
    if let Some(months) = period.int().filter(|months| !matches!(months, 1..=12 | 24 | 36 | 48 | 60)) {
        report.at(&period, format!("There is no prepaid term of {months} months. Use 1 to 12, 24, 36, 48 or 60."));
    }
    let is_valid = |flag: &str| flag.is_empty() || RENEWALS.contains(&flag);
    check_form(&renewal, report, &either(RENEWALS), is_valid, |flag| {
        closest(flag, RENEWALS.into_iter()).map(Into::into)
    });
}

const SWITCH: Rule = Rule {
    id: "tke-billing-switch",
    level: Level::Error,
    reason: "A billing edit plans as an update, but CVM switches running machines only to PREPAID or POSTPAID_BY_HOUR.",
    remedy: "Add new workers under another name, and then delete these.",
    source: "Tencent Cloud CVM API: ModifyInstancesChargeType",
    example: Example::Edit("{}", r#"{"spec": {"worker_config": {"instance_charge_type": "SPOTPAID"}}}"#),
    check: Check::Edit(switch),
};

fn switch(edit: &Context, report: &mut Reporter) {
    let [before, after] = [&edit.before, &edit.spec].map(|spec| spec.get("worker_config"));
    let Some((old, new)) = charge_type(&before).zip(charge_type(&after)).filter(|_| edit.is_update()) else { return };
    let is_changed = |name: &str| edit.change(&format!("worker_config.{name}")).is_some();
    if is_changed("instance_charge_type") {
        if !matches!(new, "PREPAID" | "POSTPAID_BY_HOUR") {
            let message =
                format!("Running machines cannot switch from {old} to {new}. Add new workers under another name.");
            report.at(after.get("instance_charge_type"), message);
        }
    } else if let Some(name) = [PERIOD, RENEWAL].into_iter().find(|name| is_changed(name)) {
        let message = format!(
            "The provider sends this edit as a switch from {old} to {old}, which CVM may refuse. Change it in the console."
        );
        report.at(after.get(name), message).only_warn();
    }
}
