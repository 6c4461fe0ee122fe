import type { Cluster } from '../model/cluster.js';
import type { LastEntry } from './removal.js';

/** A cluster's spec as one commit changed it. It has no `cluster` where it was invalid or unreadable. */
export interface Sighting {
  commit: string;
  cluster?: Cluster;
}

/**
 * The last state of a vanished entry, from sightings that are ordered newest first.
 * Branches have no order among themselves, so a doubt stands until a descendant commit has the entry managed.
 */
export function lastEntryIn(
  sightings: readonly Sighting[],
  module: string,
  descends: (commit: string, from: string) => boolean,
): LastEntry {
  const states = sightings.map(({ commit, cluster }) => ({
    commit,
    readable: cluster !== undefined,
    entry: cluster?.modules?.find(({ name }) => name === module),
  }));
  const managed = states.filter(({ entry }) => entry?.managed);
  const standing = states.filter(({ commit }) => !managed.some((later) => descends(later.commit, commit)));

  const unmanaged = standing.find(({ entry }) => entry?.managed === false)?.entry;
  if (unmanaged) return unmanaged;
  if (standing.some(({ readable }) => !readable)) return 'unknown';
  const entries = standing.flatMap(({ entry }) => entry ?? []);
  return entries.find(({ policy }) => policy === 'Ignore') ?? entries[0] ?? 'unchanged';
}
