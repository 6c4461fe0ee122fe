import { writeSnapshot } from '../../src/rollout/snapshot.js';

/**
 * The text of a snapshot, taken `at`, in which these clusters have been Ready `since` then at what is rendered now.
 * `cluster` and `module` change each cluster's and each module's entry.
 */
export function snapshotOf(fleet, clusters, { at, since = at, cluster = {}, module = {} }) {
  const { rendered } = fleet;
  return writeSnapshot(
    clusters.map((name) => ({
      name,
      contact: 'live',
      observedAt: at,
      modules: rendered.expectation(name).modules.map((entry) => ({
        name: entry.name,
        applied: entry.revision,
        state: 'Ready',
        healthy: true,
        healthySince: since,
        ...module,
      })),
      ...cluster,
    })),
  );
}
