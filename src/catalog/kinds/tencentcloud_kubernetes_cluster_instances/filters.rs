//! What each filter can match.

use crate::base::{closest, either, quoted};
use crate::catalog::clouds::tencent::is_id;
use crate::model::{Check, Context, Example, Level, Reporter, Rule};

pub const RULES: &[&Rule] = &[&FILTER];

const FILTER: Rule = Rule {
    id: "tke-filter",
    level: Level::Error,
    reason: "TKE has two filters, and each has its own values. Any other gives an error or finds no node.",
    remedy: "Use nodepool-id with pool IDs, or nodepool-instance-type with MANUALLY_ADDED, AUTOSCALING_ADDED or ALL.",
    source: "Tencent Cloud TKE API: DescribeClusterInstances",
    example: Example::Spec(r#"{"filters": [{"name": "nodepool-instance-type", "values": ["SA5.LARGE8"]}]}"#),
    check: Check::Value(filter),
};

const ORIGINS: [&str; 3] = ["MANUALLY_ADDED", "AUTOSCALING_ADDED", "ALL"];

fn filter(Context { value: filter, .. }: &Context, report: &mut Reporter) {
    // On `name` itself the rule is a list of values, which the description holds.
    if !filter.argument().is_block() {
        return;
    }
    let name = filter.get("name").text();
    for (text, value) in filter.get("values").texts() {
        match name {
            Some("nodepool-instance-type") if !ORIGINS.contains(&text) => {
                let message = format!(
                    "This filter is on how a node joined its pool. Use {}, not {}.",
                    either(ORIGINS),
                    quoted(text)
                );
                report.at(&value, message).fix(closest(text, ORIGINS.into_iter()).map(|meant| value.set(meant)));
            }
            Some("nodepool-id") if !is_id(text, "np-") => {
                // A pool's `id` in Terraform has the cluster's in front.
                let meant = text.split_once('#').map(|(_, id)| id).filter(|id| is_id(id, "np-"));
                let message = format!("This filter takes pool IDs such as np-5t8wq2hn, not {}.", quoted(text));
                report.at(&value, message).fix(meant.map(|id| value.set(id)));
            }
            _ => {}
        }
    }
}
