import { type Cluster, RENAMED_FROM } from '../model/cluster.js';
import { append } from '../model/memo.js';
import type { Source } from '../model/source.js';
import type { Problem } from '../problem/problem.js';
import { suggest } from '../problem/suggest.js';
import { locate } from '../yaml/origin.js';
import type { ClusterMemory } from './cluster-plan.js';

/** The clusters that claim each former name. */
export function formerNames({ clusters }: Source): Map<string, Cluster[]> {
  const claims = new Map<string, Cluster[]>();
  for (const cluster of clusters.values())
    if (cluster.renamedFrom !== undefined) append(claims, cluster.renamedFrom, cluster);
  return claims;
}

/** A history may pass to one cluster only, and only from one that is gone. */
export function renameProblem(
  { name, renamedFrom, origin }: Cluster,
  source: Source,
  claims: Map<string, Cluster[]>,
  memories: ReadonlyMap<string, ClusterMemory>,
): Problem | undefined {
  if (renamedFrom === undefined) return undefined;
  const refuse = (message: string): Problem => ({
    code: 'invalid-rename',
    message,
    position: locate(origin, 'metadata', 'annotations', RENAMED_FROM),
  });
  if (source.clusters.has(renamedFrom) || source.invalidClusters.has(renamedFrom)) {
    return refuse(`The cluster ${renamedFrom} still has a spec. Remove that spec, or this annotation.`);
  }
  const rival = claims.get(renamedFrom)?.find((other) => other.name !== name);
  if (rival)
    return refuse(`${rival.name} is also renamed from ${renamedFrom}. Remove the annotation from one of them.`);
  if (memories.size > 0 && !memories.has(name) && !memories.has(renamedFrom)) {
    return refuse(
      `No cluster ${JSON.stringify(renamedFrom)} was rendered. Correct or remove this annotation. ${suggest(renamedFrom, memories.keys())}`,
    );
  }
  return undefined;
}
