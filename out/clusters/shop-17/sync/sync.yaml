# Rendered by kyma-gitops. Edits are overwritten.
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: "shop-17.base"
  annotations:
    argocd.argoproj.io/manifest-generate-paths: "."
  namespace: argocd
spec:
  destination:
    name: "shop-17"
    namespace: kyma-system
  project: default
  source:
    path: base/3d29e96d612e
    repoURL: https://git.example.com/platform/fleet.git
    targetRevision: rendered
  syncPolicy:
    automated:
      prune: false
      selfHeal: true
    retry:
      backoff:
        duration: 10s
        factor: 2
        maxDuration: 5m
      limit: 10
      refresh: true
    syncOptions:
      - ServerSideApply=true
---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: "shop-17.state"
  annotations:
    argocd.argoproj.io/manifest-generate-paths: "."
  namespace: argocd
spec:
  destination:
    name: "shop-17"
    namespace: kyma-system
  project: default
  source:
    path: "clusters/shop-17/state"
    repoURL: https://git.example.com/platform/fleet.git
    targetRevision: rendered
  syncPolicy:
    automated:
      prune: false
      selfHeal: true
    retry:
      backoff:
        duration: 10s
        factor: 2
        maxDuration: 5m
      limit: 10
      refresh: true
    syncOptions:
      - ServerSideApply=true
---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: "shop-17.module-cert-rotator"
  annotations:
    argocd.argoproj.io/manifest-generate-paths: "."
  namespace: argocd
spec:
  destination:
    name: "shop-17"
    namespace: kyma-system
  ignoreDifferences:
    - kind: "*"
      group: "*"
      jsonPointers:
        - /metadata/annotations/argocd.argoproj.io~1tracking-id
  project: default
  source:
    directory:
      include: "{manifest.yaml,control.yaml}"
    path: modules/cert-rotator/0.9.3-8d29327cdabb
    repoURL: https://git.example.com/platform/fleet.git
    targetRevision: rendered
  syncPolicy:
    automated:
      prune: false
      selfHeal: true
    retry:
      backoff:
        duration: 10s
        factor: 2
        maxDuration: 5m
      limit: 10
      refresh: true
    syncOptions:
      - ServerSideApply=true
---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: "shop-17.module-log-shipper"
  annotations:
    argocd.argoproj.io/manifest-generate-paths: "."
  namespace: argocd
spec:
  destination:
    name: "shop-17"
    namespace: kyma-system
  ignoreDifferences:
    - kind: "*"
      group: "*"
      jsonPointers:
        - /metadata/annotations/argocd.argoproj.io~1tracking-id
  project: default
  source:
    directory:
      include: "{manifest.yaml,control.yaml}"
    path: modules/log-shipper/2.1.0-bc9c7f00c782
    repoURL: https://git.example.com/platform/fleet.git
    targetRevision: rendered
  syncPolicy:
    automated:
      prune: false
      selfHeal: true
    retry:
      backoff:
        duration: 10s
        factor: 2
        maxDuration: 5m
      limit: 10
      refresh: true
    syncOptions:
      - ServerSideApply=true
