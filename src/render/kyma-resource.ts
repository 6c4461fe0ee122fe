import { guard } from '../manifest/stamp.js';
import type { Cluster } from '../model/cluster.js';
import type { KymaSpec } from '../model/kyma-schema.js';
import { CLUSTER_KEY, EXPECT_ANNOTATION, KYMA_API_VERSION, KYMA_NAMESPACE } from '../record/names.js';
import type { KubeObject, Labels } from '../record/object.js';
import { EMPTY_EXPECTATION } from './expectation-block.js';

/** Defaults are written out: the digest then survives storage, and the engine owns and reverts every field. */
export function specInCluster({ channel, modules = [], skipMaintenanceWindows }: Cluster): KymaSpec {
  return {
    channel,
    modules: modules.map(({ name, channel, managed, policy }) => ({
      name,
      ...(channel && { channel }),
      managed,
      customResourcePolicy: policy,
    })),
    skipMaintenanceWindows,
  };
}

export function kymaResource(
  name: string,
  { [CLUSTER_KEY]: cluster = '', ...labels }: Labels,
  spec: KymaSpec,
): KubeObject {
  const annotations = { [CLUSTER_KEY]: cluster, [EXPECT_ANNOTATION]: EMPTY_EXPECTATION };
  return guard({
    apiVersion: KYMA_API_VERSION,
    kind: 'Kyma',
    metadata: { name, namespace: KYMA_NAMESPACE, annotations, ...(Object.keys(labels).length > 0 && { labels }) },
    spec,
  });
}
