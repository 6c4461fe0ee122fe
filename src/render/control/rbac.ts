import { AGENT_NAME } from '../../record/control.js';
import { AGENT_NAMESPACE } from '../../record/names.js';
import type { KubeObject, ObjectMeta } from '../../record/object.js';

export const RBAC_GROUP = 'rbac.authorization.k8s.io';
export const READ = ['get', 'list', 'watch'];

export interface Rule {
  apiGroups: string[];
  resources: string[];
  resourceNames?: string[];
  verbs: string[];
}

export function rule(group: string, resource: string, verbs: string[], resourceNames?: string[]): Rule {
  return { apiGroups: [group], resources: [resource], ...(resourceNames && { resourceNames }), verbs };
}

/** A Role where the metadata has a namespace, and otherwise a ClusterRole. */
export function role(metadata: ObjectMeta, body: { rules: Rule[] } | { aggregationRule: unknown }): KubeObject {
  return { apiVersion: `${RBAC_GROUP}/v1`, kind: metadata.namespace ? 'Role' : 'ClusterRole', metadata, ...body };
}

/** The role, and its binding to the agent. */
export function boundToAgent(bound: KubeObject): KubeObject[] {
  const { apiVersion, kind, metadata } = bound;
  return [
    bound,
    {
      apiVersion,
      kind: `${kind}Binding`,
      metadata,
      roleRef: { apiGroup: RBAC_GROUP, kind, name: metadata.name },
      subjects: [{ kind: 'ServiceAccount', name: AGENT_NAME, namespace: AGENT_NAMESPACE }],
    },
  ];
}
