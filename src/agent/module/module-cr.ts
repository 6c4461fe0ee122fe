import type { LiveObject } from '../../kube/client.js';
import { hasStatus } from '../../kube/error.js';
import { digestOf } from '../../record/digest.js';
import { MEMORY_FORMAT } from '../../record/memory.js';
import { mergePatch } from '../../record/merge-patch.js';
import { describeObject, groupOf, type KubeObject } from '../../record/object.js';
import type { ModuleRecord, ObjectAddress } from '../../record/record.js';
import { readControlState } from '../cluster/control-state.js';
import { kindOf, locateKind } from '../cluster/instances.js';
import type { Reader, View } from '../cluster/reader.js';
import type { ModuleContext } from './context.js';
import { crHealth } from './cr-health.js';
import { type Finding, processing, READY, Waiting, worstOf } from './finding.js';
import { installationOf, isOfKind } from './installation.js';
import { remember } from './notes.js';
import { firstDifference } from './settings.js';

const SILENT_MINUTES = 5;

const CR_VIEW: View<LiveObject> = {
  name: 'module-cr',
  project: (cr) => ({ ...cr, metadata: { ...cr.metadata, managedFields: undefined } }),
  significant: (cr) => ({ ...cr, metadata: { ...cr.metadata, resourceVersion: undefined } }),
};

interface WantedCR {
  address: ObjectAddress;
  body: KubeObject;
}

interface FoundCR {
  address: ObjectAddress;
  live: LiveObject;
}

/** Creates or adopts the module CR once, keeps its settings applied, and reads its health. */
export async function tendModuleCR(context: ModuleContext, record: ModuleRecord, rolledOut: boolean): Promise<Finding> {
  const { expected, installation, readOnly, cache } = context;
  const wanted = wantedCR(context, record);
  if (!wanted) return READY;
  const managed = expected.policy !== 'Ignore';
  const mayWrite = rolledOut && !readOnly;
  const { remembered } = installation;
  const settled = remembered !== undefined && !remembered.lapsed;
  // An earlier revision's CR may predate the memory of it.
  const candidates = settled
    ? [remembered]
    : [...(remembered ? [remembered] : []), wanted.address, ...earlierDefaults(context, wanted.address)];
  let found = await findFirst(cache, candidates, wanted.address.apiVersion);
  if (managed && !settled) {
    if (!mayWrite)
      return found
        ? health(context, record, found)
        : processing(`${describeObject(wanted.address)} is not created yet.`);
    found = await createOrAdopt(context, wanted, candidates);
  }
  if (!found) {
    if (!managed) return READY;
    const name = describeObject(remembered ?? wanted.address);
    return {
      state: 'Warning',
      message: `${name} was deleted, and is created only once. Create it again, or set customResourcePolicy: Ignore.`,
    };
  }
  const cr = found;
  const settings = mayWrite ? await context.attempt('Error', () => applySettings(context, cr)) : READY;
  return worstOf([settings, health(context, record, cr)]);
}

function wantedCR({ expected }: ModuleContext, record: ModuleRecord): WantedCR | undefined {
  const body = expected.moduleCR?.replacement ?? record.defaultCR;
  if (!body) return undefined;
  const address = addressIn(record, body);
  if (address) return { address: { ...address, apiVersion: body.apiVersion }, body };
  throw new Waiting(
    `The revision's grant does not cover ${describeObject({ ...body.metadata, kind: body.kind })}. Render this cluster again.`,
    'Error',
  );
}

function addressIn({ moduleCRs }: ModuleRecord, { apiVersion, kind, metadata }: KubeObject): ObjectAddress | undefined {
  return moduleCRs.find(
    (cr) =>
      groupOf(cr.apiVersion) === groupOf(apiVersion) &&
      cr.kind === kind &&
      cr.name === metadata.name &&
      (cr.namespace === undefined || cr.namespace === metadata.namespace),
  );
}

function earlierDefaults({ installation }: ModuleContext, wanted: ObjectAddress): ObjectAddress[] {
  return installation.records
    .flatMap(({ record }) => (record.defaultCR && addressIn(record, record.defaultCR)) ?? [])
    .filter((address) => isOfKind(address, [kindOf(wanted)]));
}

