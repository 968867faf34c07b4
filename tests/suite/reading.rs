//! Input as people write it, and text that must stay text.

use poolsmith::CATALOG;
use poolsmith::engine::check;
use poolsmith::engine::impact::{Action, compare_pools};
use poolsmith::engine::read::read_settings;
use poolsmith::engine::render::{Options, render};
use poolsmith::model::{Finding, Settings, Stack};
use serde_json::{Value, json};

use crate::support::pools::{self, EKS};

fn eks(patch: Value) -> Value {
    pools::example(EKS, &patch)
}

fn errors(pool: &Value) -> Vec<Finding> {
    pools::assert_fixes_work(pool);
    pools::findings(pool).into_iter().filter(Finding::is_error).collect()
}

#[track_caller]
fn assert_refused(patch: Value, rule: &str, pointer: &str) {
    let found: Vec<_> =
        errors(&eks(patch.clone())).into_iter().map(|error| (error.rule, error.pointer.to_string())).collect();
    assert_eq!(found, [(rule.into(), pointer.into())], "{patch}");
}

fn rendered(patch: Value) -> Value {
    let pool = check::check_alone(eks(patch).into(), &CATALOG).into_valid().unwrap();
    let file = render(&Stack::standalone([pool], Settings::default(), &CATALOG), Options::default(), &CATALOG).unwrap();
    serde_json::from_str(&file).unwrap()
}

#[test]
fn loose_forms_give_the_clean_pool() {
    let clean = eks(
        json!({"spec": {"labels": {"n": "7", "on": "true"}, "force_update_version": false, "taint": [{"key": "a", "effect": "NO_EXECUTE"}]}}),
    );
    let mut loose = eks(json!({"autoscaler_owns_size": "True", "spec": {
        "labels": {"n": 7, "on": true}, "force_update_version": "false", "taint": {"key": "a", "effect": "NO_EXECUTE"},
        "disk_size": 50.0, "remote_access": [], "scaling_config": [{"min_size": "1", "desired_size": " 2", "max_size": "5.0"}],
    }}));
    for place in ["/terraform", "/spec/version", "/spec/tags/nothing"] {
        json_patch::patch(
            &mut loose,
            &serde_json::from_value::<json_patch::Patch>(json!([{"op": "add", "path": place, "value": null}])).unwrap(),
        )
        .unwrap();
    }
    assert_eq!(errors(&loose), []);
    assert_eq!(pools::read(&loose), pools::read(&clean));
}

#[test]
fn what_is_ambiguous_or_misspelt_is_named() {
    let refusals = [
        (json!({"version": 1.30}), "ambiguous-number", "/spec/version"),
        (json!({"disk_size": "020"}), "wrong-type", "/spec/disk_size"),
        (json!({"disk_size": 20.5}), "wrong-type", "/spec/disk_size"),
        (json!({"disk_size": 1e30}), "wrong-type", "/spec/disk_size"),
        (json!({"force_update_version": "no"}), "wrong-type", "/spec/force_update_version"),
        (json!({"diskSize": 20, "disk_size": null}), "unknown-argument", "/spec/diskSize"),
        (json!({"taints": []}), "unknown-argument", "/spec/taints"),
        (json!({"capacity_type": "Regular"}), "allowed-value", "/spec/capacity_type"),
        (json!({"tags": {"\u{e9}": "a", "e\u{301}": "b"}}), "duplicate-key", "/spec/tags/e\u{301}"),
        (json!({"update_config": {"$expr": "var.update"}}), "wrong-type", "/spec/update_config"),
    ];
    for (spec, rule, pointer) in refusals {
        assert_refused(json!({"spec": spec}), rule, pointer);
    }
}

#[test]
fn text_that_holds_an_amount_takes_a_number() {
    let spec = json!({"spec": {"auto_scaling_config": {"spot_max_price": 0.5}}});
    let pool = pools::read(&pools::example("tencentcloud_kubernetes_node_pool", &spec));
    assert_eq!(pool.spec["auto_scaling_config"]["spot_max_price"], "0.5");
}

#[test]
fn a_null_in_a_free_form_list_is_never_dropped_with_its_list() {
    assert_refused(json!({"terraform": {"for_each": ["a", null]}}), "terraform-argument", "/terraform/for_each");
    let settings = read_settings(json!({"variables": {"v": {"default": [1, null]}}}).into(), &CATALOG);
    assert_eq!(settings.into_valid().unwrap().variables["v"].default, Some(json!([1, null])));
}

