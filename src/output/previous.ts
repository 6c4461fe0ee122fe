import { isClusterName } from '../model/cluster.js';
import { fail, type Problem, problemsOf } from '../problem/problem.js';
import { HEADER } from '../record/names.js';
import { damaged, readExpectation } from '../render/expectation-block.js';
import { LOCK_FILE, statePath, syncPath } from '../render/layout.js';
import type { ClusterMemory } from '../resolve/cluster-plan.js';
import type { FleetMemory } from '../resolve/resolve-fleet.js';
import { readText, startOf, type Tree } from '../source/tree.js';
import { type Lock, readLock } from './lock.js';

/** A rendered tree: what `get` shows, and what the next render remembers. */
export interface RenderedOutput extends FleetMemory {
  tree: Tree;
  lock: Lock;
  warnings: Problem[];
}

export function readOutput(tree: Tree): RenderedOutput {
  const lockText = tree.read(LOCK_FILE)?.toString();
  const lock = lockText === undefined ? undefined : readLock(lockText);
  const clusters = new Map<string, ClusterMemory>();
  const damagedClusters = new Map<string, Problem[]>();
  const forwarding = new Set<string>();

  const names = new Set([...tree.list('clusters').map(({ name }) => name), ...(lock?.keys() ?? [])]);
  for (const name of [...names].filter(isClusterName).sort()) {
    try {
      const memory = readCluster(tree, name, lock);
      if (memory) clusters.set(name, memory);
      else if (readText(tree, syncPath(name))?.text.startsWith(HEADER)) forwarding.add(name);
    } catch (error) {
      damagedClusters.set(name, problemsOf(error));
    }
  }

  const isLost = !lock && clusters.size + damagedClusters.size > 0;
  if (!lock && !isLost && lockText !== undefined) refuseForeignFile(LOCK_FILE);
  return {
    tree,
    lock: lock ?? new Map<string, undefined>(),
    clusters,
    damaged: damagedClusters,
    forwarding,
    warnings: isLost ? [lostLock()] : [],
  };
}

export function isEmpty({ clusters, damaged }: RenderedOutput): boolean {
  return clusters.size + damaged.size === 0;
}

export function refuseForeignFile(path: string): never {
  return fail(
    'foreign-file',
    'This path in the output is needed, but kyma-gitops did not write what is there. Move it away.',
    startOf(path),
  );
}

function readCluster(tree: Tree, name: string, lock: Lock | undefined): ClusterMemory | undefined {
  const state = readText(tree, statePath(name));
  if (state?.text.startsWith(HEADER)) return { name, expectation: readExpectation(state), commit: lock?.get(name) };
  return lock?.has(name) ? damaged(statePath(name), state ? 'is damaged' : 'is missing') : undefined;
}

function lostLock(): Problem {
  const message =
    "The lock is missing or damaged, and is rebuilt from the clusters' files. Removals in this run need approval.";
  return { code: 'lost-lock', message, position: startOf(LOCK_FILE) };
}
