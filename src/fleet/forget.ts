import { changesTo } from '../output/changes.js';
import { writeLock } from '../output/lock.js';
import { fail, ProblemError } from '../problem/problem.js';
import { LOCK_FILE } from '../render/layout.js';
import { locate } from '../yaml/origin.js';
import { selectClusters } from './decide.js';
import { type StoreOptions, updateOutput } from './output-store.js';
import { loadSource } from './source-checkout.js';

/** Drops a retired cluster's output, and returns the deleted paths. Nothing in the cluster is deleted. */
export async function forgetCluster(name: string, options: StoreOptions = {}): Promise<string[]> {
  const { changes } = await updateOutput(options, async (previous) => {
    const remembered = [...previous.clusters.keys(), ...previous.damaged.keys()];
    selectClusters(
      remembered.map((known) => ({ name: known })),
      { clusters: [name] },
    );
    await requireRetired(name, options);

    const others = remembered.filter((other) => other !== name);
    const lock = writeLock(new Map(others.map((other) => [other, previous.lock.get(other)])));
    const wanted = {
      files: new Map([[LOCK_FILE, lock]]),
      folders: new Set<string>(),
      kept: new Set([...others, ...previous.forwarding]),
    };
    return { changes: changesTo(wanted, previous), commitMessage: () => Promise.resolve(`Forget cluster ${name}\n`) };
  });
  return changes.deletes;
}

// A cluster that is rendered again without its memory could be downgraded.
async function requireRetired(name: string, options: StoreOptions): Promise<void> {
  const { clusters, invalidClusters, unreadable } = await loadSource(options);
  const cluster = clusters.get(name) ?? [...clusters.values()].find(({ renamedFrom }) => renamedFrom === name);
  if (cluster || invalidClusters.has(name)) {
    const position = cluster ? locate(cluster.origin) : invalidClusters.get(name)?.[0]?.position;
    fail('cluster-in-use', `This spec still needs the output of ${name}. Delete the spec first.`, position);
  }
  if (unreadable.length > 0) {
    throw new ProblemError(...unreadable, {
      code: 'cluster-in-use',
      message: `The spec of ${name} may be in an unreadable file. Fix that first.`,
    });
  }
}