#[test]
fn pointers_and_fixes_fit_the_document_as_it_was_sent() {
    assert_refused(
        json!({"spec": {"taint": {"key": "a", "effect": "NoExecute"}}}),
        "allowed-value",
        "/spec/taint/effect",
    );
    assert_refused(
        json!({"spec": {"update_config": [{"max_unavailable": 9}]}}),
        "eks-max-unavailable",
        "/spec/update_config/0/max_unavailable",
    );
}

#[test]
fn no_expression_reads_the_machine() {
    let sources = [
        r#"file("/etc/passwd")"#,
        r#"core::file("x")"#,
        r#"provider::aws::arn_parse("x")"#,
        r#""${templatestring(var.t, {})}""#,
        r#"[for f in fileset(".", "*") : f][0]"#,
        "nonsensitive(var.s)",
        r#"path["cwd"]"#,
    ];
    for source in sources {
        let expr = json!({"$expr": source});
        let waive = ["expression-forbidden", "unknown-argument"];
        let places = [
            (json!({"spec": {"tags": {"a": expr}}}), "/spec/tags/a"),
            (json!({"spec": {"beta": [{"deep": expr}]}}), "/spec/beta/0/deep"),
            (
                json!({"spec": {"taint": [{"$dynamic": {"for_each": expr, "content": {"key": "a", "effect": "NO_EXECUTE"}}}]}}),
                "/spec/taint/0/$dynamic/for_each",
            ),
            (json!({"terraform": {"import_id": expr}}), "/terraform/import_id"),
            (json!({"terraform": {"for_each": {"a": {"b": expr}}}}), "/terraform/for_each/a/b"),
            (
                json!({"terraform": {"lifecycle": {"precondition": {"condition": {"$expr": "var.ok"}, "error_message": expr}}}}),
                "/terraform/lifecycle/precondition/error_message",
            ),
        ];
        for (mut patch, pointer) in places {
            patch["waive"] = json!(waive);
            assert_refused(patch, "expression-forbidden", pointer);
        }
    }
}

