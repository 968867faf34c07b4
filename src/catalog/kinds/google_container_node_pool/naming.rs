//! What the pool is called, and where it runs.

use super::{API_MODEL, PROVIDER_CODE, PROVIDER_DOCS};
use crate::catalog::clouds::google::names::Location;
use crate::catalog::prelude::*;

pub const RULES: &[&Rule] = &[&NAME, &NAME_PREFIX, &NAME_CONFLICT, &LOCATION, &NODE_LOCATIONS];

const NAME: Rule = Rule {
    id: "gke-name",
    level: Level::Error,
    reason: "GKE refuses a malformed name, and the provider does not check it.",
    remedy: "Use up to 40 lower-case letters, digits and hyphens, with a letter first and no hyphen last.",
    source: "pulumi/pulumi-gcp issue 1510",
    example: Example::Spec(r#"{"name": "workers-"}"#),
    check: Check::Limits,
};

const NAME_PREFIX: Rule = Rule {
    id: "gke-name-prefix",
    level: Level::Error,
    reason: "The provider adds 26 characters to the prefix, or from version 8 only 9 to a long one, and GKE takes a name of 40 at most.",
    remedy: "Use up to 14 characters. From provider 8, use up to 31.",
    source: "GoogleCloudPlatform/magic-modules pull request 18477",
    example: Example::Spec(r#"{"name": null, "name_prefix": "general-purpose-"}"#),
    check: Check::Limits,
};

const NAME_CONFLICT: Rule = Rule {
    id: "gke-name-conflict",
    level: Level::Error,
    reason: "The provider refuses name together with name_prefix, but only once apply has begun.",
    remedy: "Remove one of them.",
    source: PROVIDER_CODE,
    example: Example::Spec(r#"{"name_prefix": "web-"}"#),
    check: Check::Limits,
};

const LOCATION: Rule = Rule {
    id: "gke-location",
    level: Level::Error,
    reason: "GKE looks for the cluster in a Google Cloud region or zone.",
    remedy: "Use the cluster's own location, such as us-central1 or us-central1-a.",
    source: API_MODEL,
    example: Example::Spec(r#"{"location": "us-east-1"}"#),
    check: Check::Value(|context, report| {
        let is_valid = |text: &str| Location::parse(text).is_some();
        check_form(&context.value, report, "a region or zone, such as us-central1", is_valid, |_| None)
    }),
};

const NODE_LOCATIONS: Rule = Rule {
    id: "gke-node-locations",
    level: Level::Error,
    reason: "Nodes run in zones, and only in those of their cluster's region.",
    remedy: "List zones of that region, such as us-central1-a.",
    source: PROVIDER_DOCS,
    example: Example::Spec(r#"{"node_locations": ["us-central1-a", "us-east1-b"]}"#),
    check: Check::Pool(node_locations),
};

fn node_locations(Context { spec, .. }: &Context, report: &mut Reporter) {
    // The provider prefers the location in a full cluster ID.
    let in_id = spec.get("cluster").text().and_then(|id| id.split_once("/locations/")?.1.split('/').next());
    let mut home = in_id.or(spec.get("location").text()).and_then(Location::parse).map(|location| location.region);
    for (text, zone) in spec.get("node_locations").texts() {
        let Some(Location { region, is_zone: true }) = Location::parse(text) else {
            report.at(&zone, format!("{} is not a zone. Use one such as us-central1-a.", quoted(text)));
            continue;
        };
        let home = *home.get_or_insert(region);
        if region != home {
            let (text, home) = (quoted(text), quoted(home));
            report.at(&zone, format!("{text} is outside {home}. Keep all zones in the cluster's region."));
        }
    }
}
