import { picks, type Settings } from '../model/settings/settings.js';
import { readRendered } from '../output/read-revision.js';
import { problemsOf } from '../problem/problem.js';
import { CLUSTER_KEY } from '../record/names.js';
import type { Labels } from '../record/object.js';
import { statePath } from '../render/layout.js';
import type { ClusterPlan } from '../resolve/cluster-plan.js';
import type { Tree } from '../source/tree.js';

/** A cluster is in the first wave that picks it. One that none picks, as after losing a label, goes after all. */
export function waveIndexOf({ waves = [] }: Settings, labels: Labels): number {
  const index = waves.findIndex((wave) => picks(wave, labels));
  return index < 0 ? waves.length : index;
}

/** A cluster whose spec is invalid or gone still runs, and keeps the labels that it was last rendered with. */
export function labelsOf({ name, cluster }: ClusterPlan, previous: Tree): Labels | undefined {
  if (cluster) return cluster.labels;
  try {
    const [kyma] = readRendered(previous, statePath(name)) ?? [];
    return kyma && { ...kyma.metadata?.labels, [CLUSTER_KEY]: name };
  } catch (error) {
    problemsOf(error);
    return undefined;
  }
}
