use super::{found, group, unchecked};

fn pool() -> String {
    "variable \"type\" {\n  default = \"m7i.large\"\n}\noutput \"arm\" {\n  value = replace(var.type, \"7i\", \"7g\")\n}\n".to_owned()
        + &group("this", "instance_types = [var.type]")
}

fn call(name: &str, source: &str, arguments: &str) -> String {
    format!("module \"{name}\" {{\n  {arguments}\n  source = \"{source}\"\n}}\n")
}

#[test]
fn a_finding_is_at_the_outermost_call_that_gives_the_value() {
    let middle =
        "variable \"types\" {}\n".to_owned() + &call("pool", "../pool", "for_each = var.types\ntype = each.value");
    let main = call("eks", "./modules/eks", "types = {\n a = \"m7i.large\"\n b = \"m7g.large\"\n}");
    assert_eq!(
        found(&[("main.tf", &main), ("modules/eks/main.tf", &middle), ("modules/pool/main.tf", &pool())]),
        [r#"error eks-ami-architecture main.tf:4 module.eks.module.pool["b"].aws_eks_node_group.this"#]
    );
}

#[test]
fn a_module_s_default_and_output_are_certain() {
    let faulty = pool().replace("m7i.large", "m7g.large");
    let findings = found(&[("main.tf", &call("a", "./pool", "")), ("pool/main.tf", &faulty)]);
    assert!(findings.len() == 1 && findings[0].starts_with("error eks-ami-architecture"), "{findings:?}");
    assert_eq!(
        found(&[("main.tf", &(call("a", "./pool", "count = 0") + &group("web", ""))), ("pool/main.tf", &faulty)]),
        [""; 0]
    );

    let chained = call("a", "./pool", "") + &call("b", "./pool", "type = module.a.arm");
    let findings = found(&[("main.tf", &chained), ("pool/main.tf", &pool())]);
    assert!(findings.len() == 1 && findings[0].ends_with("module.b.aws_eks_node_group.this"), "{findings:?}");
}

#[test]
fn a_module_that_init_installed_is_followed() {
    let main = call("eks", "acme/pool/aws", "type = \"m7g.large\"");
    let manifest = r#"{"Modules": [{"Key": "", "Source": "", "Dir": "."},
        {"Key": "eks", "Source": "registry.terraform.io/acme/pool/aws", "Version": "1.0.0", "Dir": ".terraform/modules/eks"}]}"#;
    let files = [
        ("main.tf", &*main),
        (".terraform/modules/modules.json", manifest),
        (".terraform/modules/eks/main.tf", &pool()),
    ];
    assert_eq!(found(&files), ["error eks-ami-architecture main.tf:2 module.eks.aws_eks_node_group.this"]);

    assert_eq!(found(&files[..1]), [""; 0]);
    assert!(matches!(&unchecked(&files[..1])[..], [only] if only.starts_with("module.eks: ") && only.contains("init")));
    assert_eq!(unchecked(&[("main.tf", &call("gone", "./gone", ""))]).len(), 1);
}

#[test]
fn a_waiver_before_a_call_covers_its_pools() {
    let main = "# poolsmith:waive eks-ami-architecture\n".to_owned() + &call("a", "./pool", "type = \"m7g.large\"");
    assert_eq!(
        found(&[("main.tf", &main), ("pool/main.tf", &pool())]),
        ["warning eks-ami-architecture main.tf:3 module.a.aws_eks_node_group.this"]
    );
}

#[test]
fn modules_that_call_each_other_are_an_error() {
    let files = [
        ("main.tf", &*call("a", "./a", "")),
        ("a/main.tf", &call("b", "../b", "")),
        ("b/main.tf", &call("a", "../a", "")),
    ];
    assert!(matches!(&found(&files)[..], [only] if only.starts_with("error module-loop b/main.tf")));
}
