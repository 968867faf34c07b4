# Checks every root module before each commit. Add to .pre-commit-config.yaml.
repos:
  - repo: local
    hooks:
      - id: poolsmith
        name: Check node pools
        language: system
        entry: poolsmith validate --recursive .
        files: \.(tf|tofu|tfvars)(\.json)?$
        pass_filenames: false
