// `helm uninstall` deletes what a release's record lists, whoever manages it by then.
import { gunzipSync } from 'node:zlib';
import type { KubeClient, LiveObject } from '../../kube/client.js';
import { readObjects } from '../../manifest/objects.js';
import { fail } from '../../problem/problem.js';
import { textAt } from '../../record/fields.js';
import type { KubeObject } from '../../record/object.js';
import type { ObjectAddress } from '../../record/record.js';
import { MAX_FILE_BYTES } from '../../source/tree.js';
import { HELM_NAMESPACE, HELM_RELEASE } from './installers.js';

/** In place of `owner: helm`, which hides the record from Helm and loses nothing. */
const RETIRED_OWNER = 'kyma-gitops';
const MODULE_LABEL = 'kyma-gitops/module';
const STORAGE = ['secrets', 'configmaps'];

export interface ReleaseName {
  name: string;
  namespace: string;
}

export interface HelmRelease extends ReleaseName {
  /** One for each of its revisions. */
  records: ObjectAddress[];
}

export interface FoundRelease extends HelmRelease {
  /** Those of its last revision. */
  objects: KubeObject[];
}

function releaseOf({ metadata: { annotations = {} } }: KubeObject): ReleaseName | undefined {
  const [name, namespace] = [annotations[HELM_RELEASE], annotations[HELM_NAMESPACE]];
  return name && namespace && /^[-.\w]+$/.test(name) ? { name, namespace } : undefined;
}

export function describeRelease({ name, namespace }: ReleaseName): string {
  return `Helm release ${namespace}/${name}`;
}

/** The releases that these objects belong to, as far as Helm still has a record of them. */
export async function findReleases(client: KubeClient, objects: readonly KubeObject[]): Promise<FoundRelease[]> {
  const names = new Map(
    objects.flatMap((object) => releaseOf(object) ?? []).map((name) => [describeRelease(name), name]),
  );
  const releases = await Promise.all([...names.values()].map((name) => findRelease(client, name)));
  return releases.filter((release) => release !== undefined);
}

async function findRelease(client: KubeClient, release: ReleaseName): Promise<FoundRelease | undefined> {
  const records = await recordsOf(client, `owner=helm,name=${release.name}`, release.namespace);
  const revisionOf = ({ live }: StoredRecord): number => Number(live.metadata.labels?.version);
  const last = records.sort((a, b) => revisionOf(a) - revisionOf(b)).at(-1)?.live;
  if (!last) return undefined;
  const status = last.metadata.labels?.status ?? '';
  if (/^(?:pending|uninstalling)/.test(status)) {
    fail('helm-busy', `${describeRelease(release)} is ${status}. Wait for Helm, or roll the release back.`);
  }
  return { ...release, records: records.map(({ address }) => address), objects: objectsIn(last, release) };
}

export async function retireRelease(client: KubeClient, { records }: HelmRelease, module: string): Promise<void> {
  await relabel(client, records, { owner: RETIRED_OWNER, [MODULE_LABEL]: module });
}

export async function findRetiredRelease(client: KubeClient, module: string): Promise<HelmRelease | undefined> {
  const records = await recordsOf(client, `owner=${RETIRED_OWNER},${MODULE_LABEL}=${module}`);
  const { namespace, labels } = records[0]?.live.metadata ?? {};
  if (!namespace || !labels?.name) return undefined;
  return { name: labels.name, namespace, records: records.map(({ address }) => address) };
}

export async function restoreRelease(client: KubeClient, { records }: HelmRelease): Promise<void> {
  await relabel(client, records, { owner: 'helm', [MODULE_LABEL]: null });
}

interface StoredRecord {
  address: ObjectAddress;
  live: LiveObject;
}

async function recordsOf(client: KubeClient, labelSelector: string, namespace?: string): Promise<StoredRecord[]> {
  const lists = STORAGE.map(async (plural) =>
    (await client.list({ apiVersion: 'v1', plural, namespace, labelSelector })).map((live) => {
      const { name, namespace } = live.metadata;
      return { address: { apiVersion: 'v1', kind: live.kind, plural, namespace, name }, live };
    }),
  );
  return (await Promise.all(lists)).flat();
}

async function relabel(client: KubeClient, records: readonly ObjectAddress[], labels: object): Promise<void> {
  for (const address of records) await client.patch(address, { metadata: { labels } });
}

function objectsIn(record: LiveObject, release: ReleaseName): KubeObject[] {
  const stored = textAt(record, 'data', 'release') ?? '';
  const encoded = record.kind === 'Secret' ? Buffer.from(stored, 'base64').toString() : stored;
  try {
    const json = gunzipSync(Buffer.from(encoded, 'base64'), { maxOutputLength: MAX_FILE_BYTES }).toString();
    const text = textAt(JSON.parse(json), 'manifest') ?? '';
    return readObjects({ file: record.metadata.name, text }).map(({ object }) => object);
  } catch {
    // The reason could quote the record, which holds the release's values.
    return fail(
      'helm-unreadable',
      `The record of ${describeRelease(release)} cannot be read. Check it with \`helm get manifest\`.`,
    );
  }
}
