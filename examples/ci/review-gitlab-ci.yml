# Links each merge request to what its plan does to node pools. Add to .gitlab-ci.yml.
review-node-pools:
  # An image of your own with poolsmith and tofu in it.
  image: $TOOLS_IMAGE
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
      changes: ["terraform/**/*"]
  script:
    - tofu -chdir=terraform init -input=false
    - poolsmith validate terraform
    - tofu -chdir=terraform plan -input=false -out=tfplan
    - tofu -chdir=terraform show -json tfplan | poolsmith review --format markdown --fail-on-destructive >review.md
  artifacts:
    when: always
    expose_as: Node pools
    paths: [review.md]
