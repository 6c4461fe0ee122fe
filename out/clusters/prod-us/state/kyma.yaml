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
    kyma-gitops/cluster: "prod-us"
    kyma-gitops/expect: |
      {"base":"8d114ef2e3ea","format":1,"specDigest":"07c2d44ddf2f","modules":[
      {"name":"cert-rotator","chosenBy":"mandate","intent":"install","policy":"CreateAndDelete","revision":"0.9.3-251e5219a5dd","version":"0.9.3"},
      {"name":"event-bus","chosenBy":"pin","intent":"install","policy":"CreateAndDelete","revision":"1.4.2-00bba748208f","version":"1.4.2"},
      {"name":"log-shipper","intent":"release","policy":"CreateAndDelete"}
      ]}
  labels:
    kyma-project.io/region: "us-east-1"
    tier: "prod"
  namespace: kyma-system
spec:
  channel: "regular"
  modules:
    - name: "event-bus"
      customResourcePolicy: CreateAndDelete
      managed: true
    - name: "log-shipper"
      customResourcePolicy: CreateAndDelete
      managed: false
  skipMaintenanceWindows: false
