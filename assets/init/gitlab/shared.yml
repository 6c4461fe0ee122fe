# What the kyma-gitops jobs have in common.
.kyma-gitops:
  image: node:22-alpine
  needs: []
  variables:
    # Whether a vanished entry is uninstalled depends on its history.
    GIT_DEPTH: '0'
  before_script:
    - apk add --no-cache git helm kustomize $PACKAGES
    - WORK=$(mktemp -d)
    - sh .kyma-gitops/use-https.sh "$CI_SERVER_URL"
    # The helper reads the job's token from the environment, so that it is in no file and no URL.
    - git config "credential.$CI_SERVER_URL.helper" '!f() { echo username=gitlab-ci-token; echo "password=$CI_JOB_TOKEN"; }; f'
    # A merge request is judged as it would be once merged. Any other run takes the newest reviewed commit.
    - |
      git fetch --quiet "${CI_MERGE_REQUEST_PROJECT_URL:-$CI_PROJECT_URL}.git" '__BRANCH__'
      BASE=$(git rev-parse FETCH_HEAD)
      if [ -n "${CI_MERGE_REQUEST_IID:-}" ]; then
        git -c user.name=kyma-gitops -c user.email=kyma-gitops@localhost merge --quiet --no-edit "$BASE"
      else
        git checkout --quiet --detach "$BASE"
      fi
    - sh .kyma-gitops/install.sh "$WORK"
    - export PATH="$WORK/bin:$PATH"
    - cd '__SOURCE__'
