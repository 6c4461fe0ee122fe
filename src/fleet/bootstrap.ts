import { deliveryLookup } from '../model/delivery.js';
import { fail, ProblemError } from '../problem/problem.js';
import { suggest } from '../problem/suggest.js';
import type { KubeObject } from '../record/object.js';
import { addObjects, synthesize } from '../render/constructs.js';
import { shortClusterName, SyncObjects } from '../render/engines/sync-objects.js';
import { loadSource, type SourceLocation } from './source-checkout.js';

/** What to apply once, where the engine runs, so that it follows a cluster's output. */
export async function bootstrap(name: string, location: SourceLocation = {}): Promise<KubeObject[]> {
  const { clusters, invalidClusters, settings } = await loadSource(location);
  const problems = invalidClusters.get(name);
  if (problems) throw new ProblemError(...problems);
  const cluster =
    clusters.get(name) ??
    fail('unknown-cluster', `There is no cluster ${JSON.stringify(name)}. ${suggest(name, clusters.keys())}`);
  const sync = new SyncObjects(deliveryLookup(settings)(cluster.labels), { name, shortName: shortClusterName(name) });
  return synthesize((chart) => addObjects(chart, sync.bootstrap()));
}
