//! After an import, the real plan shows no change.

use std::fs;

use poolsmith::engine::render::Format;
use serde_json::{Value, json};

use super::moto::Moto;
use super::{MODULE, errors, read, rendered};
use crate::support::terraform::{Folder, Plan, Tool};

/// Puts the file rendered from `source` in place of `main.tf`, and plans.
fn swap_in(folder: &Folder, source: &str, format: Format) -> Plan {
    let imported = read(source);
    assert_eq!(errors(&imported), [""; 0]);
    let (name, file) = (format.file_name("imported"), rendered(&imported, format));
    let plan = folder.write(&name, &file).init().plan(&[]).unwrap_or_else(|errors| panic!("{errors:#?}\n{file}"));
    assert_eq!(
        plan.actions().into_values().collect::<Vec<_>>(),
        ["no-op"; 3],
        "{file}\n{:#}",
        plan.0["resource_changes"]
    );
    folder.remove(&name);
    plan
}

#[test]
#[ignore = "needs OpenTofu and moto"]
fn applied_pools_plan_no_change_once_imported() {
    let moto = Moto::start();
    let folder = moto.folder(Tool::Tofu);
    folder.write("main.tf", MODULE).init().apply();
    let state = fs::read_to_string(folder.path().join("terraform.tfstate")).unwrap();
    let shown = folder.succeed(&["show", "-json"]);
    folder.remove("main.tf");

    let plan = swap_in(&folder, MODULE, Format::Json);
    swap_in(&folder, MODULE, Format::Hcl);
    // In the same state the pools move, and in a new one they are imported.
    swap_in(&folder, &state, Format::Json);
    swap_in(&moto.folder(Tool::Tofu), &state, Format::Hcl);

    let specs = |source: &str| {
        let specs = read(source).pools.into_iter().map(|pool| (pool.name, pool.spec));
        specs.collect::<std::collections::BTreeMap<_, _>>()
    };
    assert_eq!(specs(&shown), specs(&state));
    assert_eq!(specs(&plan.0.to_string()), specs(&state));
}

#[test]
#[ignore = "needs OpenTofu"]
fn what_is_resolved_has_the_value_that_opentofu_gives_it() {
    let sources = [
        "<<-E\n    a\n\n \n        \n      b ${local.text}\n  E",
        "<<-E\r\n  a\r\n\r\n   b\r\n  E",
        "<<-E\n\t\ta $${x}\n\t${local.text}  b\nE",
        "<<-E\n  a\n${local.text}\n  E",
        "<<E\r\n  a\\n\r\nE",
        r#""${local.n * 3 - 1}${local.n == "-2"}\u00e9$$${x}%%{""#,
        r#"merge(local.map, { k = null }, { z = 1.50 })"#,
        r#"concat(local.map.list, local.n != 0 ? ["r"] : [])"#,
        r#"[lookup(local.map, "none", 1e3), try(local.map.none, local.map.list.0)]"#,
    ];
    let entries: String = sources.iter().enumerate().map(|(n, source)| format!("k{n} = {source}\n")).collect();
    let locals =
        format!("locals {{\ntext = \"t\"\nn = -2\nmap = {{ k = 1, list = [\"p\"] }}\nall = {{\n{entries}}}\n}}\n");
    let folder = Folder::new(Tool::Tofu);
    let plan = folder.write("main.tf", format!("{locals}output \"all\" {{ value = local.all }}")).plan(&[]).unwrap();
    let resolved: Option<Value> =
        read(super::node_group("web", "for_each = local.all") + &locals).pools.remove(0).terraform.for_each;
    assert_eq!(json!(resolved), plan.0["output_changes"]["all"]["after"]);
}
