# Rendered by kyma-gitops. Edits are overwritten.
apiVersion: v1
kind: Namespace
metadata:
  name: kyma-gitops
  annotations:
    argocd.argoproj.io/compare-options: IgnoreExtraneous
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    kustomize.toolkit.fluxcd.io/prune: disabled
    kustomize.toolkit.fluxcd.io/ssa: Merge
  labels:
    pod-security.kubernetes.io/enforce: restricted
---
apiVersion: v1
kind: Namespace
metadata:
  name: kyma-system
  annotations:
    argocd.argoproj.io/compare-options: IgnoreExtraneous
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    kustomize.toolkit.fluxcd.io/prune: disabled
    kustomize.toolkit.fluxcd.io/ssa: Merge
  labels:
    istio-injection: enabled
    namespaces.warden.kyma-project.io/validate: enabled
    operator.kyma-project.io/managed-by: kyma
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: kymas.operator.kyma-project.io
  annotations:
    argocd.argoproj.io/compare-options: IgnoreExtraneous
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    kustomize.toolkit.fluxcd.io/prune: disabled
    kustomize.toolkit.fluxcd.io/ssa: Merge
spec:
  group: operator.kyma-project.io
  names:
    kind: Kyma
    listKind: KymaList
    plural: kymas
    singular: kyma
  scope: Namespaced
  versions:
    - name: v1beta2
      additionalPrinterColumns:
        - name: State
          jsonPath: .status.state
          type: string
        - name: Channel
          jsonPath: .spec.channel
          type: string
        - name: Age
          jsonPath: .metadata.creationTimestamp
          type: date
      schema:
        openAPIV3Schema:
          properties:
            spec:
              properties:
                channel:
                  maxLength: 32
                  minLength: 3
                  pattern: ^[a-z]+$
                  type: string
                modules:
                  items:
                    properties:
                      name:
                        maxLength: 63
                        pattern: ^[a-z0-9](?:[-a-z0-9]*[a-z0-9])?$
                        type: string
                      channel:
                        maxLength: 32
                        minLength: 3
                        pattern: ^[a-z]+$
                        type: string
                      customResourcePolicy:
                        description: Whether the agent creates the default CR.
                        enum:
                          - CreateAndDelete
                          - Ignore
                        type: string
                      managed:
                        description: With false, the module stays in the cluster and is no longer touched.
                        type: boolean
                    required:
                      - name
                    type: object
                  type: array
                skipMaintenanceWindows:
                  description: Upgrade at once, also where that needs downtime.
                  type: boolean
              required:
                - channel
              type: object
            status:
              properties:
                activeChannel:
                  type: string
                conditions:
                  items:
                    properties:
                      lastTransitionTime:
                        format: date-time
                        type: string
                      message:
                        type: string
                      observedGeneration:
                        type: integer
                      reason:
                        type: string
                      status:
                        enum:
                          - "True"
                          - "False"
                          - Unknown
                        type: string
                      type:
                        type: string
                    required:
                      - type
                      - status
                      - reason
                      - message
                      - lastTransitionTime
                    type: object
                  type: array
                lastOperation:
                  properties:
                    lastUpdateTime:
                      format: date-time
                      type: string
                    operation:
                      type: string
                  required:
                    - operation
                  type: object
                modules:
                  items:
                    properties:
                      name:
                        type: string
                      channel:
                        type: string
                      fqdn:
                        type: string
                      maintenance:
                        type: boolean
                      manifest:
                        properties:
                          apiVersion:
                            type: string
                          kind:
                            type: string
                          metadata:
                            properties:
                              name:
                                type: string
                              generation:
                                type: integer
                              namespace:
                                type: string
                            type: object
                        type: object
                      message:
                        type: string
                      ocmComponentName:
                        type: string
                      resource:
                        properties:
                          apiVersion:
                            type: string
                          kind:
                            type: string
                          metadata:
                            properties:
                              name:
                                type: string
                              generation:
                                type: integer
                              namespace:
                                type: string
                            type: object
                        type: object
                      state:
                        enum:
                          - Processing
                          - Deleting
                          - Ready
                          - Error
                          - Warning
                          - Unmanaged
                          - ""
                        type: string
                      template:
                        properties:
                          apiVersion:
                            type: string
                          kind:
                            type: string
                          metadata:
                            properties:
                              name:
                                type: string
                              generation:
                                type: integer
                              namespace:
                                type: string
                            type: object
                        type: object
                      version:
                        type: string
                    required:
                      - name
                      - state
                    type: object
                  type: array
                state:
                  enum:
                    - Processing
                    - Deleting
                    - Ready
                    - Error
                    - Warning
                    - Unmanaged
                    - ""
                  type: string
              type: object
          type: object
      served: true
      storage: true
      subresources:
        status: {}
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: kyma-gitops-agent
  annotations:
    argocd.argoproj.io/compare-options: IgnoreExtraneous
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    kustomize.toolkit.fluxcd.io/prune: disabled
    kustomize.toolkit.fluxcd.io/ssa: Merge
  namespace: kyma-gitops
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: kyma-gitops-agent
  annotations:
    argocd.argoproj.io/compare-options: IgnoreExtraneous
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    kustomize.toolkit.fluxcd.io/prune: disabled
    kustomize.toolkit.fluxcd.io/ssa: Merge
