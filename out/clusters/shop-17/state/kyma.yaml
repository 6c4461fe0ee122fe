# Rendered by kyma-gitops. Edits are overwritten.
apiVersion: operator.kyma-project.io/v1beta2
kind: Kyma
metadata:
  name: default
  annotations:
    argocd.argoproj.io/compare-options: IgnoreExtraneous
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    kustomize.toolkit.fluxcd.io/prune: disabled
    kustomize.toolkit.fluxcd.io/ssa: Merge
    kyma-gitops/cluster: "shop-17"
    kyma-gitops/expect: |
      {"base":"3d29e96d612e","format":1,"specDigest":"b89f226e0c26","modules":[
      {"name":"cert-rotator","chosenBy":"mandate","intent":"install","policy":"CreateAndDelete","revision":"0.9.3-8d29327cdabb","version":"0.9.3"},
      {"name":"log-shipper","channel":"regular","chosenBy":"channel","intent":"install","policy":"CreateAndDelete","revision":"2.1.0-bc9c7f00c782","version":"2.1.0"}
      ]}
  labels:
    site: "shop"
    tier: "prod"
  namespace: kyma-system
spec:
  channel: "regular"
  modules:
    - name: "log-shipper"
      customResourcePolicy: CreateAndDelete
      managed: true
  skipMaintenanceWindows: false
