//! A password is only ever a reference, to a variable that nothing else can read.

use poolsmith::engine::impact::Action;
use serde_json::{Value, json};

use super::arguments;
use super::rendering::rendered;
use crate::clouds::table::{self, Example, verdict};
use crate::support::pools;

const SECRET: &str = "80417263";

/// Each kind that takes a password, and the block that holds it.
fn logins() -> impl Iterator<Item = (&'static str, &'static str)> {
    arguments("password").into_iter().map(|(kind, path)| (kind, path.rsplit_once('.').map_or("", |(block, _)| block)))
}

fn with_password(kind: &str, block: &str, password: &Value) -> Value {
    Example::of(kind).within(block).pool(&format!(".key_ids: null, .password: {password}"))
}

fn reference() -> Value {
    json!({"$expr": "var.node_password"})
}

#[test]
fn a_literal_is_refused_and_never_echoed() {
    let literals = [
        json!(format!("Made-up-{SECRET}")),
        json!(SECRET.parse::<u32>().unwrap()),
        json!([SECRET]),
        json!(format!("${{{SECRET}}}")),
        json!({"$expr": format!("\"{SECRET}\"")}),
        json!({"$expr": format!("coalesce(var.a, \"{SECRET}\")")}),
        json!({"$expr": format!("Made up {SECRET}")}),
    ];
    for ((kind, block), literal) in logins().flat_map(|login| literals.iter().map(move |one| (login, one))) {
        let (pool, good) = (with_password(kind, block, literal), with_password(kind, block, &reference()));
        let findings = table::findings(&pool);
        assert_eq!(verdict(&findings), "secret-literal", "{kind}: {literal}");
        assert_eq!(pools::fixed(&pool, &findings[0]), good);

        let impacts = [(&good, &pool), (&pool, &good)].map(|(from, to)| table::compare(from, to));
        assert!(impacts.iter().all(|impact| impact.action == Action::Replace), "{kind}: {literal}");
        let said = json!([findings, impacts, pools::read(&pool)]).to_string();
        assert!(!said.contains(SECRET), "{said}");
    }
}

#[test]
fn an_iterator_is_no_way_around() {
    for (kind, block) in logins().filter(|(_, block)| !block.is_empty()) {
        for iterator in [None, Some("each_login")] {
            let through = |source: String| {
                let mut pool = with_password(kind, block, &json!({"$expr": source}));
                let content = pool["spec"][block].take();
                pool["spec"][block] =
                    json!({"$dynamic": {"for_each": [SECRET], "iterator": iterator, "content": content}});
                verdict(&table::findings(&pool))
            };
            assert_eq!(through(format!("{}.value", iterator.unwrap_or(block))), "secret-literal", "{kind}");
            assert_eq!(through("random_password.nodes.result".into()), "", "{kind}");
        }
    }
}

#[test]
fn a_literal_beside_a_key_gets_both_findings() {
    for (kind, block) in logins() {
        let pool = Example::of(kind).within(block).pool(&format!(".key_ids: [skey-4hq8zt2m], .password: '{SECRET}'"));
        let findings = table::findings(&pool);
        assert!(verdict(&findings).starts_with("secret-literal tke-login-"), "{findings:?}");
        assert!(!json!(findings).to_string().contains(SECRET));
    }
}

#[test]
fn the_variable_is_sensitive_and_takes_no_default() {
    for (kind, block) in logins() {
        let pool = with_password(kind, block, &reference());
        let variable = &rendered(&pool)["variable"]["node_password"];
        assert_eq!((&variable["sensitive"], variable.get("default")), (&json!(true), None), "{kind}");

        let findings = pools::stack_findings(
            &json!({"settings": {"variables": {"node_password": {"default": SECRET}}}, "pools": [pool]}),
        );
        assert!(
            verdict(&findings).contains("secret-exposed") && findings.iter().all(|one| one.is_error()),
            "{findings:?}"
        );
        assert!(!json!(findings).to_string().contains(SECRET));
    }
}

#[test]
fn the_variable_feeds_nothing_else() {
    for (kind, block) in logins() {
        for source in ["var.node_password", "base64encode(var.node_password)"] {
            let mut pool = with_password(kind, block, &reference());
            pool["spec"]["cluster_id"] = json!({"$expr": source});
            assert_eq!(verdict(&table::findings(&pool)), "secret-exposed", "{kind}: {source}");
        }
    }
}
