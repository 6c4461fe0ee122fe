# Comments the plan on merge requests, and renders the fleet into the branch that clusters follow.
kyma-gitops plan:
  extends: .kyma-gitops
  interruptible: true
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event" && $CI_MERGE_REQUEST_TARGET_BRANCH_NAME == "__BRANCH__"
  script:
    # A job's own token cannot comment. Set the variable COMMENT_TOKEN to a project token: Reporter, scope api.
    - |
      status=0
      kyma-gitops plan --base '__OUTPUT_BRANCH__' -o markdown > "$WORK/plan.md" || status=$?
      cat "$WORK/plan.md"
      node "$CI_PROJECT_DIR/.kyma-gitops/comment.mjs" "$WORK/plan.md"
      [ "$status" = 0 ]

# Needs "Allow Git push requests to the repository" under the job token's permissions.
# Add an hourly pipeline schedule too: maintenance windows open, and overrides expire, without a commit.
kyma-gitops render:
  extends: .kyma-gitops
  resource_group: kyma-gitops-render
  interruptible: false
  rules:
    - if: $CI_COMMIT_BRANCH == "__BRANCH__"
  variables:
    PACKAGES: crane
  script:
    # For a registry other than the project's own, set DOCKER_AUTH_CONFIG to a Docker config.json that may push there.
    - |
      export DOCKER_CONFIG="$WORK/docker"
      mkdir "$DOCKER_CONFIG"
      if [ -n "${DOCKER_AUTH_CONFIG:-}" ]; then
        printf %s "$DOCKER_AUTH_CONFIG" > "$DOCKER_CONFIG/config.json"
      elif [ -n "${CI_REGISTRY:-}" ]; then
        printf %s "$CI_REGISTRY_PASSWORD" | crane auth login "$CI_REGISTRY" --username "$CI_REGISTRY_USER" --password-stdin
      fi
    - kyma-gitops image push --if-missing
    # This fetches the previous output first. If one cluster has an error, it pushes the others and then fails.
    - kyma-gitops render --push
