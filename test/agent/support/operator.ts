import type { Cluster } from '../../support/cluster.js';
import { startController } from './controller.js';

export const FINALIZER = 'example.com/operator';

/**
 * A small operator for kinds given as `{apiVersion, plural}`, whose CRDs have a status subresource and may come later.
 * It gives each object a finalizer and the state Ready. With `deployment` (in `kyma-system`), it works only while that
 * exists, as a real one would. Objects named in `held` keep their finalizer until `release`.
 */
export function startOperator(cluster: Cluster, kinds, { deployment = '' } = {}) {
  const held = new Set<string>();
  const controller = startController(cluster, async (list, client) => {
    const own = { apiVersion: 'apps/v1', plural: 'deployments', namespace: 'kyma-system', name: deployment };
    if (deployment && (await list(own)).length === 0) return;
    const crds = await list({ apiVersion: 'apiextensions.k8s.io/v1', plural: 'customresourcedefinitions' });
    for (const kind of kinds) {
      const crdName = `${kind.plural}.${kind.apiVersion.split('/')[0]}`;
      if (!crds.some(({ metadata }) => metadata.name === crdName)) continue;
      for (const { metadata, status } of await list(kind)) {
        const { name, namespace, resourceVersion, deletionTimestamp, finalizers = [] } = metadata;
        const address = { ...kind, namespace, name };
        const setFinalizers = (finalizers) => client.patch(address, { metadata: { resourceVersion, finalizers } });
        if (deletionTimestamp) {
          if (finalizers.includes(FINALIZER) && !held.has(name))
            await setFinalizers(finalizers.filter((one) => one !== FINALIZER));
        } else if (!finalizers.includes(FINALIZER)) await setFinalizers([...finalizers, FINALIZER]);
        else if (!status?.state) await client.patch(address, { status: { state: 'Ready' } }, { subresource: 'status' });
      }
    }
  });
  const release = (name: string) => (held.delete(name), controller.trigger());
  return { stop: controller.stop, held, release };
}
