# A stack's settings, described like a kind's arguments so that they are read the same way.
arguments:
  description: { type: string, literal: true, help: What the stack is for. }
  layout:
    type: string
    literal: true
    default: root
    help: What the rendered file holds besides the pools.
    checks: [{ rule: setting-value, values: [root, module, fragment] }]
  outputs: { type: bool, literal: true, help: "Render an output for each pool. On by default, except in a fragment." }
  protected:
    type: bool
    literal: true
    help: Refuse a destructive write unless it is allowed by name. On by default once a pool may be running.
  # Each provider's own settings are filled in from its folder.
  providers: { type: block, help: "Each provider's version, plain settings and aliases." }
  variables:
    type: map(block)
    literal: true
    help: Refines the variables that expressions use.
    checks:
      - { rule: setting-value, keys: true, pattern: "[A-Za-z_][A-Za-z0-9_-]*", expect: a Terraform name }
    arguments:
      type: { type: string, help: "A Terraform type, such as list(string)." }
      default: { type: any, help: The value when the run gives none. }
      description: { type: string, help: Shown when Terraform asks for the value. }
      sensitive: { type: bool, help: Keep the value out of plans and logs. }
  locals:
    type: map(any)
    literal: true
    help: Plain values that pools read as local.NAME. They hold what differs between environments.
    checks:
      - { rule: setting-value, keys: true, pattern: "[A-Za-z_][A-Za-z0-9_-]*", expect: a Terraform name }
  guardrails:
    type: block
    literal: true
    help: Bounds on what editors may ask for. They cannot be waived.
    arguments:
      max_pool_nodes: &most
        type: number
        label: Most nodes in a pool
        unit: nodes
        help: The most nodes of one pool, over all its zones and copies.
        checks: [{ rule: setting-value, min: 0 }]
      max_nodes: { <<: *most, label: Most nodes in the stack, help: The most nodes of all pools together. }
      max_vcpus: { <<: *most, label: Most vCPUs in the stack, unit: vCPUs, help: The most vCPUs of all pools together. }
      machine_types: &names
        type: list(string)
        help: The machine types that pools may use, as globs such as m7i.*. An empty list allows none.
        checks: [{ rule: setting-value, max_items: 200 }, { rule: setting-value, min_length: 1, max_length: 512 }]
      required_tags: { <<: *names, help: Keys of the cloud tags that every pool must give a value. }
      required_labels:
        <<: *names
        help: Keys of the Kubernetes labels that every pool must give a value.
        checks: [{ rule: setting-value, max_items: 200 }, { rule: key-syntax, format: label_key }]
      allow_spot: { type: bool, default: true, help: Whether pools may use spot machines. }
      allow_public_ip: { type: bool, default: true, label: Allow public IP, help: Whether pools may ask for public addresses. }
      allow_adopt: { type: bool, default: true, help: Whether pools may have import_id or moved_from. }
      references:
        <<: *names
        help: What pools may read or depend on, as globs such as var.*. An empty list allows nothing.
  name: &reply { type: any, presence: output, help: Added to replies. }
  revision: *reply
  applied_revision: *reply
  is_protected: *reply
  pool_count: *reply
  ceiling: *reply
  created_at: *reply
  updated_at: *reply
  updated_by: *reply
  findings: *reply
  findings_truncated: *reply
  pools: *reply
  impact: *reply
