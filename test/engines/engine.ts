import assert from 'node:assert/strict';
import type { Cluster } from '../support/cluster.js';
import { eventually } from '../support/eventually.js';
import type { Process } from '../support/process.js';

/** For `eventually`. An engine on a busy machine can take minutes over a large fleet. */
export const PATIENCE = { timeout: 200_000 };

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
  /** Has it apply everything again, as it does at intervals. */
  resync(cluster: Cluster): Promise<unknown>;
  syncs(cluster: Cluster): Promise<Sync[]>;
}

/** Makes a request by annotation of each object in a collection, and waits until the engine has served it. */
export async function askAll(
  cluster: Cluster,
  collection: string,
  annotations: Record<string, string>,
  isServed: (object) => boolean,
) {
  const asked = new Set<string>();
  for (const { metadata } of (await cluster.request('GET', collection)).items) {
    await cluster.request('PATCH', `${collection}/${metadata.name}`, { metadata: { annotations } }).catch((error) => {
      if (error.status !== 404) throw error;
    });
    asked.add(metadata.uid);
  }
  await eventually(async () => {
    const { items } = await cluster.request('GET', collection);
    const waiting = items.filter((object) => asked.has(object.metadata.uid) && !isServed(object));
    assert.deepEqual(
      waiting.map(({ metadata }) => metadata.name),
      [],
    );
  }, PATIENCE);
}

export async function installCRDs(cluster: Cluster, manifest: string) {
  await cluster.apply(manifest);
  // kubectl gives up on a CRD that has no conditions yet.
  await eventually(() => cluster.kubectl(['wait', 'crd', '--all', '--for=condition=Established']));
}
