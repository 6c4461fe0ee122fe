# yaml-language-server: $schema=../__SCHEMAS__/Kyma.json
apiVersion: operator.kyma-project.io/v1beta2
kind: Kyma
metadata:
  name: dev
  # Waves, patches and -l pick clusters by their labels.
  labels:
    tier: dev
spec:
  channel: regular
  modules:
    - name: hello
