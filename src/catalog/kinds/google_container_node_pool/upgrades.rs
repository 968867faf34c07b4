//! How nodes are replaced in an upgrade.

use super::{API_MODEL, PROVIDER_CODE};
use crate::base::go_duration_seconds;
use crate::catalog::prelude::*;

pub const RULES: &[&Rule] = &[&STRATEGY, &SURGE, &BATCH, &DURATION, &ZEROED_SURGE];

const SURGE_NUMBERS: [&str; 2] = ["max_surge", "max_unavailable"];

fn strategy_of<'a>(settings: &SpecValue<'a>) -> Option<&'a str> {
    settings.get("strategy").or_default().text()
}

const STRATEGY: Rule = Rule {
    id: "gke-upgrade-strategy",
    level: Level::Error,
    reason: "The provider refuses the settings of one strategy under the other, but only once apply has begun.",
    remedy: "Keep max_surge and max_unavailable for SURGE, which is the default, and blue_green_settings for BLUE_GREEN.",
    source: PROVIDER_CODE,
    example: Example::Spec(r#"{"upgrade_settings": {"strategy": "BLUE_GREEN", "max_surge": 1}}"#),
    check: Check::Value(strategy),
};

fn strategy(Context { value: settings, .. }: &Context, report: &mut Reporter) {
    let blue_green = settings.get("blue_green_settings");
    match strategy_of(settings) {
        Some("SURGE") if blue_green.is_set() => {
            report.at(&blue_green, "The strategy is SURGE. Set it to BLUE_GREEN, or remove blue_green_settings.");
        }
        Some("BLUE_GREEN") => {
            for number in settings.each(SURGE_NUMBERS).iter().filter(|number| number.is_filled()) {
                let message = format!("{} is only for the strategy SURGE. Remove it.", number.name());
                report.at(number, message).fix(number.remove());
            }
        }
        _ => {}
    }
}

const SURGE: Rule = Rule {
    id: "gke-upgrade-surge",
    level: Level::Error,
    reason: "A surge upgrade replaces max_surge + max_unavailable nodes at a time. GKE refuses 0, and stops at 100.",
    remedy: "Make the two add up to between 1 and 100.",
    source: "https://docs.cloud.google.com/kubernetes-engine/docs/concepts/node-pool-upgrade-strategies",
    example: Example::Spec(r#"{"upgrade_settings": {"max_surge": 0, "max_unavailable": 0}}"#),
    check: Check::Value(surge),
};

fn surge(Context { value: settings, .. }: &Context, report: &mut Reporter) {
    let [surge, unavailable] = SURGE_NUMBERS.map(|name| settings.get(name).or_default());
    let (Some("SURGE"), Some(added @ 0..), Some(away @ 0..)) = (strategy_of(settings), surge.int(), unavailable.int())
    else {
        return;
    };
    let sum = added.saturating_add(away);
    if sum == 0 {
        report.at(&surge, "max_surge and max_unavailable are both 0, so no node could be upgraded. Raise one.");
    } else if sum > 100 {
        let message =
            format!("max_surge and max_unavailable add up to {sum}, but GKE upgrades 100 nodes at most at once.");
        report.at(if added >= away { &surge } else { &unavailable }, message).only_warn();
    }
}

const BATCH: Rule = Rule {
    id: "gke-upgrade-batch",
    level: Level::Error,
    reason: "A batch is a number of nodes or a share of them, and the API refuses both together.",
    remedy: "Remove batch_node_count or batch_percentage.",
    source: API_MODEL,
    example: Example::Spec(
        r#"{"upgrade_settings": {"strategy": "BLUE_GREEN", "blue_green_settings": {"standard_rollout_policy": {"batch_node_count": 1, "batch_percentage": 0.5}}}}"#,
    ),
    check: Check::Limits,
};

const DURATION: Rule = Rule {
    id: "gke-duration",
    level: Level::Error,
    reason: "The provider passes the text on as it is, and the API reads only seconds.",
    remedy: "Write a number of seconds with an s, such as 3600s.",
    source: API_MODEL,
    example: Example::Spec(r#"{"node_config": {"max_run_duration": "24h"}}"#),
    check: Check::Value(|Context { value: duration, .. }, report| {
        let is_seconds = |text: &str| regex!(r"^[0-9]+(\.[0-9]{1,9})?s$").is_match(text);
        let repair = |text: &str| Some(format!("{}s", go_duration_seconds(text).or_else(|| text.parse().ok())?));
        check_form(duration, report, "a time in seconds, such as 3600s", is_seconds, repair);
    }),
};

const ZEROED_SURGE: Rule = Rule {
    id: "gke-zeroed-surge",
    level: Level::Error,
    reason: "Under BLUE_GREEN the provider fails on any change to a surge number, even one to 0.",
    remedy: "Leave max_surge and max_unavailable out when you switch to BLUE_GREEN.",
    source: PROVIDER_CODE,
    example: Example::Edit("{}", r#"{"spec": {"upgrade_settings": {"strategy": "BLUE_GREEN", "max_surge": 0}}}"#),
    check: Check::Edit(zeroed_surge),
};

fn zeroed_surge(edit: &Context, report: &mut Reporter) {
    let [before, after] = [&edit.before, &edit.spec].map(|spec| spec.get("upgrade_settings"));
    if !edit.is_update() || strategy_of(&before) != Some("SURGE") || strategy_of(&after) != Some("BLUE_GREEN") {
        return;
    }
    for name in SURGE_NUMBERS {
        let number = after.get(name);
        if number.int() == Some(0) && edit.change(&number.argument().path).is_some_and(|change| !change.unsure) {
            let message = format!("The provider refuses a change to {name} under BLUE_GREEN. Leave it out.");
            report.at(&number, message).fix(number.remove());
        }
    }
}
