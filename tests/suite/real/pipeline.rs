//! The pipeline of `docs/ci.md`, with real OpenTofu against moto, through failures and hand-overs.

use serde_json::{Value, json};

use crate::import::moto::Moto;
use crate::support::server::{Server, eks};
use crate::support::terraform::{Folder, Tool, printed};

const WEB: &str = "/v1/stacks/prod/pools/web";
const FAILS_AFTER_WEB: &str = r#"resource "terraform_data" "fails" {
  depends_on = [aws_eks_node_group.web]
  provisioner "local-exec" { command = "false" }
}"#;

struct Pipeline {
    folder: Folder,
    stack: &'static str,
}

impl Pipeline {
    fn new(stack: &'static str, server: &Server, moto: &Moto) -> Self {
        let mut folder = moto.folder(Tool::Tofu);
        folder.set_env("POOLSMITH_URL", &server.url).set_env("POOLSMITH_TOKEN", &server.token);
        folder.write("start.tf", "provider \"aws\" {}").init().remove("start.tf");
        Self { folder, stack }
    }

    /// Gives what it printed.
    #[track_caller]
    fn shell(&self, script: &str, succeeds: bool) -> String {
        let output = self.folder.script(script);
        assert_eq!(output.status.success(), succeeds, "{}", printed(&output));
        printed(&output)
    }

    /// `script` is the position of one in the docs.
    #[track_caller]
    fn run(&self, script: usize, succeeds: bool, says: &str) {
        let scripts = include_str!("../../../docs/ci.md").split("```sh\n").skip(1);
        let script = scripts.filter_map(|rest| rest.split("```").next()).nth(script).unwrap();
        let printed = self.shell(&script.replace("prod", self.stack), succeeds);
        assert!(printed.contains(says), "no {says:?} in:\n{printed}");
    }
}

fn web(patch: Value) -> Value {
    let scaling = json!({"min_size": 1, "desired_size": 3, "max_size": 20});
    let mut pool = eks(
        "web",
        json!({"autoscaler_owns_size": false, "spec": {"cluster_name": Moto::CLUSTER, "disk_size": 40, "scaling_config": scaling}}),
    );
    json_patch::merge(&mut pool, &patch);
    pool
}

#[test]
#[ignore = "needs OpenTofu and moto"]
fn a_failed_apply_and_an_autoscaler_cost_no_nodes() {
    let (server, moto) = (Server::start(), Moto::start());
    let ci = Pipeline::new("prod", &server, &moto);
    server.put(WEB, &web(json!({}))).expect(201);
    ci.run(1, true, "1 added");

    server.patch(&format!("{WEB}?allow_destroy=web"), &json!({"spec": {"disk_size": 80}})).expect(200);
    ci.folder.write("fails.tf", FAILS_AFTER_WEB);
    ci.run(0, false, "Creation complete");
    ci.folder.remove("fails.tf");
    assert!(ci.shell("poolsmith rollback prod --revision 1", false).contains("80 -> 40"));
    ci.run(0, true, "0 added, 0 changed");

    // Neither pipeline applies an old revision that would replace the pool.
    assert!(ci.shell("poolsmith impact prod --to 1", false).contains("NOT ALLOWED"));
    server.get("/v1/stacks/prod/impact?to=1&strict=true").expect(409);

    let grown = json!({"resource": {"aws_eks_node_group": {"web": {"scaling_config": {"min_size": 1, "desired_size": 15, "max_size": 20}}}}});
    ci.folder.write("override.tf.json", grown).apply().remove("override.tf.json");
    assert_eq!(
        server.patch(WEB, &json!({"spec": {"labels": {"tier": "web"}}})).expect(200)["impact"]["may_shrink"],
        true
    );
    ci.run(0, false, "The plan shrinks this pool");
    server.patch(WEB, &json!({"autoscaler_owns_size": true})).expect(200);
    ci.run(0, true, "0 added, 1 changed, 0 destroyed");

    // No write shows this.
    ci.folder.write("override.tf.json", json!({"resource": {"aws_eks_node_group": {"web": {"disk_size": 99}}}}));
    ci.run(0, false, "nobody has allowed that");
}

#[test]
#[ignore = "needs OpenTofu and moto"]
fn a_pool_is_imported_handed_over_and_deleted() {
    let (server, moto) = (Server::start(), Moto::start());
    let (old, new) = (Pipeline::new("old", &server, &moto), Pipeline::new("prod", &server, &moto));
    old.folder.write("main.tf", server.post("/v1/render?format=hcl&outputs=false", &web(json!({}))).text).apply();
    old.shell("poolsmith import . -o pools.json && poolsmith push old pools.json", true);
    server.patch("/v1/stacks/old/pools/web", &json!({"spec": {"instance_types": ["c7i.large"]}})).expect(409);
    old.folder.remove("main.tf");
    old.run(0, true, "No changes.");

    let adopting = |disk: u64| web(json!({"spec": {"disk_size": disk}, "terraform": {"import_id": "demo:web"}}));
    server.put(WEB, &adopting(80)).expect(409);
    server.delete("/v1/stacks/old/pools/web?keep=true").expect(200);
    assert!(old.shell("poolsmith push old pools.json", false).contains("--cancel-release"));
    old.run(0, true, "1 forgotten");
    server.put(WEB, &adopting(40)).expect(201);
    new.run(0, true, "0 destroyed");

    // The replacement fails between the destroy and the create.
    server.patch(&format!("{WEB}?allow_destroy=web"), &json!({"spec": {"disk_size": 80}})).expect(200);
    new.folder.succeed(&["destroy", "-auto-approve"]);
    new.run(0, true, "1 added");

    server.delete(&format!("{WEB}?allow_destroy=web")).expect(200);
    new.run(0, false, "--allow-empty");
    new.shell("r=$(poolsmith pull prod --allow-empty -o pools.tf.json) && tofu apply -auto-approve && poolsmith applied prod $r", true);
    new.run(0, true, "No changes.");
}
