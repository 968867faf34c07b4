# Copy to .gitlab-ci.yml. docs/ci.md lists the variables that it needs.
stages: [review, store, plan, apply]

default:
  # An image of your own with poolsmith and tofu in it.
  image: $TOOLS_IMAGE

variables:
  POOLSMITH_STACK: prod

.on-main:
  rules:
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH

review:
  stage: review
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  variables:
    POOLSMITH_TOKEN: $POOLSMITH_EDITOR_TOKEN
  script:
    - poolsmith validate pools/
    - poolsmith push --dry-run --format markdown pools/ >impact.md
  artifacts:
    when: always
    expose_as: Impact on node pools
    paths: [impact.md]

store:
  stage: store
  rules:
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH && $CI_PIPELINE_SOURCE == "push"
      changes: ["pools/*"]
  variables:
    POOLSMITH_TOKEN: $POOLSMITH_EDITOR_TOKEN
  script:
    - poolsmith push --message "Commit $CI_COMMIT_SHA" pools/

plan:
  extends: .on-main
  stage: plan
  variables:
    POOLSMITH_TOKEN: $POOLSMITH_DEPLOYER_TOKEN
  script:
    - cd terraform
    - poolsmith pull --output pools.tf.json >revision
    - poolsmith impact --format text --to "$(cat revision)"
    - tofu init -input=false
    - tofu plan -input=false -out=plan
    - tofu show -json plan | poolsmith review --revision "$(cat revision)"
  artifacts:
    # A plan can hold secrets.
    access: none
    expire_in: 1 day
    paths: [terraform/plan, terraform/revision, terraform/pools.tf.json, terraform/.terraform.lock.hcl]

apply:
  extends: .on-main
  stage: apply
  when: manual
  # A manual job may otherwise fail and leave the pipeline green.
  allow_failure: false
  environment: production
  # One at a time, as the last report of a revision wins.
  resource_group: node-pools-prod
  variables:
    POOLSMITH_TOKEN: $POOLSMITH_DEPLOYER_TOKEN
  script:
    - cd terraform
    - tofu init -input=false
    - tofu apply -input=false plan
    - poolsmith applied "$(cat revision)"
