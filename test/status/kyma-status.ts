import { hashOf } from '../../src/record/record.js';
import { HEARTBEAT_CONDITION } from '../../src/record/status.js';

/** A Kyma CR's status as the agent writes it. Each module has a name, a revision, and any other field. */
export function kymaStatus(modules, { heartbeat, changedAt = heartbeat, state = 'Ready' }) {
  const alive = { type: HEARTBEAT_CONDITION, status: 'True', reason: 'Alive', message: '' };
  return {
    state,
    lastOperation: { operation: `The cluster is ${state}.`, lastUpdateTime: changedAt },
    conditions: [{ ...alive, lastTransitionTime: heartbeat }],
    modules: modules.map(({ name, revision, ...rest }) => ({
      name,
      state: 'Ready',
      version: revision.split('-')[0],
      manifest: { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: `${name}-${hashOf(revision)}` } },
      ...rest,
    })),
  };
}
