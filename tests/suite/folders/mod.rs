//! Terraform as people write it: with variables, modules and loops.

mod bounds;
mod indirection;
mod modules;
mod values;

use crate::support::folders::lint;

pub const ARM: &str = r#"instance_types = ["m7g.large"]"#;

/// A good x86 group of up to four nodes. `arguments` start on its second line.
pub fn group(name: &str, arguments: &str) -> String {
    format!(
        r#"resource "aws_eks_node_group" "{name}" {{
          {arguments}
          cluster_name  = "harbor"
          node_role_arn = "arn:aws:iam::111122223333:role/nodes"
          subnet_ids    = ["subnet-0a1b2c3d4e5f60001"]
          ami_type      = "AL2023_x86_64_STANDARD"
          scaling_config {{
            min_size     = 1
            desired_size = 2
            max_size     = 4
          }}
        }}
"#
    )
}

/// Each finding as `SEVERITY RULE FILE:LINE ADDRESS`.
pub fn found(files: &[(&str, &str)]) -> Vec<String> {
    let show = |placed: poolsmith::terraform::ImportFinding| {
        let (finding, line) = (placed.finding, placed.line.unwrap_or_default());
        let severity = if finding.is_error() { "error" } else { "warning" };
        format!("{severity} {} {}:{line} {}", finding.rule, placed.file, finding.address.unwrap_or_default())
    };
    lint(files).findings.into_iter().map(show).collect()
}

fn found_in(main: &str) -> Vec<String> {
    found(&[("main.tf", main)])
}

/// Each as `ADDRESS: REASON`.
fn unchecked(files: &[(&str, &str)]) -> Vec<String> {
    lint(files).unchecked.into_iter().map(|one| format!("{}: {}", one.address, one.reason)).collect()
}
