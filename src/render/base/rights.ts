import { AGENT_NAME, CONTROL_LABEL, FREEZE_NAME, MEMORY_NAME } from '../../record/control.js';
import { AGENT_NAMESPACE, KYMA_GROUP, KYMA_NAMESPACE } from '../../record/names.js';
import type { KubeObject } from '../../record/object.js';
import { boundToAgent, RBAC_GROUP, READ, role, rule } from '../control/rbac.js';

/** What the agent may do whatever is installed. Each revision's grant adds the rest. */
export function fixedRights(kymaName: string): KubeObject[] {
  return [
    role(
      { name: AGENT_NAME },
      {
        rules: [
          rule('apiextensions.k8s.io', 'customresourcedefinitions', READ),
          rule(RBAC_GROUP, 'clusterroles', ['list', 'watch']),
        ],
      },
    ),
    role(
      { name: `${AGENT_NAME}-grants` },
      { aggregationRule: { clusterRoleSelectors: [{ matchLabels: { [CONTROL_LABEL]: 'grant' } }] } },
    ),
    role(
      { name: AGENT_NAME, namespace: AGENT_NAMESPACE },
      {
        rules: [
          rule('', 'configmaps', [...READ, 'delete']),
          rule('', 'configmaps', ['patch'], [MEMORY_NAME, FREEZE_NAME]),
          rule('coordination.k8s.io', 'leases', ['create']),
          rule('coordination.k8s.io', 'leases', ['get', 'update'], [AGENT_NAME]),
        ],
      },
    ),
    role(
      { name: AGENT_NAME, namespace: KYMA_NAMESPACE },
      {
        rules: [
          rule(KYMA_GROUP, 'kymas', READ),
          rule(KYMA_GROUP, 'kymas/status', ['patch'], [kymaName]),
          rule('', 'events', ['create']),
        ],
      },
    ),
  ].flatMap(boundToAgent);
}
