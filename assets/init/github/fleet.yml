# Comments the plan on pull requests, and renders the fleet into the branch that clusters follow.
# The runner's image provides git, go, helm and kustomize.
name: kyma-gitops

on:
  pull_request:
    branches: ['__BRANCH__']
  push:
    branches: ['__BRANCH__']
  # Maintenance windows open, and overrides expire, without a commit. Run at least once in your shortest window.
  schedule:
    - cron: '7 * * * *'
  workflow_dispatch:

permissions: {}

defaults:
  run:
    shell: bash
    working-directory: '__SOURCE__'

jobs:
  plan:
    if: github.event_name == 'pull_request'
    runs-on: ubuntu-24.04
    timeout-minutes: 20
    permissions:
      contents: read
      pull-requests: write
    concurrency:
      group: kyma-gitops-plan-${{ github.ref }}
      cancel-in-progress: true
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          # Whether a vanished entry is uninstalled depends on its history.
          fetch-depth: 0
      - uses: actions/setup-node@820762786026740c76f36085b0efc47a31fe5020 # v7.0.0
        with:
          node-version: 22
      - name: Install kyma-gitops
        run: |
          sh "$GITHUB_WORKSPACE/.kyma-gitops/install.sh" "$RUNNER_TEMP/kyma-gitops"
          sh "$GITHUB_WORKSPACE/.kyma-gitops/use-https.sh" "$GITHUB_SERVER_URL"
          echo "$RUNNER_TEMP/kyma-gitops/bin" >> "$GITHUB_PATH"
      - name: Plan
        env:
          # The token of a pull request from a fork cannot comment. Its plan is in the job's summary.
          COMMENT_TOKEN: ${{ github.event.pull_request.head.repo.full_name == github.repository && github.token || '' }}
        run: |
          status=0
          kyma-gitops plan --base '__OUTPUT_BRANCH__' -o markdown > "$RUNNER_TEMP/plan.md" || status=$?
          cat "$RUNNER_TEMP/plan.md" >> "$GITHUB_STEP_SUMMARY"
          node "$GITHUB_WORKSPACE/.kyma-gitops/comment.mjs" "$RUNNER_TEMP/plan.md"
          exit "$status"

  render:
    if: github.event_name != 'pull_request'
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    permissions:
      contents: write
      packages: write
    concurrency:
      group: kyma-gitops-render
      cancel-in-progress: false
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          # Always the newest reviewed commit, also when an old run is repeated.
          ref: '__BRANCH__'
          fetch-depth: 0
      - uses: actions/setup-node@820762786026740c76f36085b0efc47a31fe5020 # v7.0.0
        with:
          node-version: 22
      - name: Install crane
        run: |
          GOBIN="$RUNNER_TEMP/crane" go install github.com/google/go-containerregistry/cmd/crane@v0.21.6
          echo "$RUNNER_TEMP/crane" >> "$GITHUB_PATH"
      - name: Install kyma-gitops
        run: |
          sh "$GITHUB_WORKSPACE/.kyma-gitops/install.sh" "$RUNNER_TEMP/kyma-gitops"
          sh "$GITHUB_WORKSPACE/.kyma-gitops/use-https.sh" "$GITHUB_SERVER_URL"
          echo "$RUNNER_TEMP/kyma-gitops/bin" >> "$GITHUB_PATH"
      - name: Push the agent's image
        env:
          DOCKER_CONFIG: ${{ runner.temp }}/docker
          # For a registry other than GitHub's own, set this secret to a Docker config.json that may push there.
          DOCKER_AUTH_CONFIG: ${{ secrets.DOCKER_AUTH_CONFIG }}
          TOKEN: ${{ github.token }}
        run: |
          mkdir -p "$DOCKER_CONFIG"
          if [ -n "$DOCKER_AUTH_CONFIG" ]; then
            printf %s "$DOCKER_AUTH_CONFIG" > "$DOCKER_CONFIG/config.json"
          else
            printf %s "$TOKEN" | crane auth login ghcr.io --username "$GITHUB_ACTOR" --password-stdin
          fi
          kyma-gitops image push --if-missing
      # This fetches the previous output first. If one cluster has an error, it pushes the others and then fails.
      - name: Render and push
        run: kyma-gitops render --push
