import type { Delivery } from '../../model/delivery.js';
import type { KubeObject } from '../../record/object.js';

/** One folder of the output that an engine keeps applied. */
export interface SyncTarget {
  name: string;
  /** From the root of the output's repository. */
  path: string;
  /** A root holds sync objects, and is applied where the engine runs. Everything else goes to the cluster. */
  role: 'root' | 'base' | 'state' | 'module';
  /** The sync objects that must be applied first, for an engine that does not restore a deleted object at once. */
  after?: readonly string[];
  /** The files to apply, where that is not all of the folder. */
  files?: readonly string[];
  /** The cluster's name, where the engine reaches it from a hub. */
  remoteCluster?: string;
}

/** An engine only applies. It must not prune, replace or cascade to anything but sync objects. */
export interface Engine {
  /** What the engine needs, once, to read the output. An engine in a cluster reads for that cluster alone. */
  sources(delivery: Delivery, onlyCluster?: string): KubeObject[];
  syncObject(target: SyncTarget, delivery: Delivery): KubeObject;
}

/** Fills in a name from the settings, such as `{cluster}-kubeconfig`. */
export function forCluster(pattern: string, cluster: string): string {
  return pattern.replaceAll('{cluster}', cluster);
}
