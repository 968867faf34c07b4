//! The CI examples, with the programs that they are written for.

use std::process::Command;

use serde_json::json;

use super::Shell;
use crate::support::server::Server;

#[test]
#[ignore = "needs actionlint"]
fn actionlint_accepts_the_workflows() {
    let workflows = ["github-actions", "review-github-actions"]
        .map(|name| format!("{}/examples/ci/{name}.yml", env!("CARGO_MANIFEST_DIR")));
    let output = Command::new("actionlint").args(workflows).output().expect("actionlint is not on PATH");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&[output.stdout, output.stderr].concat()));
}

#[test]
#[ignore = "needs sh and curl"]
fn the_documented_scripts_report_the_revision_that_they_applied() {
    let scripts = include_str!("../../../docs/ci.md").split("```sh\n").skip(1);
    let scripts: Vec<_> = scripts.filter_map(|rest| rest.split("```").next()).collect();
    assert_eq!(scripts.len(), 2);
    for script in scripts {
        let server = Server::start();
        server.put_eks("prod", "a", json!({})).expect(201);
        let shell = Shell::of(&server).with("PATH", &std::env::var("PATH").unwrap());
        // Someone saves another revision while Terraform runs.
        shell.write("later.json", super::example("eks.json"));
        shell.write("plan.json", json!({"format_version": "1.2", "planned_values": {}, "resource_changes": []}));
        let stubs = r#"poolsmith() { "$0" "$@"; }; tofu() { poolsmith push prod later.json >&2; cat plan.json; }"#;
        let arguments = ["-c", &format!("{stubs}\n{script}"), env!("CARGO_BIN_EXE_poolsmith")];
        let output = shell.program("sh").args(arguments).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));

        let stack = server.get("/v1/stacks/prod").expect(200);
        assert_eq!([&stack["applied_revision"], &stack["revision"]], [1, 2]);
        assert_eq!(shell.read("pools.tf.json"), server.get("/v1/stacks/prod/render?revision=1").text);
    }
}
