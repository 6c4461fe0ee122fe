import type { KubeClient, LiveObject } from '../../kube/client.js';
import { ifNotFound } from '../../kube/error.js';
import { fail } from '../../problem/problem.js';
import { AGENT_NAME } from '../../record/control.js';
import { AGENT_NAMESPACE, CLUSTER_KEY, KYMA_GROUP } from '../../record/names.js';
import { describeObject, type KubeObject } from '../../record/object.js';
import type { ObjectAddress } from '../../record/record.js';
import { TRIAL_CLUSTER } from './trial-fleet.js';

export const FIELD_MANAGER = 'kyma-gitops-verify';

const REMEDY = 'Name a throwaway cluster, such as a new one from `kind create cluster`.';
const AGENT = { apiVersion: 'apps/v1', kind: 'Deployment', namespace: AGENT_NAMESPACE, name: AGENT_NAME };

export function isAgentDeployment({ kind, metadata }: KubeObject): boolean {
  return kind === AGENT.kind && metadata.name === AGENT.name;
}

/** Throws for a cluster that a fleet or lifecycle-manager runs, and for one that cannot be read. It only reads. */
export async function requireThrowaway(client: KubeClient): Promise<void> {
  const kymas = await client.discovery.find(KYMA_GROUP, 'Kyma');
  const foreign = (kymas ? await client.list(kymas) : []).find((kyma) => !isOfTrial(kyma));
  const sign = foreign ?? (await client.get({ ...AGENT, plural: 'deployments' }));
  if (sign) {
    const what = describeObject({ kind: sign.kind, ...sign.metadata });
    fail('not-throwaway', `The cluster of context "${client.context}" is in use: it has ${what}. ${REMEDY}`);
  }
}

// A fleet may have a cluster of the same name, but its engine applies the spec under another manager.
function isOfTrial({ metadata }: LiveObject): boolean {
  const managers = (metadata.managedFields ?? []) as { manager: string; subresource?: string }[];
  return (
    metadata.annotations?.[CLUSTER_KEY] === TRIAL_CLUSTER &&
    managers.every(({ manager, subresource }) => manager === FIELD_MANAGER || subresource === 'status')
  );
}

/** A trial ends by deleting the module, so it must not take over an object that was there before. */
export async function requireAbsent(client: KubeClient, addresses: readonly ObjectAddress[]): Promise<void> {
  for (const address of addresses) {
    if (await client.get(address, { metadataOnly: true }).catch(ifNotFound)) {
      const fault = `The cluster of context "${client.context}" already has ${describeObject(address)}`;
      fail('not-throwaway', `${fault}, which the trial would replace. ${REMEDY}`);
    }
  }
}
