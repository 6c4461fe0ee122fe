# Rendered by kyma-gitops. Edits are overwritten.
apiVersion: v1
kind: ConfigMap
metadata:
  name: intent-log-shipper
  annotations:
    argocd.argoproj.io/compare-options: IgnoreExtraneous
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    kustomize.toolkit.fluxcd.io/prune: disabled
    kustomize.toolkit.fluxcd.io/ssa: Merge
    kyma-gitops/module: log-shipper
  labels:
    kyma-gitops/control: intent
  namespace: kyma-gitops
data:
  format: "1"
  intent: release
  revision: ""
