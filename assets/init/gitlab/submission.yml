# The gate for merge requests that add or change a module. It needs a runner that allows Docker in Docker.
kyma-gitops verify:
  extends: .kyma-gitops
  interruptible: true
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event" && $CI_MERGE_REQUEST_TARGET_BRANCH_NAME == "__BRANCH__"
  services:
    - docker:dind
  variables:
    PACKAGES: cosign docker-cli grype kind
    DOCKER_HOST: tcp://docker:2376
    DOCKER_TLS_CERTDIR: /certs
    DOCKER_TLS_VERIFY: '1'
    DOCKER_CERT_PATH: /certs/client
  script:
    - modules=$(kyma-gitops module verify --base "$BASE" --list-modules)
    - if [ -z "$modules" ]; then exit 0; fi
    - node "$CI_PROJECT_DIR/.kyma-gitops/compliance.mjs"
    # The scanner runs outside the checkout, where a merge request could tell it what to ignore.
    - |
      mkdir "$WORK/reports"
      kyma-gitops module verify --base "$BASE" --list-images > "$WORK/images"
      count=0
      while read -r image; do
        count=$((count + 1))
        (cd "$WORK" && grype "registry:$image" --output json > "reports/$count.json" < /dev/null)
      done < "$WORK/images"
    # The cluster runs in the docker service, so it is reached by that name.
    - |
      export KUBECONFIG="$WORK/kubeconfig"
      echo '{kind: Cluster, apiVersion: kind.x-k8s.io/v1alpha4, networking: {apiServerAddress: 0.0.0.0}}' > "$WORK/kind.yaml"
      kind create cluster --name verify --wait 5m --config "$WORK/kind.yaml"
      sed -i 's|^\( *\)server: https://[0-9.]*:|\1tls-server-name: localhost\n\1server: https://docker:|' "$KUBECONFIG"
    - kyma-gitops module verify --base "$BASE" --context kind-verify --reports "$WORK/reports" --junit "$CI_PROJECT_DIR/verify.xml"
  artifacts:
    when: always
    reports:
      junit: verify.xml
