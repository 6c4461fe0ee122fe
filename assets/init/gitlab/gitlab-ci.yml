include:
  - local: .gitlab/ci/kyma-gitops*.yml
