import type { Cluster } from '../../support/cluster.js';
import { startController } from './controller.js';

const PLURALS = ['deployments', 'statefulsets', 'daemonsets'];

/** The status that Kubernetes' controllers write once a workload's pods are up. */
export function rolledOutStatus(plural: string, { metadata, spec }) {
  const observedGeneration = metadata.generation;
  const { replicas = 1 } = spec;
  if (plural === 'daemonsets') {
    const pods = { currentNumberScheduled: 1, desiredNumberScheduled: 1, updatedNumberScheduled: 1 };
    return { observedGeneration, ...pods, numberReady: 1, numberAvailable: 1, numberMisscheduled: 0 };
  }
  const pods = { replicas, updatedReplicas: replicas, readyReplicas: replicas, availableReplicas: replicas };
  const conditions = [
    { type: 'Available', status: 'True', reason: 'MinimumReplicasAvailable' },
    { type: 'Progressing', status: 'True', reason: 'NewReplicaSetAvailable' },
  ];
  return { observedGeneration, ...pods, ...(plural === 'deployments' && { conditions }) };
}

/**
 * Stands in for the workload controllers and the kubelet: each new generation of a workload rolls out at once.
 * Those named in `stalled` wait for `resume`.
 */
export function startWorkloads(cluster: Cluster) {
  const stalled = new Set<string>();
  const controller = startController(cluster, async (list, client) => {
    for (const plural of PLURALS) {
      for (const workload of await list({ apiVersion: 'apps/v1', plural })) {
        const { name, namespace, generation } = workload.metadata;
        if (stalled.has(name) || workload.status?.observedGeneration === generation) continue;
        const status = rolledOutStatus(plural, workload);
        await client.patch({ apiVersion: 'apps/v1', plural, namespace, name }, { status }, { subresource: 'status' });
      }
    }
  });
  const resume = (name: string) => (stalled.delete(name), controller.trigger());
  return { stop: controller.stop, stalled, resume };
}
