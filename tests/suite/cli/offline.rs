//! The commands that need no server.

use serde_json::json;

use super::{Shell, example};
use crate::support::server::eks;

fn with_wrong_image() -> String {
    example("pools.yaml").replace("[m7i.xlarge]", "[m7g.xlarge]")
}

#[test]
fn a_finding_has_its_place_in_every_format() {
    let (shell, text) = (Shell::new(), with_wrong_image());
    shell.write("a,b.yaml", &text);
    let line = text.lines().position(|line| line.contains("m7g.xlarge")).unwrap() + 1;
    shell
        .run("validate a,b.yaml", 1)
        .says("error[eks-ami-architecture]: ")
        .says(&format!("a,b.yaml:{line}:22"))
        .says(&format!("{line} |     instance_types: [m7g.xlarge]\n   |                      ^^^^^^^^^^\n"))
        .says("help: set /spec/ami_type to \"AL2023_ARM_64_STANDARD\"")
        .says("Checked 3 pools: 1 error, 0 warnings.")
        .omits("\u{1b}");
    let annotation = format!("::error file=a%2Cb.yaml,line={line},col=22,title=eks-ami-architecture::");
    shell.run("validate --format github a,b.yaml", 1).says(&annotation);

    let verdict = shell.run("validate --format json a,b.yaml", 1).json();
    let found = &verdict["findings"][0];
    assert_eq!(
        json!([verdict["valid"], found["pool"], found["pointer"], found["file"], found["line"]]),
        json!([false, "web", "/spec/instance_types/0", "a,b.yaml", line])
    );
    let run = &shell.run("validate --format sarif a,b.yaml", 1).json()["runs"][0];
    assert_eq!(run["tool"]["driver"]["rules"][0]["id"], run["results"][0]["ruleId"]);
    assert_eq!(
        run["results"][0]["locations"][0]["physicalLocation"],
        json!({"artifactLocation": {"uri": "a%2Cb.yaml"}, "region": {"startLine": line, "startColumn": 22}})
    );
}

#[test]
fn warnings_pass_and_what_cannot_be_read_is_told_apart() {
    let shell = Shell::new();
    let warned = eks("a", json!({"spec": {"tags": {"a": "${var.x}"}}}));
    shell.pipe(warned.to_string(), "validate", 0).says("warning[").says("<stdin>:1:");
    shell.run("validate absent.json", 2).says("cannot read absent.json");
    shell.run("validate -", 2).says("There is nothing in it");
    shell.write("broken.json", "{\n\"kind\": }").write("wrong.yaml", with_wrong_image());
    shell.run("validate --format github broken.json wrong.yaml", 2).says("file=broken.json,line=2,").says("eks-ami");
}

#[test]
fn files_are_one_stack_only_when_they_belong_together() {
    let shell = Shell::new();
    shell.write("pools/a.json", example("eks.json")).write("pools/b.json", example("eks.json"));
    shell.run("validate pools/a.json pools/b.json", 0);
    for arguments in ["validate --together pools/a.json pools/b.json", "validate pools", "render pools"] {
        shell.run(arguments, 1).says("pool-name").says("b.json:2:3");
    }
}

#[test]
fn validate_lints_terraform_by_name_folder_or_content() {
    let (shell, wrong) = (Shell::new(), example("existing.tf").replace("m7i", "m7g"));
    shell.write("module/main.tf", &wrong).write("module/other.tf", "resource \"aws_vpc\" \"main\" {}\n");
    for printed in
        [shell.run("validate module", 1), shell.run("validate module/main.tf", 1), shell.pipe(&wrong, "validate", 1)]
    {
        printed.says("eks-ami-architecture").says("21 |   instance_types").omits("import-left-behind");
    }
    shell.run("render module/main.tf", 2).says("poolsmith import");
}

#[test]
fn validate_passes_valid_terraform_that_a_stack_could_not_hold() {
    let (shell, module) = (Shell::new(), example("existing.tf"));
    let (before, pool) = module.split_at(module.find("resource ").unwrap());
    let namesake = r#"data "tencentcloud_kubernetes_cluster_instances" "workers" { cluster_id = "cls-godovr32" }"#;
    shell.write("m/main.tf", pool).write("m/variables.tf", before).write("m/outputs.tf", "\n");
    shell.run("validate m/main.tf m/outputs.tf m/variables.tf", 0).says("1 pool: 0 errors, 0 warnings");
    shell.run("validate m/outputs.tf", 0);
    shell.write("m/main.tofu", pool).run("validate m", 0).says("Checked 1 pool:");
    shell
        .write("m/override.tf", pool)
        .write("m/data.tf", namesake)
        .run("validate m", 0)
        .says("Checked 2 pools: 0 errors");
    shell.write("m/broken.tf", "resource {{").run("validate m", 1).says("error[import-not-carried]");
}

