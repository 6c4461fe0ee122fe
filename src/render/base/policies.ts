import { AGENT_USER, ALLOW_DELETE_ANNOTATION, FREEZE_NAME } from '../../record/control.js';
import { AGENT_NAMESPACE, DIGEST_ANNOTATION } from '../../record/names.js';
import type { KubeObject } from '../../record/object.js';

export function admissionPolicies(): KubeObject[] {
  return [...crdGuard(), ...freeze()];
}

/** Deleting a CRD deletes every instance at once, and no finalizer can stop it. */
function crdGuard(): KubeObject[] {
  const annotation = (name: string): string => `oldObject.metadata.?annotations[?'${name}']`;
  return boundPolicy('kyma-gitops-crd-guard', {
    failurePolicy: 'Fail',
    matchConstraints: matching('DELETE', 'apiextensions.k8s.io', 'customresourcedefinitions'),
    matchConditions: [{ name: 'of-a-module', expression: `${annotation(DIGEST_ANNOTATION)}.hasValue()` }],
    validations: [
      {
        expression: `request.userInfo.username == '${AGENT_USER}' || ${annotation(ALLOW_DELETE_ANNOTATION)}.orValue('') == 'true'`,
        reason: 'Forbidden',
        message: `This CRD belongs to a Kyma module, and deleting it deletes all its objects. Remove the module in git, or first annotate the CRD with ${ALLOW_DELETE_ANNOTATION}=true.`,
      },
    ],
  });
}

/** Closes the gap between the agent's last look for instances and its deletion of their CRD. */
function freeze(): KubeObject[] {
  return boundPolicy(
    'kyma-gitops-freeze',
    {
      // The policy sees every create in the cluster, so a fault in it must not refuse them.
      failurePolicy: 'Ignore',
      paramKind: { apiVersion: 'v1', kind: 'ConfigMap' },
      matchConstraints: matching('CREATE', '*', '*'),
      validations: [
        {
          expression:
            "!has(params.data) || !((request.resource.resource + '.' + request.resource.group) in params.data)",
          reason: 'Forbidden',
          message: 'The Kyma module that defines this kind is removing it. Enable the module in git to use it again.',
        },
      ],
    },
    { paramRef: { name: FREEZE_NAME, namespace: AGENT_NAMESPACE, parameterNotFoundAction: 'Allow' } },
  );
}

function matching(operation: string, group: string, resource: string): object {
  // The rules are one atomic list, so an engine sees a difference unless the default scope is written out.
  return {
    resourceRules: [
      { operations: [operation], apiGroups: [group], apiVersions: ['*'], resources: [resource], scope: '*' },
    ],
  };
}

function boundPolicy(name: string, spec: object, binding: object = {}): KubeObject[] {
  const apiVersion = 'admissionregistration.k8s.io/v1';
  return [
    { apiVersion, kind: 'ValidatingAdmissionPolicy', metadata: { name }, spec },
    {
      apiVersion,
      kind: 'ValidatingAdmissionPolicyBinding',
      metadata: { name },
      spec: { policyName: name, validationActions: ['Deny'], ...binding },
    },
  ];
}
