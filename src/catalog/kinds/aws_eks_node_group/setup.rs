//! The group's name, its role and network, and who may log in to its nodes.

use super::image::{Image, System};
use crate::catalog::prelude::*;

pub const RULES: &[&Rule] = &[&NAME, &ROLE_ARN, &RESOURCE_ID, &SSH_KEY, &OPEN_ACCESS];

const NAME: Rule = Rule {
    id: "eks-name",
    level: Level::Error,
    reason: "EKS refuses a group's name with other characters. The provider checks only its length.",
    remedy: "Use letters, digits, underscores and hyphens, starting with a letter or digit.",
    source: "badmintoncryer/cdk-preflight: pf-eks-nodegroup-name-charset",
    example: Example::Spec(r#"{"node_group_name": "workers-1.35"}"#),
    check: Check::Limits,
};

const ROLE_ARN: Rule = Rule {
    id: "eks-role-arn",
    level: Level::Error,
    reason: "EKS needs the ARN of an IAM role, and refuses a role's name or an instance profile.",
    remedy: "Write it like arn:aws:iam::111122223333:role/eks-nodes.",
    source: "Amazon EKS API Reference: CreateNodegroup",
    example: Example::Spec(r#"{"node_role_arn": "eks-nodes"}"#),
    check: Check::Limits,
};

const RESOURCE_ID: Rule = Rule {
    id: "eks-resource-id",
    level: Level::Error,
    reason: "EKS takes subnets and security groups by their IDs, and the provider passes on any text.",
    remedy: "Give each as an entry of its own: subnet- or sg-, then 8 or 17 hex digits.",
    source: "Amazon EKS API Reference: CreateNodegroup; the provider's page for aws_eks_node_group",
    example: Example::Spec(r#"{"subnet_ids": ["10.40.32.0/19"]}"#),
    check: Check::Limits,
};

const SSH_KEY: Rule = Rule {
    id: "eks-ssh-key",
    level: Level::Error,
    reason: "Remote access needs the name of an EC2 key pair, which has up to 255 ASCII characters.",
    remedy: "Give the key pair's name in ec2_ssh_key, not the key itself, or remove remote_access.",
    source: "CloudFormation schema of AWS::EKS::Nodegroup; Amazon EC2 API Reference: CreateKeyPair",
    example: Example::Spec(r#"{"remote_access": {"source_security_group_ids": ["sg-07d1e3a5c9b24f608"]}}"#),
    check: Check::Value(ssh_key),
};

fn ssh_key(Context { value: access, .. }: &Context, report: &mut Reporter) {
    let key = access.get("ec2_ssh_key");
    if key.is_zero() && access.children().any(|setting| setting.is_set()) {
        report.at(&key, "remote_access needs the name of a key pair in ec2_ssh_key. Give one, or remove the block.");
    } else if key.text().is_some_and(|name| !name.is_ascii() || name.len() > 255) {
        report
            .at(&key, "ec2_ssh_key is the name of a key pair, of up to 255 ASCII characters, and not the key itself.");
    }
}

const OPEN_ACCESS: Rule = Rule {
    id: "eks-open-remote-access",
    level: Level::Warning,
    reason: "With a key and no source security groups, EKS opens SSH (RDP on Windows) to 0.0.0.0/0.",
    remedy: "List the security groups that may connect in source_security_group_ids.",
    source: "Amazon EKS API Reference: RemoteAccessConfig",
    example: Example::Spec(r#"{"remote_access": {"ec2_ssh_key": "ops"}}"#),
    check: Check::Pool(open_access),
};

fn open_access(Context { spec, .. }: &Context, report: &mut Reporter) {
    let sources = spec.get("remote_access.source_security_group_ids");
    if !spec.get("remote_access.ec2_ssh_key").is_zero() && sources.is_zero() {
        let port = if Image::of(spec).is_some_and(|image| image.system == System::Windows) { 3389 } else { 22 };
        report.at(
            &sources,
            format!("With no source_security_group_ids, port {port} is open to 0.0.0.0/0. List who may connect."),
        );
    }
}
