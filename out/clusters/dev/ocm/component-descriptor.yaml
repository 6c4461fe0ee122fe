# Rendered by kyma-gitops. Edits are overwritten.
component:
  name: "kyma-project.io/cluster/dev"
  componentReferences:
    - name: cert-rotator
      componentName: kyma-project.io/module/cert-rotator
      version: "0.9.3"
    - name: cost-report
      componentName: kyma-project.io/module/cost-report
      version: "0.3.0"
    - name: event-bus
      componentName: kyma-project.io/module/event-bus
      version: "1.5.0"
    - name: log-shipper
      componentName: kyma-project.io/module/log-shipper
      version: "2.1.0"
  provider: kyma-gitops
  repositoryContexts: []
  resources:
    - name: kyma-gitops-agent
      access:
        imageReference: registry.example.com/kyma-gitops-agent:0.1.0
        type: ociArtifact
      relation: external
      type: ociArtifact
      version: 0.1.0
  sources: []
  version: "0.0.0-rf36d895050a5"
meta:
  schemaVersion: v2
