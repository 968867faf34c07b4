//! A pool is judged by the provider versions that its constraint admits.

use poolsmith::CATALOG;
use poolsmith::model::Finding;
use serde_json::{Value, json};

use crate::folders::found;
use crate::support::{cases, pools};

fn under(constraint: &str, pool: &Value) -> Vec<Finding> {
    let provider = CATALOG.kind(pool["kind"].as_str().unwrap()).unwrap().provider.name;
    pools::stack_findings(&json!({"settings": {"providers": {provider: {"version": constraint}}}, "pools": [pool]}))
}

#[test]
fn what_a_later_provider_has_needs_a_constraint_that_admits_it() {
    let all: Vec<_> = CATALOG.kinds.iter().flat_map(|kind| cases::of_later_providers(kind.name)).collect();
    assert!(all.len() > 10);
    for case in all {
        let installed = CATALOG.kind(&case.kind).unwrap().provider.constraint.trim_start_matches("~> ");
        let (first, pool) = (case.provider.as_ref().unwrap(), case.pool());
        let [new, open, old] =
            [format!("~> {first}"), format!(">= {installed}"), format!("= {installed}.0")].map(|it| under(&it, &pool));
        assert!(
            !new.iter().any(|finding| finding.is_error() || finding.rule == "provider-version"),
            "{}: {new:#?}",
            case.id
        );
        assert!(!open.iter().any(Finding::is_error) && open.len() > new.len(), "{}: {open:#?}", case.id);
        assert!(old.iter().any(Finding::is_error), "{}: {old:#?}", case.id);
    }
}

fn aks(constraint: &str, arguments: &str) -> String {
    format!(
        r#"terraform {{
          required_providers {{
            azurerm = {{ source = "hashicorp/azurerm", version = "{constraint}" }}
          }}
        }}
        resource "azurerm_kubernetes_cluster_node_pool" "it" {{
          for_each              = toset(["a", "b"])
          name                  = each.key
          kubernetes_cluster_id = azurerm_kubernetes_cluster.main.id
          vm_size               = "Standard_D4s_v5"
          upgrade_settings {{ max_surge = "10%" }}
          {arguments}
        }}"#
    )
}

fn rules(files: &[(&str, &str)]) -> Vec<String> {
    let mut all: Vec<_> = found(files).iter().map(|one| one.split(' ').take(2).collect::<Vec<_>>().join(" ")).collect();
    all.dedup();
    all
}

#[test]
fn a_major_version_that_is_not_described_gets_one_warning_and_no_error_by_name() {
    let old_names = "enable_auto_scaling = true\nmin_count = 1\nmax_count = 3";
    assert_eq!(found(&[("main.tf", &aks("~> 3.110", old_names))]).len(), 1);
    assert_eq!(rules(&[("main.tf", &aks("~> 3.110", old_names))]), ["warning provider-undescribed"]);
    assert!(rules(&[("main.tf", &aks("~> 4.0", old_names))])[0].starts_with("error"));

    let overridden = aks("~> 3.110", "").split("resource").next().unwrap().to_owned();
    assert_eq!(
        rules(&[("main.tf", &aks("~> 4.0", old_names)), ("override.tf", &overridden)]),
        ["warning provider-undescribed"]
    );
}

#[test]
fn what_a_major_version_removed_is_refused_there() {
    let removed = "node_count = 1\nkubelet_config { container_log_max_line = 5 }";
    assert_eq!(rules(&[("main.tf", &aks("~> 5.0", removed))]), ["error provider-version"]);
    for constraint in ["~> 4.74", ">= 4.74"] {
        assert!(rules(&[("main.tf", &aks(constraint, removed))]).iter().all(|rule| rule.starts_with("warning")));
    }
    let lock = "provider \"registry.terraform.io/hashicorp/azurerm\" {\n  version = \"5.2.0\"\n}\n";
    assert_eq!(
        rules(&[("main.tf", &aks(">= 4.74", removed)), (".terraform.lock.hcl", lock)]),
        ["error provider-version"]
    );
}