#[test]
fn settings_bring_their_guardrails() {
    let shell = Shell::new();
    shell.write("stack.yaml", "guardrails: {max_pool_nodes: 1, max_vcpus: 2}").write("main.tf", example("existing.tf"));
    for command in ["validate", "render"] {
        let printed = shell.pipe(example("eks.json"), &format!("{command} --settings stack.yaml"), 1);
        printed.says("guardrail-max-pool-nodes").says("guardrail-max-vcpus");
    }
    shell.run("validate --settings stack.yaml main.tf", 1).says("guardrail-max-pool-nodes").says("guardrail-max-vcpus");
}

#[test]
fn settings_with_providers_must_declare_each_alias() {
    let shell = Shell::new();
    shell.write("stack.yaml", "providers: {aws: {aliases: {west: {region: us-west-2}}}}");
    let pool = |provider: &str| eks("a", json!({"terraform": {"provider": provider}})).to_string();
    shell.pipe(pool("aws.west"), "render --settings stack.yaml", 0).says("us-west-2");
    shell.pipe(pool("aws.wset"), "render --settings stack.yaml", 1).says("wset");
    shell.pipe(pool("aws.wset"), "render", 0);
    // What the server gives for a stack with default settings, which would refuse this pool.
    shell.write("stack.yaml", "providers: {}");
    shell.pipe(pool("aws.west"), "validate --settings stack.yaml", 1).says("undeclared-alias");
    shell.write("stack.yaml", "guardrails: {max_nodes: 100}");
    shell.pipe(pool("aws.west"), "validate --settings stack.yaml", 0);
}

