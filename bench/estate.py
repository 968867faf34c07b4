"""Terraform to measure on: a folder in the style of the public EKS modules, and a large plan."""

import json
from pathlib import Path

FIXTURE = Path(__file__).parent.parent / "tests/fixtures/review/plan.json"
# The public EKS module has about this many of each in its root and in its node group.
VARIABLES, OTHER_RESOURCES = 120, 40

ROOT = """
terraform {
  required_providers {
    aws = { source = "hashicorp/aws", version = "~> 6.46" }
  }
}
variable "groups" {}
module "eks" {
  source = "./eks"
  groups = var.groups
  tags   = { team = "platform" }
}
"""

CLUSTER = """
variable "tags" { type = map(string) }
variable "groups" {
  type = map(object({
    instance_types = optional(list(string), ["m7i.large"])
    max_size       = optional(number, 3)
    taints         = optional(map(object({ value = optional(string), effect = string })), {})
  }))
}
module "group" {
  source   = "./group"
  for_each = { for name, group in var.groups : name => group if group.max_size > 0 }
  name     = lower(each.key)
  group    = each.value
  tags     = merge(var.tags, { Name = each.key })
"""

GROUP = """
variable "name" { type = string }
variable "group" {}
variable "tags" { type = map(string) }
resource "aws_eks_node_group" "this" {
  count           = var.option_0 == null ? 1 : 0
  cluster_name    = coalesce(var.option_1, "prod")
  node_group_name = format("%s-nodes", var.name)
  node_role_arn   = "arn:aws:iam::111122223333:role/${var.name}"
  subnet_ids      = [for zone in range(3) : "subnet-0a1b2c3d4e5f6000${zone}"]
  instance_types  = distinct(var.group.instance_types)
  ami_type        = try(var.group.ami_type, "AL2023_x86_64_STANDARD")
  tags            = var.tags
  scaling_config {
    min_size     = 1
    desired_size = min(2, var.group.max_size)
    max_size     = var.group.max_size
  }
  dynamic "taint" {
    for_each = var.group.taints
    content {
      key    = taint.key
      value  = taint.value.value
      effect = taint.value.effect
    }
  }
}
"""


def write_folder(folder: Path, copies: int) -> Path:
    """A root module that calls a module, which calls another for each of the groups in a tfvars file."""
    options = [f"option_{number}" for number in range(VARIABLES)]
    filler = "".join(f'variable "{name}" {{\n  type    = string\n  default = null\n}}\n' for name in options)
    for number in range(OTHER_RESOURCES):
        filler += f'resource "aws_sqs_queue" "q{number}" {{\n  name = var.{options[number]}\n  tags = var.tags\n}}\n'
    passed_on = "".join(f"  {name} = var.{name}\n" for name in options)
    group = {"max_size": 5, "taints": {"dedicated": {"value": "web", "effect": "NO_SCHEDULE"}}}
    (folder / "eks/group").mkdir(parents=True)
    (folder / "main.tf").write_text(ROOT)
    (folder / "terraform.tfvars.json").write_text(json.dumps({"groups": {f"g{n}": group for n in range(copies)}}))
    (folder / "eks/main.tf").write_text(f"{CLUSTER}{passed_on}}}\n{filler}")
    (folder / "eks/group/main.tf").write_text(GROUP + filler)
    return folder


def write_plan(file: Path, size: int) -> int:
    """A plan of `size` bytes, in which every fourth resource is a pool that is replaced. Gives the number of pools."""
    plan = json.loads(FIXTURE.read_text())
    pool = json.dumps(next(change for change in plan["resource_changes"] if '"web"' in change["address"]))
    four = ",".join([pool, *(pool.replace("aws_eks_node_group", f"aws_other_{number}") for number in range(3))])
    count = size // len(four)
    changes = ",".join(four.replace("web", f"web{number}") for number in range(count))
    file.write_text(json.dumps(plan | {"resource_changes": "@"}).replace('"@"', f"[{changes}]"))
    return count
