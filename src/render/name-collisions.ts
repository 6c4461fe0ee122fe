import type { Problem } from '../problem/problem.js';
import type { RenderPlan } from '../resolve/cluster-plan.js';
import { locate } from '../yaml/origin.js';
import { moduleRole, shortClusterName } from './engines/sync-objects.js';

/** Long names are shortened for sync objects. Two that end up equal would share one. */
export function collisionLookup(clusters: readonly string[]): (plan: RenderPlan, onHub: boolean) => Problem[] {
  const clusterRivals = rivals(clusters, shortClusterName);
  return ({ name, cluster, decisions }, onHub) => {
    const clusterRival = onHub ? clusterRivals.get(name) : undefined;
    const [pair] = clusterRival
      ? [[name, clusterRival]]
      : rivals(
          decisions.map(({ next }) => next.name),
          moduleRole,
        );
    if (!pair) return [];
    const message = `The names ${pair.join(' and ')} are equal once shortened for the engine. Rename one.`;
    return [{ code: 'name-collision', message, position: locate(cluster.origin) }];
  };
}

function rivals(names: readonly string[], shorten: (name: string) => string): Map<string, string> {
  const owners = new Map<string, string>();
  const found = new Map<string, string>();
  for (const name of names) {
    const short = shorten(name);
    const owner = owners.get(short);
    if (owner === undefined) owners.set(short, name);
    else found.set(name, owner).set(owner, name);
  }
  return found;
}
