//! A machine takes a password or a key. Each rule reads the block that has both arguments.
//!
//! A password is never a known value, so one that is written counts as given.

use crate::catalog::prelude::*;

pub const BOTH: Rule = Rule {
    id: "tke-login-both",
    level: Level::Error,
    reason: "A machine takes a password or a key. Plan passes with both, and apply fails.",
    remedy: "Remove password or key_ids.",
    source: "terraform-provider-tencentcloud: tencentcloud/services/tke; Tencent Cloud TKE API: LoginSettings",
    example: example!("scale_worker", r#"{"worker_config": {"key_ids": ["skey-4hq8zt2m"]}}"#),
    check: Check::Value(|Context { value: block, .. }, report| {
        let password = block.get("password");
        if password.written().is_some() && block.get("key_ids").is_filled() {
            report.at(&password, "password cannot go with key_ids. Remove one.");
        }
    }),
};

pub const MISSING: Rule = Rule {
    id: "tke-login-missing",
    level: Level::Error,
    reason: "The provider launches no machine without a way to log in. Plan passes, and apply fails.",
    remedy: "Give key_ids one key, or password a reference to a variable.",
    source: "terraform-provider-tencentcloud: tencentcloud/services/tke",
    example: example!("scale_worker", r#"{"worker_config": {"password": null}}"#),
    check: Check::Limits,
};
