//! What each filter can match.

use crate::catalog::clouds::tencent::is_id;
use crate::catalog::prelude::*;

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
    // On `name` itself the rule is a list of values, which kind.yaml holds.
    if !filter.argument().is_block() {
        return;
    }
    for value in filter.get("values").items() {
        if filter.get("name").is("nodepool-instance-type") {
            let expected = format!("a way that a node joined its pool: {}", either(ORIGINS));
            let repair = |text: &str| closest(text, ORIGINS.into_iter()).map(Into::into);
            check_form(&value, report, &expected, |text| ORIGINS.contains(&text), repair);
        } else if filter.get("name").is("nodepool-id") {
            // A pool's `id` in Terraform has the cluster's in front.
            let repair = |text: &str| Some(text.split_once('#')?.1.into());
            check_form(&value, report, "a pool ID, such as np-5t8wq2hn", |text| is_id(text, "np-"), repair);
        }
    }
}
