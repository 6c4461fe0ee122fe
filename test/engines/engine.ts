import type { Cluster } from '../support/cluster.js';
import type { Process } from '../support/process.js';

/** What one sync object last did. */
export interface Sync {
  name: string;
  path: string;
  /** The output commit with which it is in sync. Unset while it works or fails. */
  commit?: string;
  message?: string;
}

/** A real sync engine, run as processes against a test cluster. */
export interface Engine {
  name: 'flux' | 'argo';
  /** For `describeWith`. */
  needs: string[];
  syncResource: string;
  namespace: string;
  /** Adds its namespace, CRDs and configuration to a cluster. */
  install(cluster: Cluster): Promise<void>;
  start(cluster: Cluster): Promise<Process[]>;
  /** Gives a hub the credentials for another cluster, under the default name. */
  addSpoke(hub: Cluster, name: string, spoke: Cluster): Promise<unknown>;
  /** Has it look at git now, as a webhook would. */
  notify(cluster: Cluster): Promise<unknown>;
  syncs(cluster: Cluster): Promise<Sync[]>;
}

export async function annotateAll(cluster: Cluster, collection: string, annotations: Record<string, string>) {
  for (const { metadata } of (await cluster.request('GET', collection)).items) {
    await cluster.request('PATCH', `${collection}/${metadata.name}`, { metadata: { annotations } }).catch((error) => {
      if (error.status !== 404) throw error;
    });
  }
}

export async function installCRDs(cluster: Cluster, manifest: string) {
  await cluster.apply(manifest);
  await cluster.kubectl(['wait', 'crd', '--all', '--for=condition=Established', '--timeout=60s']);
}
