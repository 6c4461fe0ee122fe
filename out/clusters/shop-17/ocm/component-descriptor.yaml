# Rendered by kyma-gitops. Edits are overwritten.
component:
  name: "kyma-project.io/cluster/shop-17"
  componentReferences:
    - name: cert-rotator
      componentName: kyma-project.io/module/cert-rotator
      version: "0.9.3"
    - name: log-shipper
      componentName: kyma-project.io/module/log-shipper
      version: "2.1.0"
  provider: kyma-gitops
  repositoryContexts: []
  resources:
    - name: kyma-gitops-agent
      access:
        imageReference: mirror.shops.example.com/platform/kyma-gitops-agent:0.1.0
        type: ociArtifact
      labels:
        - name: kyma-gitops/origin
          value: registry.example.com/kyma-gitops-agent:0.1.0
      relation: external
      type: ociArtifact
      version: 0.1.0
  sources: []
  version: "0.0.0-rcbcb6cf2a9ca"
meta:
  schemaVersion: v2