#[test]
fn no_spelling_reads_a_secret_from_a_pool() {
    const WORKERS: &str = "tencentcloud_kubernetes_scale_worker";
    let is_exposed = |own: Value, read: Value| {
        let condition = json!({"condition": {"$expr": "self.id != \"\""}, "error_message": own});
        let holder = json!({
            "name": "a",
            "spec": {"worker_config": {"key_ids": null, "password": {"$expr": "var.pw"}}},
            "terraform": {"lifecycle": {"postcondition": [condition]}},
        });
        let both = [pools::example(WORKERS, &holder), eks(json!({"spec": {"tags": {"x": read}}}))];
        pools::stack_findings(&json!({"pools": both})).iter().any(|finding| finding.rule == "secret-exposed")
    };
    let paths = [
        ("", true),
        (".worker_config[0].password", true),
        (r#"["worker_config"][0].password"#, true),
        (r#".worker_config[0][lower("PASSWORD")]"#, true),
        (".worker_config[0].instance_type", false),
        (".worker_instances_list[0].instance_id", false),
    ];
    for (path, expected) in paths {
        assert_eq!(is_exposed(json!("no"), json!({"$expr": format!("{WORKERS}.a{path}")})), expected, "{path}");
        assert_eq!(is_exposed(json!({"$expr": format!("self{path}")}), json!("no")), expected, "self{path}");
    }
}

#[test]
fn nothing_in_terraform_escapes_its_place() {
    let hostile = "a.b\"]}, \"provisioner\": ${file(\"x\")}";
    for (terraform, pointer) in [
        (json!({"provider": hostile}), "/terraform/provider"),
        (json!({"depends_on": [hostile]}), "/terraform/depends_on/0"),
        (json!({"moved_from": [hostile]}), "/terraform/moved_from/0"),
        (json!({"lifecycle": {"ignore_changes": [hostile]}}), "/terraform/lifecycle/ignore_changes/0"),
        (
            json!({"lifecycle": {"replace_triggered_by": ["a.b[file(\"x\")]"]}}),
            "/terraform/lifecycle/replace_triggered_by/0",
        ),
    ] {
        assert_refused(json!({"terraform": terraform}), "terraform-argument", pointer);
    }
}

#[test]
fn a_waiver_passes_an_argument_through_but_no_meta_argument() {
    let waived = |spec| json!({"waive": ["unknown-argument", "meta-argument"], "spec": spec});
    let file = rendered(waived(json!({"warm_pool": {"state": "${x}", "size": {"$expr": "var.n"}}})));
    assert_eq!(file["resource"][EKS]["general"]["warm_pool"], json!({"state": "$${x}", "size": "${var.n}"}));
    assert_eq!(file["variable"], json!({"n": {}}));

    assert_refused(waived(json!({"provisioner": {}})), "meta-argument", "/spec/provisioner");
    assert_refused(waived(json!({"count": 2})), "meta-argument", "/spec/count");
    assert_refused(waived(json!({"beta": {"dynamic": {}}})), "meta-argument", "/spec/beta/dynamic");
    assert_refused(waived(json!({"_": {"count": 2}})), "wrong-type", "/spec/_");
}

#[test]
fn an_ignored_map_key_must_be_an_index() {
    let findings = pools::findings(&eks(json!({"terraform": {"lifecycle": {"ignore_changes": ["tags.team"]}}})));
    assert!(
        matches!(&findings[..], [only] if !only.is_error() && json!(only.fix)[0]["value"] == r#"tags["team"]"#),
        "{findings:?}"
    );
}

#[test]
fn a_waived_error_becomes_a_warning() {
    let findings = pools::findings(&eks(json!({"waive": ["allowed-value"], "spec": {"capacity_type": "RESERVED"}})));
    assert!(matches!(&findings[..], [only] if only.rule == "allowed-value" && !only.is_error()), "{findings:?}");
}

#[test]
fn dynamic_content_is_checked_like_any_other() {
    let dynamic = |content| json!({"spec": {"taint": {"$dynamic": {"for_each": {"$expr": "var.taints"}, "iterator": "t", "content": content}}}});
    let key = json!({"$expr": "t.key"});
    assert_refused(
        dynamic(json!({"key": key, "effect": "never"})),
        "allowed-value",
        "/spec/taint/$dynamic/content/effect",
    );
    assert_refused(dynamic(json!({"key": key})), "required-argument", "/spec/taint/$dynamic/content/effect");
    assert_eq!(
        rendered(dynamic(json!({"key": key, "effect": "NO_EXECUTE"})))["resource"][EKS]["general"]["dynamic"],
        json!({"taint": {"for_each": "${var.taints}", "iterator": "t", "content": {"key": "${t.key}", "effect": "NO_EXECUTE"}}})
    );
}

#[test]
fn several_dynamic_blocks_can_stand_for_a_single_one() {
    let dynamic = |content| json!({"$dynamic": {"for_each": {"$expr": "var.on"}, "content": content}});
    let either = |most| {
        let blocks = [json!({"max_unavailable": 1}), json!({"max_unavailable_percentage": most})].map(dynamic);
        json!({"spec": {"update_config": blocks}})
    };
    let file = rendered(either(50));
    assert_eq!(file["resource"][EKS]["general"]["dynamic"]["update_config"].as_array().unwrap().len(), 2);
    assert_refused(either(500), "number-range", "/spec/update_config/1/$dynamic/content/max_unavailable_percentage");
    assert_refused(json!({"spec": {"update_config": [dynamic(json!({})), {}]}}), "wrong-type", "/spec/update_config");

    let [plain, half, most] = [json!({}), either(50), either(90)].map(|patch| pools::read(&eks(patch)));
    for (from, to) in [(&plain, &half), (&half, &most)] {
        assert_eq!(compare_pools(from.clone(), to.clone(), &CATALOG).action, Action::Update);
    }
}

#[test]
fn many_warnings_cannot_hide_an_error() {
    let labels: Value = (0..900).map(|number| (format!("${{k{number}}}"), "v")).collect();
    let waive = ["label-syntax"];
    let report = check::check_alone(
        eks(json!({"waive": waive, "spec": {"labels": labels, "timeouts": {"create": "soon"}}})).into(),
        &CATALOG,
    )
    .report;
    assert!(report.is_truncated() && !report.is_valid());
    assert_eq!(report.findings().len(), 200);
}

#[test]
fn a_choice_that_is_cut_short_is_not_fixed_to_another() {
    let fix = |given: &str| {
        let pool = pools::example(
            "tencentcloud_kubernetes_scale_worker",
            &json!({"spec": {"worker_config": {"instance_charge_type": given}}}),
        );
        json!(pools::findings(&pool)[0].fix)[0]["value"].clone()
    };
    assert_eq!(["POSTPAID", "SPOTPAYD", "PREPAI"].map(fix), ["POSTPAID_BY_HOUR", "SPOTPAID", "PREPAID"]);
}
