# Comments on each pull request with what its plan does to node pools. Copy to .github/workflows/.
name: Review node pools

on:
  pull_request:
    paths: ["terraform/**"]

permissions:
  contents: read
  id-token: write
  pull-requests: write

defaults:
  run:
    shell: bash
    working-directory: terraform

jobs:
  review:
    runs-on: ubuntu-latest
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v5
      - name: Install Poolsmith
        run: |
          cd "$RUNNER_TEMP"
          curl --fail --silent --show-error --location --output poolsmith "$BINARY_URL"
          echo "$BINARY_SHA256  poolsmith" | sha256sum --check
          sudo install poolsmith /usr/local/bin/
        env:
          BINARY_URL: ${{ vars.POOLSMITH_BINARY_URL }}
          BINARY_SHA256: ${{ vars.POOLSMITH_BINARY_SHA256 }}
      - uses: opentofu/setup-opentofu@v1
        with:
          # The wrapper would put the plan's JSON, and its secrets, in the step's outputs.
          tofu_wrapper: false
      - uses: aws-actions/configure-aws-credentials@v5
        with:
          role-to-assume: ${{ vars.AWS_ROLE_ARN }}
          aws-region: eu-west-1
      - run: tofu init -input=false
      - run: poolsmith validate --format github .
      - run: tofu plan -input=false -out=tfplan
      - name: Review the plan
        run: tofu show -json tfplan | poolsmith review --format markdown --fail-on-destructive >review.md
      - name: Comment, also when the review fails
        if: ${{ !cancelled() }}
        run: if [ -s review.md ]; then gh pr comment "$NUMBER" --body-file review.md --edit-last --create-if-none; fi
        env:
          GH_TOKEN: ${{ github.token }}
          NUMBER: ${{ github.event.number }}
