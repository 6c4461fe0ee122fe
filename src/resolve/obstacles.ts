import { refusedFields } from '../manifest/immutable.js';
import { inventoryOf } from '../manifest/inventory.js';
import { stampedDigest } from '../manifest/stamp.js';
import type { Risk } from '../model/settings/modules.js';
import { describeObject, isCrd, type KubeObject, type ObjectIdentity } from '../record/object.js';
import { isVolume } from '../record/record.js';
import { droppedVersions } from './stored-versions.js';

const MOST_NAMED = 5;

/** Why a revision must not be applied as it is. */
export interface Obstacle {
  risk: Risk;
  /** Goes after the name of the module. */
  fault: string;
  /** What to do, given the entry in the settings that accepts the risk. */
  remedy: (entry: string) => string;
}

export function obstaclesBetween(
  before: readonly KubeObject[],
  after: readonly KubeObject[],
  stored: Map<string, string[]>,
): Obstacle[] {
  return [...immutableChanges(before, after), ...storedVersionDrops(stored, after)];
}

function immutableChanges(before: readonly KubeObject[], after: readonly KubeObject[]): Obstacle[] {
  const oldObjects = inventoryOf(before);
  const changes = [...inventoryOf(after)].flatMap(([key, { identity, object }]) => {
    const old = oldObjects.get(key)?.object;
    const fields = old && stampedDigest(old) !== stampedDigest(object) ? refusedFields(old, object, after) : [];
    return fields.length > 0 ? [{ identity, text: `${fields.join(' and ')} of ${describeObject(identity)}` }] : [];
  });
  if (changes.length === 0) return [];
  const holdsData = changes.some(({ identity }) => isCrd(identity) || isVolume(identity));
  return [
    {
      risk: 'immutable-field',
      fault: `changes ${list(changes.map(({ text }) => text))}, which Kubernetes refuses`,
      remedy: (entry) =>
        `Keep the old value with a patch. Or add "${entry}" to the settings, then delete the old ${changes.length > 1 ? 'objects' : 'object'} in each cluster, for the engine to create anew.${holdsData ? ' That destroys data, so back it up first.' : ''}`,
    },
  ];
}

function storedVersionDrops(stored: Map<string, string[]>, after: readonly KubeObject[]): Obstacle[] {
  const drops = [...droppedVersions(stored, after)].map(([crd, names]) => `${names.join(' and ')} from the CRD ${crd}`);
  if (drops.length === 0) return [];
  return [
    {
      risk: 'crd-version',
      fault: `drops ${list(drops)}, which may still be stored`,
      remedy: (entry) =>
        `Where the CRD's status.storedVersions lists it, migrate the objects and take it off that list. Then add "${entry}" to the settings.`,
    },
  ];
}

/** A file that was cut short still parses, and the agent would prune what it lost. */
export function lostObjects(lost: readonly ObjectIdentity[]): Obstacle[] {
  if (lost.length === 0) return [];
  return [
    {
      risk: 'lost-object',
      fault: `has lost ${list(lost.map(describeObject))} without a new version`,
      remedy: (entry) => `Restore the manifest, or raise the version, or add "${entry}" to the settings.`,
    },
  ];
}

function list(items: string[]): string {
  return (
    items.slice(0, MOST_NAMED).join(', ') + (items.length > MOST_NAMED ? ` and ${items.length - MOST_NAMED} more` : '')
  );
}
