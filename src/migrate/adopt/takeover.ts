// Moves one object from its installer's field manager to the engine's.
import pRetry from 'p-retry';
import type { KubeClient, LiveObject } from '../../kube/client.js';
import { hasStatus, ifNotFound } from '../../kube/error.js';
import { stampedDigest } from '../../manifest/stamp.js';
import { fail } from '../../problem/problem.js';
import { describeObject, isNamespace, type KubeObject, valueAt } from '../../record/object.js';
import type { ObjectAddress } from '../../record/record.js';
import { type Change, changesBetween } from './changes.js';
import { ownershipsOf, withoutFieldsOf, withOwnerships } from './fields.js';
import { INSTALLER_MARKS, installersOf, withoutMarks } from './installers.js';

export interface Managers {
  engine: string;
  /** Installers beyond those that are known. */
  others: readonly string[];
}

export interface Takeover {
  wanted: KubeObject;
  /** Unset where the cluster lacks the object. */
  found?: { address: ObjectAddress; live: LiveObject };
  /** The field managers to release. */
  from: string[];
  /** The engine has it, and no installer does. */
  isDone: boolean;
  changes: Change[];
}

/** Asks the API server what the object would become. Writes nothing. */
export function rehearse(client: KubeClient, wanted: KubeObject, managers: Managers): Promise<Takeover> {
  return onLatest(async () => {
    const address = await client.discovery.addressOf({ ...wanted, ...wanted.metadata }).catch(ifNotFound);
    const live = address && (await client.get(address));
    if (!address || !live) return { wanted, from: [], isDone: false, changes: [] };
    if (live.metadata.deletionTimestamp) {
      fail('being-deleted', `${describeObject(address)} is being deleted. Find out who deletes the module first.`);
    }
    const found = { address, live };
    if (isEngines(live, managers) && installersOf(live, managers.others).length === 0) {
      return { wanted, found, from: [], isDone: true, changes: [] };
    }
    const applied = await asEngine(client, wanted, live, managers, true);
    const outcome = await client.replace(address, released(applied, managers), { dryRun: true });
    const from = installersOf(live, managers.others).map(({ manager }) => manager);
    return { wanted, found, from, isDone: false, changes: changesBetween(live, outcome) };
  });
}

/** Two writes. After the first, the engine and the installer share the object, which is harmless. */
export function takeOver(client: KubeClient, { wanted, found, changes }: Takeover, managers: Managers): Promise<void> {
  return onLatest(async () => {
    if (!found) return;
    const { address } = found;
    const live = await client.get(address);
    const rehearsed = changes.map(({ field }) => field);
    if (
      !live ||
      live.metadata.uid !== found.live.metadata.uid ||
      changesBetween(found.live, live).some(({ field, restarts }) => restarts && !rehearsed.includes(field))
    ) {
      fail('changed-meanwhile', `${describeObject(address)} has changed since the dry run. Run adopt again.`);
    }
    const applied = await asEngine(client, wanted, live, managers, false);
    if (installersOf(applied, managers.others).length > 0) await client.replace(address, released(applied, managers));
  });
}

/** Controllers write an object's status all the time, and each such write makes ours conflict. */
export function onLatest<T>(step: () => Promise<T>): Promise<T> {
  return pRetry(step, { retries: 5, minTimeout: 50, shouldRetry: (error) => hasStatus(error, 409) });
}

function isEngines(live: KubeObject, { engine }: Managers): boolean {
  // The same engine may have applied it for somebody else, and then it lacks our stamp.
  const isOurs = isNamespace(live) || stampedDigest(live) !== undefined;
  return isOurs && ownershipsOf(live).some(({ manager, operation }) => manager === engine && operation === 'Apply');
}

// Where the engine has applied this very content, to apply it again would only drop the engine's tracking labels.
async function asEngine(
  client: KubeClient,
  wanted: KubeObject,
  live: LiveObject,
  managers: Managers,
  dryRun: boolean,
): Promise<LiveObject> {
  if (isEngines(live, managers) && stampedDigest(live) === stampedDigest(wanted)) return live;
  // With its version, an object that has just been deleted is not created.
  const { uid, resourceVersion } = live.metadata;
  const pinned = { ...wanted, metadata: { ...wanted.metadata, uid, resourceVersion } };
  return client.apply(pinned, { fieldManager: managers.engine, force: true, dryRun });
}

function released(object: LiveObject, { others }: Managers): LiveObject {
  const leaving = installersOf(object, others);
  const staying = ownershipsOf(object).filter((ownership) => !leaving.includes(ownership));
  const pruned = withoutFieldsOf(object, leaving);
  // Other modules and workloads count on a Namespace's labels, so it loses the installer's marks alone.
  const isGone = (mark: string): boolean =>
    ['labels', 'annotations'].every((map) => valueAt(pruned.metadata, map, mark) === undefined);
  return withOwnerships(isNamespace(object) ? withoutMarks(object, INSTALLER_MARKS.filter(isGone)) : pruned, staying);
}
