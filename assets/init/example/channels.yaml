# yaml-language-server: $schema=../../__SCHEMAS__/ModuleReleaseMeta.json
apiVersion: operator.kyma-project.io/v1beta2
kind: ModuleReleaseMeta
metadata:
  name: hello
spec:
  moduleName: hello
  channels:
    - channel: regular
      version: 1.0.0
