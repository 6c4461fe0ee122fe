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
    kyma-gitops/cluster: "prod-eu"
    kyma-gitops/expect: |
      {"base":"4b3394169381","format":1,"specDigest":"5d6a0ddc3bda","modules":[
      {"name":"cert-rotator","chosenBy":"mandate","intent":"install","policy":"CreateAndDelete","revision":"0.9.3-251e5219a5dd","version":"0.9.3"},
      {"name":"event-bus","channel":"regular","chosenBy":"channel","intent":"install","policy":"CreateAndDelete","revision":"1.4.2-00bba748208f","version":"1.4.2"},
      {"name":"log-shipper","channel":"regular","chosenBy":"channel","intent":"install","policy":"Ignore","revision":"2.1.0-392f7a16f040","version":"2.1.0"}
      ]}
  labels:
    kyma-project.io/region: "eu-west-1"
    tier: "prod"
  namespace: kyma-system
spec:
  channel: "regular"
  modules:
    - name: "event-bus"
      customResourcePolicy: CreateAndDelete
      managed: true
    - name: "log-shipper"
      customResourcePolicy: Ignore
      managed: true
  skipMaintenanceWindows: false
