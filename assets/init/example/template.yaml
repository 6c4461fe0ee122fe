# yaml-language-server: $schema=../../__SCHEMAS__/ModuleTemplate.json
apiVersion: operator.kyma-project.io/v1beta2
kind: ModuleTemplate
metadata:
  name: hello-1.0.0
spec:
  moduleName: hello
  version: 1.0.0
  resources:
    # A file, a kustomize folder or a Helm chart. After `kyma-gitops vendor`, a URL works too.
    - name: rawManifest
      link: manifest-1.0.0.yaml
