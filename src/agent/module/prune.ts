import { describeObject, identityKey, isCrd } from '../../record/object.js';
import { crdNameOf, isVolume, type ModuleRecord, namespacesOf, type RecordedObject } from '../../record/record.js';
import type { StoredRecord } from '../cluster/control-state.js';
import type { Instance } from '../cluster/instances.js';
import type { Reader } from '../cluster/reader.js';
import { firstNames, listKinds } from './blockers.js';
import type { ModuleContext } from './context.js';
import { disposeCrds, disposeInOrder, dropRecord, incompleteInventory } from './disposal.js';
import { type Finding, processing, READY, Waiting, worstOf } from './finding.js';
import { isSame, keysOf } from './installation.js';
import { isOwnedBy } from './ownership.js';
import { listClaims } from './volumes.js';

/** Deletes what only the module's earlier revisions list. Call it once the current one has rolled out. */
export async function pruneUpgrade(context: ModuleContext, current: StoredRecord): Promise<Finding> {
  const { records, intent, foreign } = context.installation;
  // A record written after the intent is the next revision, which the engine is still applying.
  const superseded = records.filter((stored) => stored !== current && stored.written < (intent?.written ?? 0));
  if (superseded.length === 0) return READY;
  const wait = incompleteInventory(context);
  if (wait) return { state: 'Ready', message: wait };
  const standing = records.filter((stored) => !superseded.includes(stored)).map(({ record }) => record);
  const kept = keysOf([...standing, ...foreign].flatMap(({ objects }) => objects));
  const findings: Finding[] = [];
  for (const stored of superseded) {
    const pending = context.installation.granted.includes(stored)
      ? await pruneRecord(context, stored.record, kept)
      : [];
    findings.push(...pending);
    if (pending.length === 0 && !aloneCoversCR(context, stored, current)) await dropRecord(context, stored);
  }
  return worstOf(findings);
}

/** Gives a finding for each thing that is still there. */
async function pruneRecord(context: ModuleContext, record: ModuleRecord, kept: Set<string>): Promise<Finding[]> {
  const { installation, progress, cache, fresh } = context;
  const dropped = record.objects.filter(
    (object) => !kept.has(identityKey(object)) && !isVolume(object) && !isSame(object, installation.remembered),
  );
  const objects = dropped.filter((object) => !isCrd(object) && !progress.disposed.has(identityKey(object)));
  // Kubernetes would delete a claim along with its owner.
  const owningClaims = async (reader: Reader, candidates: RecordedObject[]): Promise<RecordedObject[]> => {
    const claims = await listClaims(reader, namespacesOf(candidates));
    return candidates.filter((object) => claims.some((claim) => isOwnedBy(claim, object)));
  };
  const spared = await owningClaims(cache, objects);
  const unwanted = objects.filter((object) => !spared.includes(object));
  const going = await disposeInOrder(context, unwanted, async () => requireNone(await owningClaims(fresh, unwanted)));
  if (going.length > 0) return going.map(goingAway);

  const instancesOf = (reader: Reader, crds: RecordedObject[]): Promise<Instance[]> =>
    listKinds(
      reader,
      record.definedKinds.filter((kind) => crds.some(({ name }) => name === crdNameOf(kind))),
    );
  const findings = spared.map((object) => keptFor(object, 'it owns a volume claim'));
  const empty: RecordedObject[] = [];
  for (const crd of dropped.filter(isCrd)) {
    const [first] = firstNames(await instancesOf(cache, [crd]));
    if (first) findings.push(keptFor(crd, `it has objects, such as ${first}`));
    else empty.push(crd);
  }
  const goingCrds = await disposeCrds(context, empty, async () => requireNone(await instancesOf(fresh, empty)));
  return [...findings, ...goingCrds.map(goingAway)];
}

/** Where a new version names another default CR, only the old grant lets the agent patch and delete the one in use. */
function aloneCoversCR({ installation }: ModuleContext, stored: StoredRecord, current: StoredRecord): boolean {
  const covers = ({ record }: StoredRecord): boolean =>
    record.moduleCRs.some((cr) => isSame(cr, installation.remembered));
  return !covers(current) && installation.granted.findLast(covers) === stored;
}

function requireNone(found: readonly (Instance | RecordedObject)[]): void {
  if (found[0]) throw new Waiting(`Pruning stopped at ${describeObject(found[0])}, which is in use.`);
}

function goingAway(object: RecordedObject): Finding {
  return processing(`Pruning ${describeObject(object)}.`);
}

function keptFor(object: RecordedObject, reason: string): Finding {
  return {
    state: 'Ready',
    message: `${describeObject(object)} is no longer part of the module, and stays while ${reason}.`,
  };
}
