apiVersion: v1
kind: ConfigMap
metadata:
  name: hello
  namespace: kyma-system
data:
  greeting: Hello from git
