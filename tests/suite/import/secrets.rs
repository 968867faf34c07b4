//! A secret reaches neither the result nor a line that a finding marks.

use poolsmith::base::expr::wrap;
use poolsmith::terraform::Imported;
use serde_json::json;

use super::{lines, node_group, read};

const SECRET: &str = "Tr0ub4dor-3";

fn read_safely(file: &str) -> Imported {
    let file = file.replace("SECRET", SECRET);
    let imported = read(&file);
    assert!(!json!(imported).to_string().contains(SECRET), "{file}\n{:#}", json!(imported));
    for span in imported.findings.iter().filter_map(|found| found.span.clone()) {
        let start = file[..span.start].rfind('\n').map_or(0, |end| end + 1);
        assert!(!file[start..].lines().next().unwrap().contains(SECRET), "{file}\n{span:?}");
    }
    imported
}

fn worker(inside: &str, beside: &str) -> String {
    format!("resource \"tencentcloud_kubernetes_scale_worker\" \"a-b\" {{\n{inside}\n}}\n{beside}")
}

fn config(inside: &str) -> String {
    format!("worker_config {{\n{inside}\n}}")
}

#[test]
fn a_literal_becomes_a_variable_with_a_free_name() {
    let imported = read_safely(&worker(&config("password = \"SECRET\""), "variable \"a_b_password\" {}"));
    assert_eq!(imported.pools[0].spec["worker_config"]["password"], wrap("var.a_b_password_2"));
    assert_eq!(json!(imported.variables), json!({"a_b_password_2": {"sensitive": true}}));
    assert_eq!((lines(&imported, "import-secret"), lines(&imported, "secret-literal")), (vec![3], vec![]));
}

#[test]
fn a_reference_stays_and_its_variable_loses_its_default() {
    let imported = read_safely(&worker(&config("password = var.pw"), "variable \"pw\" { default = \"SECRET\" }"));
    assert_eq!(imported.pools[0].spec["worker_config"]["password"], wrap("var.pw"));
    assert_eq!(lines(&imported, "import-secret"), [6]);
}

#[test]
fn no_way_of_writing_it_lets_it_out() {
    let dynamic = |for_each: &str| {
        format!(
            "dynamic \"worker_config\" {{\nfor_each = {for_each}\ncontent {{\npassword = worker_config.value.p\n}}\n}}"
        )
    };
    let files = [
        worker(&config("password = \"SECRET${var.x}\""), ""),
        worker(&config("pasword = \"SECRET\""), ""),
        worker("password = \"SECRET\"", ""),
        worker("worker_config = { password = \"SECRET\" }", ""),
        worker("worker_confg = { password = \"SECRET\" }", ""),
        worker("connection { password = \"SECRET\" }", ""),
        worker(
            &format!("labels = {{ a = \"x${{local.p}}\" }}\n{}", config("password = local.p")),
            "locals { p = \"SECRET\" }",
        ),
        worker(&dynamic("[{ p = \"SECRET\" }]"), ""),
        worker(&dynamic("[{ p = \"SECRET\", q = var.x }]"), ""),
        worker(&format!("for_each = {{ a = \"SECRET\" }}\n{}", config("password = each.value")), ""),
        json!({"resource": {"tencentcloud_kubernetes_scale_worker": {"a": {"worker_config": {"password": "SECRET"}}}}})
            .to_string(),
        worker(
            &format!("for_each = var.all\n{}", config("password = each.value")),
            "variable \"all\" { default = { a = \"SECRET\" } }",
        ),
        node_group("web", "") + "provider \"aws\" {\n secret_key = \"SECRET\"\n}",
        node_group("web", "") + "provider \"vault\" { token = \"SECRET\" }",
        node_group("web", "tags = var.t") + "variable \"t\" {\n sensitive = true\n default = { a = \"SECRET\" }\n}",
    ];
    for file in files {
        assert!(!read_safely(&file).findings.is_empty(), "{file}");
    }
}

#[test]
fn what_state_holds_or_marks_as_secret_becomes_a_variable() {
    let instance = json!({
        "attributes": {"worker_config": [{"password": "SECRET", "user_data": "SECRET", "instance_type": "S5.LARGE8"}]},
        "sensitive_attributes": [[
            {"type": "get_attr", "value": "worker_config"},
            {"type": "index", "value": {"value": 0, "type": "number"}},
            {"type": "get_attr", "value": "user_data"},
        ]],
    });
    let resource = json!({"type": "tencentcloud_kubernetes_scale_worker", "name": "a", "instances": [instance]});
    let imported = read_safely(&json!({"version": 4, "resources": [resource]}).to_string());
    let expected =
        json!({"password": wrap("var.a_password"), "user_data": wrap("var.a_user_data"), "instance_type": "S5.LARGE8"});
    assert_eq!(imported.pools[0].spec["worker_config"], expected);
}

#[test]
fn what_a_secret_is_picked_from_is_not_written_out() {
    let local = r#"locals {
        all = { prod = { zone = "ap-guangzhou-3", p = "SECRET" } }
        one = local.all[var.env]
    }
    variable "all" { default = { zone = "ap-guangzhou-3", p = "SECRET" } }"#;
    for (zone, password) in [
        ("local.all[var.env].zone", "local.all[var.env].p"),
        ("local.all[var.env].zone", "local.one.p"),
        ("var.all.zone", r#"lookup(var.all, "p", null)"#),
    ] {
        let imported =
            read_safely(&worker(&config(&format!("availability_zone = {zone}\npassword = {password}")), local));
        assert_eq!(imported.pools[0].spec["worker_config"]["availability_zone"], wrap(zone));
    }
    let copies = worker(&format!("for_each = local.all\n{}", config("password = each.value.p")), local);
    read_safely(&(node_group("web", "tags = local.all[var.env]") + &copies));
}
