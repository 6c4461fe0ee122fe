# Rendered by kyma-gitops. Edits are overwritten.
apiVersion: source.toolkit.fluxcd.io/v1
kind: GitRepository
metadata:
  name: kyma-gitops
  namespace: flux-system
spec:
  ignore: "/.git/\n/hubs/\n/clusters/*\n!/clusters/prod-us/\n"
  interval: 1m
  ref:
    branch: rendered
  timeout: 5m
  url: https://git.example.com/platform/fleet.git
---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: kyma-sync
  namespace: flux-system
spec:
  deletionPolicy: Orphan
  force: false
  interval: 10m
  path: "./clusters/prod-us/sync"
  prune: true
  retryInterval: 1m
  sourceRef:
    kind: GitRepository
    name: kyma-gitops
  timeout: 5m
  wait: false
---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: kyma-base
  namespace: flux-system
spec:
  deletionPolicy: Orphan
  force: false
  interval: 10m
  path: ./base/8d114ef2e3ea
  prune: false
  retryInterval: 1m
  sourceRef:
    kind: GitRepository
    name: kyma-gitops
  timeout: 5m
  wait: false
---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: kyma-state
  namespace: flux-system
spec:
  deletionPolicy: Orphan
  dependsOn:
    - name: kyma-base
  force: false
  interval: 10m
  path: "./clusters/prod-us/state"
  prune: false
  retryInterval: 1m
  sourceRef:
    kind: GitRepository
    name: kyma-gitops
  timeout: 5m
  wait: false
---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: kyma-module-cert-rotator
  namespace: flux-system
spec:
  deletionPolicy: Orphan
  dependsOn:
    - name: kyma-base
    - name: kyma-state
  force: false
  interval: 10m
  path: ./modules/cert-rotator/0.9.3-251e5219a5dd
  prune: false
  retryInterval: 1m
  sourceRef:
    kind: GitRepository
    name: kyma-gitops
  timeout: 5m
  wait: false
---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: kyma-module-event-bus
  namespace: flux-system
spec:
  deletionPolicy: Orphan
  dependsOn:
    - name: kyma-base
    - name: kyma-state
  force: false
  interval: 10m
  path: ./modules/event-bus/1.4.2-00bba748208f
  prune: false
  retryInterval: 1m
  sourceRef:
    kind: GitRepository
    name: kyma-gitops
  timeout: 5m
  wait: false
---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: kyma-module-log-shipper
  namespace: flux-system
spec:
  deletionPolicy: Orphan
  dependsOn:
    - name: kyma-base
    - name: kyma-state
  force: false
  interval: 10m
  path: ./modules/log-shipper/_release
  prune: false
  retryInterval: 1m
  sourceRef:
    kind: GitRepository
    name: kyma-gitops
  timeout: 5m
  wait: false