async function findFirst(
  reader: Reader,
  candidates: readonly ObjectAddress[],
  apiVersion: string,
): Promise<FoundCR | undefined> {
  for (const candidate of candidates) {
    const { namespace, name } = candidate;
    const kind = await locateKind(reader, kindOf(candidate), apiVersion);
    if (!kind) continue;
    const address = { apiVersion: kind.apiVersion, kind: kind.kind, plural: kind.plural, namespace, name };
    const live = await reader.one(address, CR_VIEW);
    if (live) return { address, live };
  }
  return undefined;
}

async function createOrAdopt(context: ModuleContext, wanted: WantedCR, candidates: ObjectAddress[]): Promise<FoundCR> {
  const { installation, expected, client, cache, fresh, log } = context;
  await context.confirmOrders();
  const { remembered } = installationOf(await readControlState(fresh), installation.module);
  if (remembered && !remembered.lapsed) throw new Waiting('The module CR has just been created.');
  let found = await findFirst(fresh, candidates, wanted.address.apiVersion);
  if (found?.live.metadata.deletionTimestamp) {
    throw new Waiting(`${describeObject(found.address)} is being deleted, and will then be created again.`);
  }
  log.info(
    { object: describeObject((found ?? wanted).address) },
    found ? 'adopting the module CR' : 'creating the module CR',
  );
  if (!found) {
    const body = mergePatch(wanted.body, expected.moduleCR?.settings ?? {}) as KubeObject;
    const live = await client.create(wanted.address, body).catch((error: Error) => {
      // A webhook can need a moment more than its Deployment.
      const state = hasStatus(error, 400, 404, 422) ? 'Error' : 'Processing';
      throw new Waiting(`Cannot create ${describeObject(wanted.address)}: ${error.message}`, state);
    });
    found = { address: wanted.address, live };
  }
  cache.wrote(found.address, found.live);
  await remember(context, { format: MEMORY_FORMAT, ...found.address, uid: found.live.metadata.uid });
  return found;
}

async function applySettings(context: ModuleContext, found: FoundCR): Promise<Finding> {
  const { expected, progress, client, cache, log } = context;
  const { settings = {} } = expected.moduleCR ?? {};
  const stamp = (): string =>
    digestOf([settings, { ...found.live, status: null, metadata: metadataStamp(found.live) }]);
  if (found.live.metadata.deletionTimestamp || !firstDifference(settings, found.live)) return READY;
  if (progress.patched !== stamp()) {
    await context.confirmOrders();
    log.info({ object: describeObject(found.address) }, 'applying the settings');
    found.live = await client.patch(found.address, settings);
    cache.wrote(found.address, found.live);
    progress.patched = stamp();
  }
  const lost = firstDifference(settings, found.live);
  if (!lost) return READY;
  return {
    state: 'Warning',
    message: `${describeObject(found.address)} does not keep ${lost} as the settings give it. Check it against the CRD.`,
  };
}

function metadataStamp({ metadata: { uid, labels, annotations } }: LiveObject): unknown {
  return [uid, labels, annotations];
}

function health({ wakeAt }: ModuleContext, record: ModuleRecord, { address, live }: FoundCR): Finding {
  const name = describeObject(address);
  const reported = crHealth(live, record.customStateCheck);
  if (reported) return { state: reported.state, message: reported.message && `${name} ${reported.message}.` };
  const owesState =
    record.customStateCheck ?? record.definedKinds.some((kind) => kind.reportsState && isOfKind(address, [kind]));
  if (!owesState) return READY;
  const deadline = Date.parse(live.metadata.creationTimestamp) + SILENT_MINUTES * 60_000;
  if (Date.now() >= deadline) {
    return {
      state: 'Warning',
      message: `${name} reports no state after ${SILENT_MINUTES} minutes. Check its operator's log.`,
    };
  }
  wakeAt(deadline);
  return processing(`${name} reports no state yet.`);
}
