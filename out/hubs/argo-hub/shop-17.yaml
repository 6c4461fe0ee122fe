# Rendered by kyma-gitops. Edits are overwritten.
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: "shop-17.sync"
  annotations:
    argocd.argoproj.io/manifest-generate-paths: "."
  finalizers:
    - resources-finalizer.argocd.argoproj.io
  namespace: argocd
spec:
  destination:
    namespace: argocd
    server: https://kubernetes.default.svc
  project: default
  source:
    path: "clusters/shop-17/sync"
    repoURL: https://git.example.com/platform/fleet.git
    targetRevision: rendered
  syncPolicy:
    automated:
      prune: true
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
