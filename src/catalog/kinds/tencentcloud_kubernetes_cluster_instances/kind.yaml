title: Tencent TKE cluster nodes (lookup)
summary: Reads the nodes of a TKE cluster, for outputs and other pools to use. It creates nothing.
data_source: true

spec:
  edit: none
  arguments:
    cluster_id:
      label: Cluster ID
      aliases: [cluster, cluster_name]
      help: The TKE cluster to read.
      checks: [{ rule: tke-id, pattern: "cls-[a-z0-9]{8}", expect: an ID such as cls-q7m2x9ka }]
    instance_role:
      label: Role
      common: true
      aliases: [node_role, role]
      implied: WORKER
      help: List only the nodes that have this role.
      checks: [{ rule: tke-node-role, or_zero: true, values: [WORKER, MASTER, ETCD, MASTER_ETCD, ALL] }]
    instance_ids:
      label: Instance IDs
      common: true
      help: List only these machines. With none, all are listed.
      checks:
        - rule: tke-id
          pattern: "ins-[a-z0-9]{8}|np-[a-z0-9]{8}-[a-z0-9]{5}"
          expect: an ID such as ins-6w3jd8pn or, for a native node, np-5t8wq2hn-x7k2p
    filters:
      common: true
      aliases: [filter]
      help: A node is listed if it passes every filter.
      checks: [{ rule: tke-filter }]
      arguments:
        name:
          help: Whether to filter by the node's pool, or by how it joined that pool.
          checks: [{ rule: tke-filter, values: [nodepool-id, nodepool-instance-type] }]
        values:
          help: Pool IDs, or else MANUALLY_ADDED, AUTOSCALING_ADDED or ALL. A node must match one.
    result_output_file:
      literal: true
      help: A file in Terraform's working folder to save the list in, named NAME.json or NAME.txt.
      checks: [{ rule: tke-output-file, or_zero: true }]

    id: { help: An ID that the provider derives for this lookup. }
    instance_set: { help: "The nodes found, each with its ID, role, state, address, pool and settings." }
