import pLimit from 'p-limit';
import { DIGEST_ANNOTATION } from '../../record/names.js';
import { describeObject, identityKey, isCrd } from '../../record/object.js';
import { crdNameOf, type ModuleRecord, type RecordedObject } from '../../record/record.js';
import { instanceView, readCrd } from '../cluster/instances.js';
import type { View } from '../cluster/reader.js';
import type { ModuleContext } from './context.js';
import { type Finding, processing, READY, worstOf } from './finding.js';
import { isWorkload, workloadHealth } from './workload-health.js';

// A Deployment's default progress deadline. Other workloads have none, and the agent may not read pods.
const UNREADY_MINUTES = 10;
const PARALLEL_READS = 6;

/** Whether the engine has applied every object of a revision, and its workloads have rolled out. */
export async function checkRollout(context: ModuleContext, record: ModuleRecord): Promise<Finding> {
  const { objects } = record;
  const [crds, workloads] = await Promise.all([
    Promise.all(objects.filter(isCrd).map((crd) => checkCrd(context, record, crd))),
    Promise.all(objects.filter(isWorkload).map((workload) => checkWorkload(context, workload))),
  ]);
  const watched = worstOf([...crds, ...workloads]);
  if (watched.state !== 'Ready') return watched;
  return checkApplied(
    context,
    objects.filter((object) => !isCrd(object) && !isWorkload(object)),
  );
}

/** The API server refuses such a CRD, and the engine then applies nothing else of the revision. */
export function refusedUpgrade(crd: string, dropped: readonly string[]): Finding | undefined {
  if (dropped.length === 0) return undefined;
  const versions = dropped.join(', ');
  return {
    state: 'Error',
    message: `The CRD ${crd} cannot be applied: it drops ${versions}, which the cluster lists in status.storedVersions. Migrate the stored objects and remove ${versions} from that list, or go back to the earlier version in git.`,
  };
}

async function checkCrd({ cache }: ModuleContext, record: ModuleRecord, object: RecordedObject): Promise<Finding> {
  const crd = await readCrd(cache, object.name);
  if (crd?.digest !== object.digest) {
    const versions = record.definedKinds.find((kind) => crdNameOf(kind) === object.name)?.versions;
    return (
      refusedUpgrade(object.name, crd?.stored.filter((version) => !versions?.includes(version)) ?? []) ??
      notApplied(object)
    );
  }
  if (crd.terminating) return processing(`The CRD ${object.name} is being deleted.`);
  return crd.established ? READY : processing(`The CRD ${object.name} is not established yet.`);
}

function workloadView(kind: string): View<{ digest?: string; health: Finding }> {
  return {
    name: 'workload',
    project: (object) => ({
      digest: object.metadata.annotations?.[DIGEST_ANNOTATION],
      health: workloadHealth(kind, object),
    }),
  };
}

async function checkWorkload({ cache, progress, wakeAt }: ModuleContext, object: RecordedObject): Promise<Finding> {
  const live = await cache.one(object, workloadView(object.kind));
  if (live?.digest !== object.digest) return notApplied(object);
  const { state, message } = live.health;
  const key = identityKey(object);
  if (state === 'Ready') {
    progress.unreadySince.delete(key);
    return READY;
  }
  const since = progress.unreadySince.get(key) ?? Date.now();
  progress.unreadySince.set(key, since);
  const deadline = since + UNREADY_MINUTES * 60_000;
  if (state === 'Error' || Date.now() < deadline) {
    if (state !== 'Error') wakeAt(deadline);
    return { state, message: `${describeObject(object)} ${message}.` };
  }
  return {
    state: 'Error',
    message: `${describeObject(object)} ${message} after ${UNREADY_MINUTES} minutes. Check its pods.`,
  };
}

/** Each object is read until it has been seen once. Only the first that is missing gets a watch. */
async function checkApplied({ cache, fresh, progress }: ModuleContext, objects: RecordedObject[]): Promise<Finding> {
  const { applied, awaited } = progress;
  const unseen = (): RecordedObject[] => objects.filter((object) => !applied.has(identityKey(object)));
  const look = async (object: RecordedObject): Promise<boolean> => {
    const key = identityKey(object);
    const live = await (awaited.has(key) ? cache : fresh).one(object, instanceView(object));
    if (live?.digest === object.digest) applied.add(key);
    return applied.has(key);
  };
  const limit = pLimit(PARALLEL_READS);
  for (;;) {
    const [first] = unseen();
    if (!first) return READY;
    if (awaited.has(identityKey(first)) && !(await look(first))) return notApplied(first);
    await Promise.all(unseen().map((object) => limit(look, object)));
    for (const missing of unseen().slice(0, 1)) awaited.add(identityKey(missing));
  }
}

function notApplied(object: RecordedObject): Finding {
  return processing(`Waiting for the engine to apply ${describeObject(object)}.`);
}