rules:
  - apiGroups:
      - apiextensions.k8s.io
    resources:
      - customresourcedefinitions
    verbs:
      - get
      - list
      - watch
  - apiGroups:
      - rbac.authorization.k8s.io
    resources:
      - clusterroles
    verbs:
      - list
      - watch
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: kyma-gitops-agent
  annotations:
    argocd.argoproj.io/compare-options: IgnoreExtraneous
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    kustomize.toolkit.fluxcd.io/prune: disabled
    kustomize.toolkit.fluxcd.io/ssa: Merge
roleRef:
  kind: ClusterRole
  name: kyma-gitops-agent
  apiGroup: rbac.authorization.k8s.io
subjects:
  - kind: ServiceAccount
    name: kyma-gitops-agent
    namespace: kyma-gitops
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: kyma-gitops-agent-grants
  annotations:
    argocd.argoproj.io/compare-options: IgnoreExtraneous
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    kustomize.toolkit.fluxcd.io/prune: disabled
    kustomize.toolkit.fluxcd.io/ssa: Merge
aggregationRule:
  clusterRoleSelectors:
    - matchLabels:
        kyma-gitops/control: grant
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: kyma-gitops-agent-grants
  annotations:
    argocd.argoproj.io/compare-options: IgnoreExtraneous
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    kustomize.toolkit.fluxcd.io/prune: disabled
    kustomize.toolkit.fluxcd.io/ssa: Merge
roleRef:
  kind: ClusterRole
  name: kyma-gitops-agent-grants
  apiGroup: rbac.authorization.k8s.io
subjects:
  - kind: ServiceAccount
    name: kyma-gitops-agent
    namespace: kyma-gitops
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: kyma-gitops-agent
  annotations:
    argocd.argoproj.io/compare-options: IgnoreExtraneous
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    kustomize.toolkit.fluxcd.io/prune: disabled
    kustomize.toolkit.fluxcd.io/ssa: Merge
  namespace: kyma-gitops
rules:
  - apiGroups:
      - ""
    resources:
      - configmaps
    verbs:
      - get
      - list
      - watch
      - delete
  - apiGroups:
      - ""
    resourceNames:
      - agent-state
      - freeze
    resources:
      - configmaps
    verbs:
      - patch
  - apiGroups:
      - coordination.k8s.io
    resources:
      - leases
    verbs:
      - create
  - apiGroups:
      - coordination.k8s.io
    resourceNames:
      - kyma-gitops-agent
    resources:
      - leases
    verbs:
      - get
      - update
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: kyma-gitops-agent
  annotations:
    argocd.argoproj.io/compare-options: IgnoreExtraneous
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    kustomize.toolkit.fluxcd.io/prune: disabled
    kustomize.toolkit.fluxcd.io/ssa: Merge
  namespace: kyma-gitops
roleRef:
  kind: Role
  name: kyma-gitops-agent
  apiGroup: rbac.authorization.k8s.io
subjects:
  - kind: ServiceAccount
    name: kyma-gitops-agent
    namespace: kyma-gitops
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: kyma-gitops-agent
  annotations:
    argocd.argoproj.io/compare-options: IgnoreExtraneous
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    kustomize.toolkit.fluxcd.io/prune: disabled
    kustomize.toolkit.fluxcd.io/ssa: Merge
  namespace: kyma-system
rules:
  - apiGroups:
      - operator.kyma-project.io
    resources:
      - kymas
    verbs:
      - get
      - list
      - watch
  - apiGroups:
      - operator.kyma-project.io
    resourceNames:
      - default
    resources:
      - kymas/status
    verbs:
      - patch
  - apiGroups:
      - ""
    resources:
      - events
    verbs:
      - create
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: kyma-gitops-agent
  annotations:
    argocd.argoproj.io/compare-options: IgnoreExtraneous
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    kustomize.toolkit.fluxcd.io/prune: disabled
    kustomize.toolkit.fluxcd.io/ssa: Merge
  namespace: kyma-system
roleRef:
  kind: Role
  name: kyma-gitops-agent
  apiGroup: rbac.authorization.k8s.io
subjects:
  - kind: ServiceAccount
    name: kyma-gitops-agent
    namespace: kyma-gitops
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: agent-state
  annotations:
    argocd.argoproj.io/compare-options: IgnoreExtraneous
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    kustomize.toolkit.fluxcd.io/prune: disabled
    kustomize.toolkit.fluxcd.io/ssa: Merge
  namespace: kyma-gitops
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: freeze
  annotations:
    argocd.argoproj.io/compare-options: IgnoreExtraneous
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    kustomize.toolkit.fluxcd.io/prune: disabled
    kustomize.toolkit.fluxcd.io/ssa: Merge
  namespace: kyma-gitops
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: kyma-gitops-crd-guard
  annotations:
    argocd.argoproj.io/compare-options: IgnoreExtraneous
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    kustomize.toolkit.fluxcd.io/prune: disabled
    kustomize.toolkit.fluxcd.io/ssa: Merge
