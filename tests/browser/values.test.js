import assert from "node:assert/strict";
import { join } from "node:path";
import { suite } from "./support/browser.js";
import { ROOT } from "./support/server.js";

const { server, scenario } = suite();

scenario("a local is set in the settings, and a pool's form shows what reads it comes to", async (tab) => {
  const path = await server.seed("prod", {});
  await tab.visit("stacks/prod/settings");
  await tab.button("Add locals").click();
  await tab.label("Key 1 of locals").fill("types");
  await tab.input("/locals/types").fill('["m7i.large"]');
  await tab.save();
  assert.deepEqual((await server.get("stacks/prod")).locals, { types: ["m7i.large"] });

  await tab.visit(path);
  await tab.button("Use an expression for instance_types").click();
  await tab.input("/spec/instance_types").fill('concat(local.types, ["m6i.large"])');
  await tab.sees('Comes to ["m7i.large", "m6i.large"]', tab.field("/spec/instance_types"));

  await tab.input("/spec/instance_types").fill('[replace(local.types[0], "7i", "7g")]');
  await tab.sees(/m7g\.large/, tab.field("/spec/instance_types"));
  await tab.verdict("1 error");
});

scenario("a value that rests on a default says so", async (tab) => {
  await server.call("PUT", "stacks/dev", { variables: { most: { type: "number", default: 7 } } });
  const path = await server.seed("dev", {
    spec: { scaling_config: { min_size: 1, desired_size: 1, max_size: { $expr: "var.most" } } },
  });
  await tab.visit(path);
  await tab.sees(/Comes to 7\s*, if CI leaves/, tab.field("/spec/scaling_config/max_size"));
  await tab.visit("stacks/dev");
  await tab.sees("by defaults");
});

scenario("a plan is reviewed, the worst first, and shows no secret", async (tab, page) => {
  await tab.link("Review").click();
  await page.locator("input[type=file]").setInputFiles(join(ROOT, "tests/fixtures/review/plan.json"));
  await tab.sees("Deletes 1 running pool");
  const first = tab.region("Pools").getByRole("listitem").first();
  await tab.sees('module.pool["web"].aws_eks_node_group.this', first);
  await tab.sees("Replaces the pool, new one first", first);
  await tab.sees("eks-scaling-bounds", tab.region("Pools"));
  await tab.sees("This apply undoes it", tab.region("Changed outside Terraform"));
  assert.doesNotMatch(await page.content(), /hunter2/);

  await page.locator("input[type=file]").setInputFiles(join(ROOT, "tests/fixtures/import/eks.tfstate"));
  await tab.sees("It is a state, not a plan");
  assert.equal(await tab.region("Pools").count(), 0);
});
