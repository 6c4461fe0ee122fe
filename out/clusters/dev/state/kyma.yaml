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
    kyma-gitops/cluster: "dev"
    kyma-gitops/expect: |
      {"base":"4b3394169381","format":1,"specDigest":"7224a7071bba","modules":[
      {"name":"cert-rotator","chosenBy":"mandate","intent":"install","policy":"CreateAndDelete","revision":"0.9.3-251e5219a5dd","version":"0.9.3"},
      {"name":"cost-report","chosenBy":"highest","intent":"install","policy":"CreateAndDelete","revision":"0.3.0-ceac072d5a0f","version":"0.3.0"},
      {"name":"event-bus","channel":"fast","chosenBy":"channel","intent":"install","policy":"CreateAndDelete","revision":"1.5.0-b425dc59cc7a","version":"1.5.0"},
      {"name":"log-shipper","channel":"fast","chosenBy":"channel","intent":"install","policy":"CreateAndDelete","revision":"2.1.0-392f7a16f040","version":"2.1.0"}
      ]}
  labels:
    operator.kyma-project.io/beta: "true"
    tier: "dev"
  namespace: kyma-system
spec:
  channel: "fast"
  modules:
    - name: "event-bus"
      customResourcePolicy: CreateAndDelete
      managed: true
    - name: "log-shipper"
      customResourcePolicy: CreateAndDelete
      managed: true
    - name: "cost-report"
      customResourcePolicy: CreateAndDelete
      managed: true
  skipMaintenanceWindows: false