spec:
  failurePolicy: Fail
  matchConditions:
    - name: of-a-module
      expression: oldObject.metadata.?annotations[?'kyma-gitops/digest'].hasValue()
  matchConstraints:
    resourceRules:
      - apiGroups:
          - apiextensions.k8s.io
        apiVersions:
          - "*"
        operations:
          - DELETE
        resources:
          - customresourcedefinitions
        scope: "*"
  validations:
    - expression: request.userInfo.username == 'system:serviceaccount:kyma-gitops:kyma-gitops-agent' || oldObject.metadata.?annotations[?'kyma-gitops/allow-delete'].orValue('') == 'true'
      message: This CRD belongs to a Kyma module, and deleting it deletes all its objects. Remove the module in git, or first annotate the CRD with kyma-gitops/allow-delete=true.
      reason: Forbidden
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: kyma-gitops-crd-guard
  annotations:
    argocd.argoproj.io/compare-options: IgnoreExtraneous
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    kustomize.toolkit.fluxcd.io/prune: disabled
    kustomize.toolkit.fluxcd.io/ssa: Merge
spec:
  policyName: kyma-gitops-crd-guard
  validationActions:
    - Deny
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: kyma-gitops-freeze
  annotations:
    argocd.argoproj.io/compare-options: IgnoreExtraneous
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    kustomize.toolkit.fluxcd.io/prune: disabled
    kustomize.toolkit.fluxcd.io/ssa: Merge
spec:
  failurePolicy: Ignore
  matchConstraints:
    resourceRules:
      - apiGroups:
          - "*"
        apiVersions:
          - "*"
        operations:
          - CREATE
        resources:
          - "*"
        scope: "*"
  paramKind:
    apiVersion: v1
    kind: ConfigMap
  validations:
    - expression: "!has(params.data) || !((request.resource.resource + '.' + request.resource.group) in params.data)"
      message: The Kyma module that defines this kind is removing it. Enable the module in git to use it again.
      reason: Forbidden
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: kyma-gitops-freeze
  annotations:
    argocd.argoproj.io/compare-options: IgnoreExtraneous
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    kustomize.toolkit.fluxcd.io/prune: disabled
    kustomize.toolkit.fluxcd.io/ssa: Merge
spec:
  paramRef:
    name: freeze
    namespace: kyma-gitops
    parameterNotFoundAction: Allow
  policyName: kyma-gitops-freeze
  validationActions:
    - Deny
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: kyma-gitops-agent
  annotations:
    argocd.argoproj.io/compare-options: IgnoreExtraneous
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    kustomize.toolkit.fluxcd.io/prune: disabled
    kustomize.toolkit.fluxcd.io/ssa: Merge
  labels:
    app.kubernetes.io/name: kyma-gitops-agent
  namespace: kyma-gitops
spec:
  replicas: 1
  selector:
    matchLabels:
      app.kubernetes.io/name: kyma-gitops-agent
  template:
    metadata:
      labels:
        app.kubernetes.io/name: kyma-gitops-agent
        sidecar.istio.io/inject: "false"
    spec:
      containers:
        - name: agent
          args:
            - --kyma-name=default
            - --listen=:8080
          env:
            - name: POD_NAME
              valueFrom:
                fieldRef:
                  apiVersion: v1
                  fieldPath: metadata.name
          image: registry.example.com/kyma-gitops-agent:0.1.0
          livenessProbe:
            httpGet:
              path: /healthz
              port: http
            periodSeconds: 10
            timeoutSeconds: 5
          ports:
            - name: http
              containerPort: 8080
              protocol: TCP
          readinessProbe:
            httpGet:
              path: /readyz
              port: http
            periodSeconds: 10
            timeoutSeconds: 5
          resources:
            limits:
              memory: 256Mi
            requests:
              cpu: 10m
              memory: 96Mi
          securityContext:
            allowPrivilegeEscalation: false
            capabilities:
              drop:
                - ALL
            readOnlyRootFilesystem: true
      nodeSelector:
        kubernetes.io/os: linux
      securityContext:
        runAsNonRoot: true
        seccompProfile:
          type: RuntimeDefault
      serviceAccountName: kyma-gitops-agent
---
apiVersion: v1
kind: Service
metadata:
  name: kyma-gitops-agent
  annotations:
    argocd.argoproj.io/compare-options: IgnoreExtraneous
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    kustomize.toolkit.fluxcd.io/prune: disabled
    kustomize.toolkit.fluxcd.io/ssa: Merge
  labels:
    app.kubernetes.io/name: kyma-gitops-agent
  namespace: kyma-gitops
spec:
  ports:
    - name: http
      port: 8080
      protocol: TCP
      targetPort: http
  selector:
    app.kubernetes.io/name: kyma-gitops-agent
