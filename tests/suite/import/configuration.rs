//! Native syntax, and what is the same in both syntaxes.

use poolsmith::base::expr::wrap;
use poolsmith::model::Layout;
use serde_json::{Value, json};

use super::{MODULE, errors, lines, node_group, read, read_folder, spec};

#[test]
fn a_module_comes_with_its_meta_arguments_variables_and_providers() {
    let imported = read(MODULE);
    assert_eq!((errors(&imported), imported.layout), (vec![], None));
    let [web, batch] = imported.pools.as_slice() else { panic!("{imported:#?}") };

    assert_eq!(web.spec["node_role_arn"], "arn:aws:iam::123456789012:role/demo-nodes");
    assert_eq!(web.spec["labels"], json!({"tier": "web", "team": wrap(r#""demo-${var.team}""#)}));
    assert_eq!(web.spec["tags"], json!({"owner": "platform", "cost:centre": "42", "note": "50% of ${HOME}"}));
    assert_eq!(web.spec["taint"][1], json!({"key": "warm", "effect": "PREFER_NO_SCHEDULE"}));
    assert!(web.autoscaler_owns_size);
    assert_eq!(json!(web.terraform), json!({"moved_from": ["aws_eks_node_group.first", "aws_eks_node_group.second"]}));

    let lifecycle = json!({"create_before_destroy": true});
    assert_eq!(
        json!(batch.terraform),
        json!({"provider": "aws.batch", "for_each": ["a", "b"], "lifecycle": lifecycle})
    );
    let content = json!({"key": wrap("t.key"), "value": wrap("t.value"), "effect": "NO_SCHEDULE"});
    let dynamic = json!({"for_each": wrap("var.taints"), "iterator": "t", "content": content});
    assert_eq!(batch.spec["taint"], json!([{"$dynamic": dynamic}]));

    assert_eq!(imported.variables.keys().collect::<Vec<_>>(), ["subnets", "taints", "team"]);
    assert_eq!(imported.variables["subnets"].description.as_deref(), Some("Where ${nodes} run"));
    assert_eq!(imported.providers["aws"].version.as_deref(), Some("~> 6.0"));
    assert_eq!(imported.providers["aws"].aliases["batch"]["region"], "us-east-1");
}

#[test]
fn locals_are_resolved_only_where_the_value_is_certain() {
    let beside = r#"
        variable "v" { default = "default" }
        locals {
          text = "a"
          empty = ""
          on = true
          n = -2
          map = { k = "x", list = ["p", "q"] }
          of_variable = var.v
          ping = local.pong
          pong = local.ping
          twice = 1
          huge = 123456789012345678901234567890
        }
        locals { twice = 2 }"#;
    let cases: [(&str, Value); 19] = [
        ("local.map.list[1]", "q".into()),
        (r#""${local.text}-${local.n * 3}-${local.on}""#, "a--6-true".into()),
        (r#"local.on && local.text == "a" ? "y" : "n""#, "y".into()),
        (r#"lookup(local.map, "none", "z")"#, "z".into()),
        (r#"try(local.map.none, local.map.k)"#, "x".into()),
        ("var.v", wrap("var.v")),
        ("local.of_variable", wrap("local.of_variable")),
        ("local.ping", wrap("local.ping")),
        ("local.twice", wrap("local.twice")),
        ("local.huge", wrap("local.huge")),
        ("123456789012345678901234567890", wrap("123456789012345678901234567890")),
        ("1 / 0", wrap("1 / 0")),
        ("local.n * 9223372036854775807", wrap("(-2) * 9223372036854775807")),
        (r#"local.on ? 1 : "a""#, "1".into()),
        ("upper(local.text)", "A".into()),
        ("local.map.list[var.v]", wrap(r#"["p", "q"][var.v]"#)),
        (r#""${local.empty}${var.v}""#, wrap(r#""${""}${var.v}""#)),
        ("[for local in var.v : local.text][0]", wrap("[for local in var.v : local.text][0]")),
        ("{ (local.text) = var.v }.a", wrap(r#"{ ("a") = var.v }.a"#)),
    ];
    for (source, expected) in cases {
        assert_eq!(spec(&format!("tags = {{ t = {source} }}"), beside)["tags"]["t"], expected, "{source}");
    }
}

#[test]
fn a_dynamic_block_is_expanded_in_terraforms_order() {
    let keys = |for_each: &str| -> Value {
        let block = format!(
            "dynamic \"taint\" {{\n for_each = {for_each}\n content {{\n key = \"k${{taint.key}}-${{taint.value}}\"\n }}\n}}"
        );
        spec(&block, "")["taint"].as_array().into_iter().flatten().map(|taint| taint["key"].clone()).collect()
    };
    assert_eq!(keys(r#"["z", "a"]"#), json!(["k0-z", "k1-a"]));
    assert_eq!(keys(r#"toset(["z", "a", "z"])"#), json!(["ka-a", "kz-z"]));
    assert_eq!(keys("{ z = 1, a = 2 }"), json!(["ka-2", "kz-1"]));
    assert_eq!(keys("false ? [1] : []"), json!([]));
}

#[test]
fn a_key_that_looks_like_a_marker_stays_a_key() {
    assert_eq!(spec(r#"tags = { "$expr" = "var.x" }"#, "")["tags"], wrap(r#"{ "$expr" = "var.x" }"#));
}

#[test]
fn heredocs_keep_their_white_space() {
    let text = |heredoc: &str| spec(&format!("tags = {{\n t = {heredoc}\n}}"), "")["tags"]["t"].clone();
    assert_eq!(text("<<E\n  a $${b}\nE"), "  a ${b}\n");
    assert_eq!(text("<<-E\n    a\n\n \n      b\n  E"), "a\n\n \n  b\n");
    assert_eq!(text("<<-E\r\n  a\r\n   b\r\n  E"), "a\r\n b\r\n");
    assert_eq!(text("<<-E\n    a\n  ${var.x}  b\n  E"), wrap(r#""  a\n${var.x}  b\n""#));
    let stripped = read(node_group("web", "tags = {\n t = <<E\n%{ if true ~}\na\n%{ endif }\nE\n}"));
    assert_eq!(lines(&stripped, "import-uncertain"), [10]);
}

#[test]
fn an_escape_inside_a_directive_is_never_changed() {
    let source = r#""%{if terraform.workspace}a\nb%{endif}""#;
    let imported = read(node_group("web", &format!("version = {source}")));
    assert!(imported.pools[0].spec["version"] == wrap(source) || lines(&imported, "import-not-carried") == [10]);
}

#[test]
fn a_pool_that_breaks_rules_comes_through_whole_with_findings_at_their_lines() {
    let more = "disk_sise = 50\ntaint {\n key = \"a\"\n effect = \"NoSchedule\"\n}\ninstance_types = [\n \"m7i.large\",\n [],\n]";
    let file = node_group("web", more);
    let imported = read(&file);
    let found = ["unknown-argument", "allowed-value", "wrong-type"].map(|rule| lines(&imported, rule));
    assert_eq!(found, [[10], [13], [17]]);
    assert_eq!(imported.pools[0].spec["disk_sise"], 50);
    let first = &imported.findings[0];
    assert_eq!((first.finding.pool.as_deref(), &file[first.span.clone().unwrap()]), (Some("web"), "disk_sise = 50"));
    assert_eq!(lines(&read("\nresource \"aws_eks_node_group\" \"a\" {}"), "required-argument"), [2; 4]);
}

#[test]
fn what_cannot_be_carried_is_an_error_at_its_line() {
    let parts = [
        "provisioner \"local-exec\" {}",
        "tags {}",
        "taint = []",
        "dynamic \"taint\" {}",
        "dynamic \"tags\" {}",
        "for_each = [\"a\"]",
        "taint \"label\" {}",
    ];
    for part in parts {
        let imported = read(node_group("web", part) + &node_group("api", ""));
        assert_eq!((lines(&imported, "import-not-carried"), imported.pools.len()), (vec![10], 2), "{part}");
    }
    for block in ["Resource \"a\" \"b\" {}", "resource \"AWS_EKS_NODE_GROUP\" \"b\" {}", "resource \"a\" {}"] {
        assert_eq!(lines(&read(block), "import-not-carried"), [1], "{block}");
    }
}

#[test]
fn a_folder_is_one_module_and_a_broken_file_costs_only_itself() {
    let imported = read_folder(&[
        ("broken.tf", "\nlocals {{"),
        ("empty.tf", ""),
        ("locals.tf.json", r#"{"locals": {"size": 80}}"#),
        ("main.tf", &node_group("web", "disk_size = local.size")),
        ("main_override.tf", "resource \"aws_eks_node_group\" \"web\" {}"),
        ("terraform.tfstate", super::STATE),
    ]);
    assert_eq!(imported.pools.iter().map(|pool| &pool.spec["disk_size"]).collect::<Vec<_>>(), [80]);
    let places: Vec<_> = imported.findings.iter().map(|found| (found.file.as_str(), found.line)).collect();
    assert_eq!(places, [("broken.tf", Some(2)), ("main_override.tf", Some(1)), ("terraform.tfstate", None)]);
}

#[test]
fn what_stays_in_the_old_module_steers_to_a_fragment() {
    let cases = [
        ("tags = local.computed", "locals { computed = var.tags }"),
        ("depends_on = [module.network]", ""),
        ("provider = aws.west", ""),
        ("", "provider \"aws\" {\n assume_role {}\n}"),
        ("", "provider \"aws\" { region = data.external.place.result.region }"),
        ("", "terraform {\n required_providers { aws = { source = \"fork/aws\" } }\n}"),
        ("count = 1", "moved {\n from = aws_eks_node_group.web\n to = aws_eks_node_group.web[0]\n}"),
        ("count = 1", "import {\n id = \"demo:web\"\n to = aws_eks_node_group.web[0]\n}"),
    ];
    for (more, beside) in cases {
        let imported = read(node_group("web", more) + beside);
        assert_eq!(imported.layout, Some(Layout::Fragment), "{more}{beside}");
        assert_eq!(lines(&imported, "import-needs-fragment").len(), 1, "{more}{beside}");
    }
}

#[test]
fn a_ring_of_moves_ends_and_is_refused() {
    let moved = |from, to| format!("moved {{\n from = aws_eks_node_group.{from}\n to = aws_eks_node_group.{to}\n}}\n");
    let imported = read(node_group("a", "") + &moved("a", "b") + &moved("b", "a"));
    assert_eq!(lines(&imported, "terraform-argument"), [12]);
}

#[test]
fn a_beta_pool_keeps_its_beta_arguments() {
    let pool = |provider: &str| {
        read(format!(
            r#"resource "google_container_node_pool" "p" {{
                provider = {provider}
                cluster  = "c"
                node_config {{
                    sandbox_config {{ sandbox_type = "gvisor" }}
                }}
            }}"#
        ))
    };
    let beta = pool("google-beta");
    assert_eq!((errors(&beta), &beta.pools[0].waive), (vec![], &vec!["unknown-argument".to_owned()]));
    assert_eq!(errors(&pool("google")).len(), 2);
}

#[test]
fn what_would_clash_with_the_rendered_file_says_so() {
    let beside = r#"output "web" { value = 1 }
        terraform {
            required_providers { random = {} }
        }"#;
    let findings = read(node_group("web", "") + beside).findings;
    for advice in ["turn the stack's outputs off", "use the fragment layout"] {
        assert!(findings.iter().any(|found| found.finding.message.contains(advice)), "{findings:#?}");
    }
}
