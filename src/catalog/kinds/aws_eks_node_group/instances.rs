//! The list of instance types.

use crate::catalog::clouds::aws::machines;
use crate::catalog::prelude::*;

pub const RULES: &[&Rule] = &[&FORMAT, &COUNT, &SPOT_DIVERSITY];

const FORMAT: Rule = Rule {
    id: "eks-instance-type",
    level: Level::Error,
    reason: "An EC2 instance type is a family and a size in lower case, and EKS refuses anything else.",
    remedy: "Write each type as an entry of its own, like m7i.large.",
    source: "terraform-aws-modules/terraform-aws-eks issue 1279",
    example: Example::Spec(r#"{"instance_types": ["M7i.Large"]}"#),
    check: Check::Value(|context, report| {
        let repair =
            |name: &str| Some(name.trim().to_ascii_lowercase()).filter(|name| machines::lookup(name).vcpus.is_some());
        check_form(&context.value, report, "an EC2 instance type, such as m7i.large", machines::is_well_formed, repair)
    }),
};

const COUNT: Rule = Rule {
    id: "eks-instance-type-count",
    level: Level::Error,
    reason: "EKS refuses more than 40 instance types. Its API reference still says 20, so more than that is a warning.",
    remedy: "List 20 types or fewer, or split the group.",
    source: "eksctl-io/eksctl pull request 4139; Amazon EKS API Reference: CreateNodegroup",
    example: Example::Spec(
        r#"{"instance_types": ["m5.large", "m5.xlarge", "m5.2xlarge", "m5a.large", "m5a.xlarge", "m5a.2xlarge", "m5d.large",
            "m5d.xlarge", "m5d.2xlarge", "m6i.large", "m6i.xlarge", "m6i.2xlarge", "m6a.large", "m6a.xlarge", "m6a.2xlarge",
            "m7i.large", "m7i.xlarge", "m7i.2xlarge", "m7a.large", "m7a.xlarge", "m7a.2xlarge"]}"#,
    ),
    check: Check::Pool(count),
};

fn count(Context { spec, .. }: &Context, report: &mut Reporter) {
    let types = spec.get("instance_types");
    let count = types.items().len();
    if count > 40 {
        report.at(&types, format!("EKS takes at most 40 instance types, not {count}. Remove some."));
    } else if count > 20 {
        report.at(&types, format!("EKS documents a limit of 20 instance types, and may refuse {count}.")).only_warn();
    }
}

const SPOT_DIVERSITY: Rule = Rule {
    id: "eks-spot-diversity",
    level: Level::Warning,
    reason: "When EC2 runs out of spare instances of a type, a Spot group with no other type loses its nodes and gets no new ones.",
    remedy: "List several types with the same vCPUs and memory.",
    source: "Amazon EKS API Reference: CreateNodegroup",
    example: Example::Spec(r#"{"capacity_type": "SPOT"}"#),
    check: Check::Pool(spot_diversity),
};

fn spot_diversity(Context { spec, .. }: &Context, report: &mut Reporter) {
    let types = spec.get("instance_types");
    let has_one_type =
        !types.is_unknown() && types.items().windows(2).all(|pair| pair[0].written() == pair[1].written());
    if spec.get("capacity_type").is("SPOT") && has_one_type {
        report.at(
            &types,
            "A Spot group with one instance type can lose all its nodes at once. Add types of the same size.",
        );
    }
}
