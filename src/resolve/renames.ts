import { append } from '../memo/memo.js';
import { type Cluster, RENAMED_FROM } from '../model/cluster.js';
import type { Source } from '../model/source.js';
import { compareVersions } from '../model/version.js';
import type { Problem } from '../problem/problem.js';
import { suggest } from '../problem/suggest.js';
import type { ModuleExpectation } from '../record/expectation.js';
import { locate } from '../yaml/origin.js';
import type { ClusterMemory } from './cluster-plan.js';
import type { FleetMemory } from './resolve-fleet.js';

/**
 * A cluster's memory, with that of its former name until the rename is rendered.
 * There are two where the new name was rendered before it got its annotation, and either may have reached the cluster.
 */
export function memoryOf({ name, renamedFrom }: Cluster, { clusters }: FleetMemory): ClusterMemory | undefined {
  const own = clusters.get(name);
  const former = renamedFrom === undefined ? undefined : clusters.get(renamedFrom);
  if (!own || !former) return own ?? former;
  const modules = new Map(former.expectation.modules.map((module) => [module.name, module]));
  for (const module of own.expectation.modules)
    modules.set(module.name, safer(modules.get(module.name) ?? module, module));
  return { ...former, expectation: { ...former.expectation, modules: [...modules.values()] } };
}

function safer(a: ModuleExpectation, b: ModuleExpectation): ModuleExpectation {
  const higher = b.version && compareVersions(b.version, a.version ?? '0.0.0-0') > 0 ? b : a;
  return a.intent === 'release' || b.intent === 'release'
    ? { ...higher, intent: 'release', revision: undefined }
    : higher;
}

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
  { clusters: memories, damaged, forwarding }: FleetMemory,
): Problem | undefined {
  const refuse = (message: string): Problem => ({
    code: 'invalid-rename',
    message,
    position: locate(origin, 'metadata', 'annotations', RENAMED_FROM),
  });
  if (renamedFrom === undefined) {
    if (!forwarding.has(name)) return undefined;
    return refuse(
      `${name} was renamed, and its history went with it. To undo that, annotate it with ${RENAMED_FROM} and the other name. If it is a new cluster, delete clusters/${name} from the output.`,
    );
  }
  if (source.clusters.has(renamedFrom) || source.invalidClusters.has(renamedFrom)) {
    return refuse(`The cluster ${renamedFrom} still has a spec. Remove that spec, or this annotation.`);
  }
  if (damaged.has(renamedFrom)) return refuse(`The output of ${renamedFrom} is damaged. Restore it first.`);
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
