import { type ClusterSelection, selectClusters } from '../fleet/decide.js';
import { Memo } from '../memo/memo.js';
import type { Cluster } from '../model/cluster.js';
import type { Source } from '../model/source.js';
import { fail, type Problem, ProblemError } from '../problem/problem.js';
import { locate, type Origin } from '../yaml/origin.js';

export interface ChosenClusters {
  clusters: Cluster[];
  /** Faults in files that the selection may have meant too. */
  warnings: Problem[];
}

/** The clusters to edit. With an empty selection, all of them. */
export function chooseClusters(source: Source, selection: ClusterSelection): ChosenClusters {
  const { invalidClusters, unreadable } = source;
  const missing = selection.clusters?.filter((name) => !source.clusters.has(name)) ?? [];
  const causes = missing.flatMap((name) => invalidClusters.get(name) ?? unreadable);
  if (causes.length > 0) throw new ProblemError(...new Set(causes));

  // A landscape has no Kyma file, so a selector does not pick it.
  const all = [...source.clusters.values()]
    .filter(({ catalog }) => !catalog || selection.clusters)
    .map((cluster) => ({ name: cluster.name, cluster }));
  const clusters = selectClusters(all, selection).map(({ cluster }) => cluster);
  if (clusters.length === 0) fail('empty-selection', 'The source has no valid Kyma. Add one for each cluster.');
  refuseSharedSpecs(source, clusters);
  const faults = selection.clusters ? [] : [...unreadable, ...[...invalidClusters.values()].flat()];
  return {
    clusters: clusters.sort((a, b) => (a.name < b.name ? -1 : 1)),
    warnings: faults.map((fault) => ({ ...fault, message: `Left out of the selection: ${fault.message}` })),
  };
}

// A Kyma named `default` takes its file's name, so symbolic links can make several clusters of one spec.
function refuseSharedSpecs({ clusters, tree }: Source, chosen: Cluster[]): void {
  if (chosen.length === clusters.size) return;
  const targets = new Memo<string, string>();
  const placeOf = ({ source: { file }, document, path }: Origin): string =>
    [targets.get(file, () => tree.follow(file)), document, ...path].join('\0');
  const edited = new Map(chosen.map((cluster) => [placeOf(cluster.origin), cluster]));
  const isChosen = new Set(chosen);
  for (const other of clusters.values()) {
    const twin = !isChosen.has(other) && edited.get(placeOf(other.origin));
    if (!twin) continue;
    const message = `${twin.name} and ${other.name} share one file through a symbolic link. Choose both, or replace the link with a copy.`;
    fail('ambiguous-edit', message, locate(twin.origin));
  }
}
