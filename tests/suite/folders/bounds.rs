//! Work that would never end is cut short, and the result says so.

use super::{found, group, unchecked};

#[test]
fn an_expression_that_takes_too_much_work_is_named() {
    let thousand = "range(1000)";
    let doubling: String = (1..60).map(|n| format!("l{n} = \"${{local.l{0}}}${{local.l{0}}}\"\n", n - 1)).collect();
    for (locals, value) in [
        (String::new(), "length(range(1e12))".to_owned()),
        (String::new(), format!("length(setproduct({thousand}, {thousand}, {thousand}, {thousand}))")),
        (String::new(), format!("length([for a in {thousand}: [for b in {thousand}: [for c in {thousand}: a]]])")),
        (format!("l0 = \"x\"\n{doubling}"), "length(local.l59)".into()),
    ] {
        let main = format!("locals {{\n{locals}\n}}\n{}", group("web", &format!("disk_size = {value}")));
        let said = [found(&[("main.tf", &main)]), unchecked(&[("main.tf", &main)])].concat().join("\n");
        assert!(["evaluation-limit", "expression-fails"].iter().any(|cause| said.contains(cause)), "{value}: {said}");
    }
}

#[test]
fn too_many_copies_are_not_made() {
    let main = group("web", "count = 1e9");
    assert!(!unchecked(&[("main.tf", &main)]).is_empty());
}

#[test]
fn locals_that_read_each_other_are_unknown() {
    let main = "locals {\n a = local.b\n b = local.a\n}\n".to_owned() + &group("web", "disk_size = local.a");
    assert!(unchecked(&[("main.tf", &main)])[0].contains("disk_size is unknown"));
}
