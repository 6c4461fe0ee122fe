# The gate for pull requests that add or change a module. Make `verify` a required check.
# The runner's image provides docker, kind, helm and kustomize.
name: kyma-gitops submission

on:
  pull_request:
    branches: ['__BRANCH__']
    # An edit may tick the compliance box, or clear it.
    types: [opened, synchronize, reopened, edited]

permissions: {}

defaults:
  run:
    shell: bash
    working-directory: '__SOURCE__'

jobs:
  verify:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    permissions:
      contents: read
    concurrency:
      group: kyma-gitops-verify-${{ github.ref }}
      cancel-in-progress: true
    env:
      BASE: ${{ github.event.pull_request.base.sha }}
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/setup-node@820762786026740c76f36085b0efc47a31fe5020 # v7.0.0
        with:
          node-version: 22
      - name: Install kyma-gitops
        run: |
          sh "$GITHUB_WORKSPACE/.kyma-gitops/install.sh" "$RUNNER_TEMP/kyma-gitops"
          echo "$RUNNER_TEMP/kyma-gitops/bin" >> "$GITHUB_PATH"
      - name: Find changed modules
        id: modules
        run: |
          modules=$(kyma-gitops module verify --base "$BASE" --list-modules)
          echo "changed=${modules:+true}" >> "$GITHUB_OUTPUT"
      - name: Check the compliance box
        if: steps.modules.outputs.changed
        run: node "$GITHUB_WORKSPACE/.kyma-gitops/compliance.mjs"
      - uses: sigstore/cosign-installer@6f9f17788090df1f26f669e9d70d6ae9567deba6 # v4.1.2
        if: steps.modules.outputs.changed
      # The scanner never sees the checkout, where a pull request could tell it what to ignore.
      - name: Scan the images
        if: steps.modules.outputs.changed
        run: |
          mkdir "$RUNNER_TEMP/reports"
          kyma-gitops module verify --base "$BASE" --list-images > "$RUNNER_TEMP/images"
          count=0
          while read -r image; do
            count=$((count + 1))
            docker run --rm --volume grype:/db --env GRYPE_DB_CACHE_DIR=/db anchore/grype:v0.110.0 \
              "registry:$image" --output json > "$RUNNER_TEMP/reports/$count.json"
          done < "$RUNNER_TEMP/images"
      - name: Start a throwaway cluster
        if: steps.modules.outputs.changed
        run: kind create cluster --name verify --wait 5m
      - name: Verify
        if: steps.modules.outputs.changed
        run: |
          kyma-gitops module verify --base "$BASE" --context kind-verify \
            --reports "$RUNNER_TEMP/reports" --markdown "$GITHUB_STEP_SUMMARY"
