//! Each `shape.json` says what the real provider says.

use std::fs::File;
use std::process::Command;

use super::{folder_for, kinds};
use crate::support::terraform::Tool;

#[test]
#[ignore = "needs OpenTofu, the providers and Python"]
fn shapes_agree_with_the_providers() {
    let folder = folder_for(Tool::Tofu, &kinds());
    folder.write("schema", folder.succeed(&["providers", "schema", "-json"]));
    let output = Command::new(concat!(env!("CARGO_MANIFEST_DIR"), "/scripts/refresh_shapes.py"))
        .arg("--check")
        .stdin(File::open(folder.path().join("schema")).unwrap())
        .output()
        .unwrap();
    let [printed, complaints] = [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes));
    assert!(output.status.success(), "{printed}{complaints}");
    for kind in kinds() {
        assert!(printed.contains(&format!("{kind}: current")), "{printed}");
    }
}
