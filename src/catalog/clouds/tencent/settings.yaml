region:
  type: string
  common: true
  edit: replace
  help: The region of every pool.
  checks:
    - { rule: provider-setting, pattern: "[a-z0-9-]+", expect: a region such as ap-guangzhou }
