import { ifNotFound } from '../../kube/error.js';
import { AGENT_USER, ALLOW_DELETE_ANNOTATION, recordName } from '../../record/control.js';
import { textAt } from '../../record/fields.js';
import { describeObject, identityKey } from '../../record/object.js';
import type { ObjectAddress, RecordedObject } from '../../record/record.js';
import { CONFIG_MAPS, type Grant, RBAC_API, type StoredRecord } from '../cluster/control-state.js';
import { type Instance, instanceView, kindOf, locateKind, readCrd } from '../cluster/instances.js';
import type { ModuleContext } from './context.js';
import { grantFor } from './installation.js';
import { isWorkload } from './workload-health.js';

// Every deletion that the agent makes is in this file.

/** A last look at the live cluster before a deletion. It throws to stop it. */
export type LastCheck = () => Promise<void>;

export async function deleteObject(
  context: ModuleContext,
  address: ObjectAddress,
  uid: string | undefined,
): Promise<void> {
  await context.confirmOrders();
  context.log.info({ object: describeObject(address) }, 'deleting');
  await context.client.delete(address, uid);
}

/** Why nothing may be deleted yet: a record that has not arrived could list an object that looks unwanted. */
export function incompleteInventory({ control, expectation }: ModuleContext): string | undefined {
  const [unreadable] = control.unreadableRecords;
  if (unreadable)
    return `The record ${unreadable.name} cannot be read. Upgrade the agent, or delete that ConfigMap so that the engine restores it.`;
  const stored = new Set(control.records.map(({ name }) => name));
  const late = expectation.modules.find(({ name, revision }) => revision && !stored.has(recordName(name, revision)));
  return (
    late && `Nothing is deleted until the engine has applied ${late.name} ${late.revision}, which may share objects.`
  );
}

/** Deletes webhooks, then workloads, then the rest. Gives the objects of the first step that have not gone yet. */
export async function disposeInOrder(
  context: ModuleContext,
  objects: readonly RecordedObject[],
  lastCheck: LastCheck,
): Promise<RecordedObject[]> {
  // A webhook or an API without its backend would refuse requests, the later deletions among them.
  const stepOf = (object: RecordedObject): number =>
    /^(\w+WebhookConfiguration|APIService)$/.test(object.kind) ? 0 : isWorkload(object) ? 1 : 2;
  for (const step of [0, 1, 2]) {
    const remaining: RecordedObject[] = [];
    for (const object of objects.filter((candidate) => stepOf(candidate) === step)) {
      if (!(await dispose(context, object, lastCheck))) remaining.push(object);
    }
    if (remaining.length > 0) return remaining;
  }
  return [];
}

/** Tells whether the object has gone, or is not ours. */
async function dispose(context: ModuleContext, object: RecordedObject, lastCheck: LastCheck): Promise<boolean> {
  const { progress, cache, fresh } = context;
  const key = identityKey(object);
  if (progress.disposed.has(key)) return true;
  // An old record can name an API version that is no longer served, and whose 404 would pass for "gone".
  const kind = await locateKind(cache, kindOf(object), object.apiVersion);
  const address = kind && { ...object, apiVersion: kind.apiVersion };
  const look = async (): Promise<Instance | undefined> => {
    const live = address && (await (progress.awaited.has(key) ? cache : fresh).one(address, instanceView(address)));
    return live?.digest === undefined ? undefined : live;
  };
  let live = await look();
  if (live && !live.terminating) {
    await lastCheck();
    await deleteObject(context, live, live.uid);
    live = await look();
  }
  if (live && !progress.awaited.has(key)) {
    progress.awaited.add(key);
    live = await look();
  }
  if (!live) progress.disposed.add(key);
  return !live;
}

/** Freezes CRDs, looks once more, and deletes them. Gives those that have not gone yet. */
export async function disposeCrds(
  context: ModuleContext,
  crds: readonly RecordedObject[],
  lastCheck: LastCheck,
): Promise<RecordedObject[]> {
  const { installation, control, cache, fresh, freezer } = context;
  const states = await Promise.all(crds.map(({ name }) => readCrd(cache, name)));
  const remaining = crds.filter((_, index) => states[index]?.digest !== undefined);
  const standing = crds.filter((_, index) => states[index]?.digest !== undefined && !states[index].terminating);
  if (standing.length === 0) return remaining;
  const names = standing.map(({ name }) => name);
  const settledAt = await freezer.freeze(installation.module, names, control.frozen);
  if (Date.now() < settledAt) {
    context.wakeAt(settledAt);
    return remaining;
  }
  try {
    await lastCheck();
    for (const crd of standing) {
      const live = await fresh.one(crd, instanceView(crd));
      if (live?.digest === undefined || live.terminating) continue;
      await freezer.confirm([crd.name]);
      await passGuard(context, crd);
      await deleteObject(context, crd, live.uid);
    }
  } catch (error) {
    freezer.giveUp(names);
    throw error;
  }
  return remaining;
}

/** The admission policy knows the agent by its ServiceAccount. Run under another identity, it needs the override. */
async function passGuard({ client }: ModuleContext, crd: ObjectAddress): Promise<void> {
  const apiVersion = 'authentication.k8s.io/v1';
  const review = await client.create(
    { apiVersion, plural: 'selfsubjectreviews' },
    { apiVersion, kind: 'SelfSubjectReview' },
  );
  if (textAt(review.status, 'userInfo', 'username') === AGENT_USER) return;
  await client.patch(crd, { metadata: { annotations: { [ALLOW_DELETE_ANNOTATION]: 'true' } } }).catch(ifNotFound);
}

/** The record goes first: a crash then leaves a spare grant, and never an inventory that the agent cannot act on. */
export async function dropRecord(context: ModuleContext, { name, uid, record }: StoredRecord): Promise<void> {
  const address = { ...CONFIG_MAPS, name };
  await deleteObject(context, address, uid);
  context.cache.deleted(address);
  const grant = grantFor(context.installation.grants, record);
  if (grant) await dropGrant(context, grant);
}

/** The ClusterRole goes last, since it carries the right to delete all three. */
export async function dropGrant(context: ModuleContext, grant: Grant): Promise<void> {
  for (const namespace of grant.namespaces) {
    for (const kind of ['RoleBinding', 'Role']) {
      const address = { apiVersion: RBAC_API, kind, plural: `${kind.toLowerCase()}s`, namespace, name: grant.name };
      await deleteObject(context, address, undefined);
    }
  }
  await deleteObject(context, grant, grant.uid);
  context.cache.deleted(grant);
}
