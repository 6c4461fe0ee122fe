import { versionsOf } from '../manifest/crd.js';
import { isCrd, type KubeObject } from '../record/object.js';

/** API versions, by the name of their CRD. */
export type VersionsByCrd = Record<string, string[]>;

/**
 * The API versions in which a cluster may have stored objects: the storage version, the older ones, and those that
 * earlier revisions left. Older ones count since a cluster may have run the module long before its first render.
 */
export function mayBeStored(objects: readonly KubeObject[], leftOver: VersionsByCrd = {}): Map<string, string[]> {
  const stored = new Map(Object.entries(leftOver));
  for (const crd of objects.filter(isCrd)) {
    const versions = versionsOf(crd);
    const storage = versions.find((version) => version.storage)?.name ?? '';
    const implied = versions.map(({ name }) => name).filter((name) => name === storage || !isNewer(name, storage));
    stored.set(crd.metadata.name, [...new Set([...implied, ...(stored.get(crd.metadata.name) ?? [])])].sort());
  }
  return stored;
}

/** For each CRD among the objects, the stored versions that it lacks. The API server refuses such a CRD. */
export function droppedVersions(stored: Map<string, string[]>, objects: readonly KubeObject[]): Map<string, string[]> {
  const dropped = objects.filter(isCrd).map((crd): [string, string[]] => {
    const kept = versionsOf(crd).map(({ name }) => name);
    return [crd.metadata.name, stored.get(crd.metadata.name)?.filter((name) => !kept.includes(name)) ?? []];
  });
  return new Map(dropped.filter(([, names]) => names.length > 0));
}

/**
 * What must be remembered once `objects` are applied, since they do not tell it: a newer version that was once the
 * storage version, or the versions of a CRD that stays behind with its instances.
 */
export function leftOverVersions(
  stored: Map<string, string[]>,
  objects: readonly KubeObject[],
): VersionsByCrd | undefined {
  const [implied, dropped] = [mayBeStored(objects), droppedVersions(stored, objects)];
  const left = [...stored]
    .map(
      ([crd, names]) =>
        [crd, names.filter((name) => !implied.get(crd)?.includes(name) && !dropped.get(crd)?.includes(name))] as const,
    )
    .filter(([, names]) => names.length > 0);
  return left.length > 0 ? Object.fromEntries(left) : undefined;
}

// In the order of their making, in which v2alpha1 follows v1. A name of another form could be of any age.
function isNewer(name: string, other: string): boolean {
  const [a, b] = [name, other].map((version) => {
    const [, major, stage = 'stable', minor = 0] = /^v(\d+)(?:(alpha|beta)(\d+))?$/.exec(version) ?? [];
    return Number(major) * 1e6 + ['alpha', 'beta', 'stable'].indexOf(stage) * 1e4 + Number(minor);
  });
  return Number(a) > Number(b);
}