#[test]
fn render_counts_the_repeats_of_a_warning_and_validate_shows_each() {
    let warned =
        |number| eks(&format!("p{number}"), json!({"description": "域名", "spec": {"tags": {"a": "${var.a}"}}}));
    let file = json!((0..200).map(warned).collect::<Vec<_>>()).to_string();
    let rendered = Shell::new().pipe(&file, "render", 0);
    assert_eq!(rendered.says("The same in 195 more places").err.matches("in pool p").count(), 5);
    assert_eq!(Shell::new().pipe(&file, "validate", 0).out.matches("in pool p").count(), 200);

    let last = &Shell::new().pipe(&file, "validate --format json", 0).json()["findings"][199];
    assert_eq!(last["column"], file[..file.rfind(r#""a":"#).unwrap()].chars().count() + 1);
}

#[test]
fn render_takes_its_options() {
    let (shell, pool) = (Shell::new(), eks("a", json!({"name": null})).to_string());
    let root = shell.pipe(&pool, "render", 0).json();
    assert_eq!(root["resource"]["aws_eks_node_group"]["this"]["disk_size"], 50);
    assert!(root["output"]["this"].is_object() && root["terraform"].is_object());
    assert!(shell.pipe(&pool, "render --outputs false -", 0).json().get("output").is_none());
    let fragment = shell.pipe(&pool, "render --layout fragment --outputs true", 0).json();
    assert!(fragment["output"].is_object() && fragment.get("terraform").is_none());

    shell.write("stack.yaml", "providers: {aws: {config: {region: eu-north-1}}}");
    assert_eq!(shell.pipe(&pool, "render --settings stack.yaml -o main.tf", 0).out, "");
    assert!(shell.read("main.tf").contains("region = \"eu-north-1\""));
    shell.pipe(&pool, "render --format json -o main.tf", 2).says("reads main.tf as HCL");
    shell.pipe(&pool, "render -o pools.json", 0).says("will not load pools.json");
    let adopted = eks("a", json!({"terraform": {"import_id": "prod:a"}}));
    shell.pipe(adopted.to_string(), "render --layout module", 1).says("import-in-module");
}

#[test]
fn render_never_writes_a_file_that_lacks_a_pool() {
    let shell = Shell::new();
    shell.write("out.tf.json", "before").write("good.json", example("eks.json"));
    shell.pipe("[]", "render -o out.tf.json", 1).says("no pool");
    shell.pipe(with_wrong_image(), "render good.json - -o out.tf.json", 1);
    shell.pipe("{\"kind\": ", "render good.json - -o out.tf.json", 2);
    let page = json!({"items": [eks("a", json!({}))], "next_cursor": "abc"});
    shell.pipe(page.to_string(), "render -o out.tf.json", 2).says("one page");
    let pools = json!([eks("a", json!({}))]);
    shell.pipe(format!(r#"{{"pools": {pools}, "pools": {pools}}}"#), "render -o out.tf.json", 1).says("duplicate-key");
    shell.pipe(format!(r#"{{"pools": {pools}, "items": {pools}}}"#), "render -o out.tf.json", 1).says("items");
    assert_eq!(shell.read("out.tf.json"), "before");
}

#[test]
fn an_import_renders_with_its_settings() {
    let shell = Shell::new();
    let imported = shell.write("module/main.tf", example("existing.tf")).run("import module", 0);
    assert_eq!(imported.json()["pools"][0]["spec"]["node_group_name"], "prod-workers");
    shell.pipe(&imported.out, "validate", 0).says("Checked 1 pool:");
    shell.pipe(&imported.out, "render", 0).says("eu-west-1").says("The cluster's private subnets");

    let broken = shell.pipe(example("existing.tf").replace("m7i", "m7g"), "import", 1);
    assert_eq!(broken.json()["pools"][0]["name"], "workers");
    assert_eq!(shell.pipe("resource {{", "import", 2).out, "");
    shell.write("other/main.tf", "locals {}").run("import module other/main.tf", 2).says("one at a time");
}

#[test]
fn a_closed_pipe_changes_no_exit_code() {
    let shell = Shell::new();
    shell.write("good.json", example("eks.json")).write("wrong.yaml", with_wrong_image());
    for (arguments, code) in
        [("render good.json", 0), ("render wrong.yaml", 1), ("validate wrong.yaml", 1), ("completions bash", 0)]
    {
        let closed = || std::io::pipe().unwrap().1;
        let status = shell.command(arguments).stdout(closed()).stderr(closed()).status().unwrap();
        assert_eq!(status.code(), Some(code), "{arguments}");
    }
}

#[cfg(unix)]
#[test]
fn an_output_keeps_its_link_and_its_mode() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let shell = Shell::new();
    let [real, link] = ["real", "link"].map(|name| shell.folder.path().join(name));
    shell.write("real", "before");
    std::fs::set_permissions(&real, PermissionsExt::from_mode(0o640)).unwrap();
    symlink(&real, &link).unwrap();
    shell.pipe(example("eks.json"), "render -o link", 0);
    assert!(link.is_symlink() && shell.read("real").contains("aws_eks_node_group"));
    assert_eq!(real.metadata().unwrap().permissions().mode() & 0o777, 0o640);
}

#[test]
fn help_and_completions_work_and_show_no_token() {
    let shell = Shell::new().with("POOLSMITH_TOKEN", "hunter2");
    for command in ["validate", "render", "import", "push", "pull", "impact", "applied"] {
        shell.run(&format!("{command} --help"), 0).says(&format!("poolsmith {command}")).omits("hunter2");
    }
    shell.run("completions zsh", 0).says("--fail-on-destructive");
    shell.run("--version", 0).says(env!("CARGO_PKG_VERSION"));
    shell.run("render --layout flat", 2);
}

#[test]
fn a_conversion_marks_its_losses_in_the_source_and_renders() {
    let (shell, convert) = (Shell::new(), "convert --to google_container_node_pool");
    let converted = shell.pipe(example("eks.json"), convert, 0);
    converted.says("8 |     \"node_role_arn\"");
    let rendered = shell.pipe(&converted.out, "render", 0).json();
    assert!(rendered["resource"]["google_container_node_pool"]["general"].is_object());

    assert_eq!(shell.pipe(example("eks.json").replace("m7i", "m7g"), convert, 1).says("eks-ami-architecture").out, "");
    shell.pipe(example("pools.yaml"), convert, 2).says("one pool");
    shell.pipe(example("eks.json"), "convert --to gke", 2).says("google_container_node_pool");
}
