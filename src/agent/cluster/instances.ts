import type { OwnerReference } from '../../kube/client.js';
import { hasStatus, KubeError } from '../../kube/error.js';
import { listAt, textAt } from '../../record/fields.js';
import { DIGEST_ANNOTATION } from '../../record/names.js';
import { groupOf, type KindRef, type Labels, valueAt } from '../../record/object.js';
import { crdNameOf, type ObjectAddress } from '../../record/record.js';
import type { Reader, View } from './reader.js';

export type KindAddress = Pick<ObjectAddress, 'apiVersion' | 'kind' | 'plural'>;

/** What the agent keeps of an object whose content does not matter. */
export interface Instance extends ObjectAddress {
  uid: string;
  /** Present on what a module shipped. */
  digest?: string;
  labels?: Labels;
  owners?: OwnerReference[];
  terminating: boolean;
}

export interface Crd {
  digest?: string;
  terminating: boolean;
  established: boolean;
  /** The storage version first: reading at it needs no conversion webhook. */
  served: string[];
  stored: string[];
}

const CRDS = {
  apiVersion: 'apiextensions.k8s.io/v1',
  kind: 'CustomResourceDefinition',
  plural: 'customresourcedefinitions',
};

export function instanceView({ apiVersion, kind, plural }: KindAddress): View<Instance> {
  return {
    name: 'instance',
    metadataOnly: true,
    project: ({ metadata }) => ({
      apiVersion,
      kind,
      plural,
      namespace: metadata.namespace,
      name: metadata.name,
      uid: metadata.uid,
      digest: metadata.annotations?.[DIGEST_ANNOTATION],
      labels: metadata.labels,
      owners: metadata.ownerReferences,
      terminating: metadata.deletionTimestamp !== undefined,
    }),
  };
}

const CRD_VIEW: View<Crd> = {
  name: 'crd',
  project: ({ metadata, spec, status }) => ({
    digest: metadata.annotations?.[DIGEST_ANNOTATION],
    terminating: metadata.deletionTimestamp !== undefined,
    established: listAt(status, 'conditions').some(
      (condition) => textAt(condition, 'type') === 'Established' && textAt(condition, 'status') === 'True',
    ),
    served: listAt(spec, 'versions')
      .filter((version) => valueAt(version, 'served'))
      .sort((a, b) => Number(valueAt(b, 'storage')) - Number(valueAt(a, 'storage')))
      .map((version) => String(valueAt(version, 'name'))),
    stored: listAt(status, 'storedVersions').map(String),
  }),
};

export function readCrd(reader: Reader, name: string): Promise<Crd | undefined> {
  return reader.one({ ...CRDS, name }, CRD_VIEW);
}

export type NamedKind = Omit<KindRef, 'namespaced'>;

/** Where the cluster serves a kind now, at `preferred` if it can. Gives `undefined` only if the kind does not exist. */
export async function locateKind(
  reader: Reader,
  named: NamedKind,
  preferred?: string,
): Promise<KindAddress | undefined> {
  const { group, kind, plural } = named;
  const crd = group.includes('.') ? await readCrd(reader, crdNameOf(named)) : undefined;
  // A built-in kind, or one whose plural was derived wrongly.
  if (!crd) return reader.findKind(group, kind);
  const served = crd.served.map((version) => `${group}/${version}`);
  const apiVersion = served.find((candidate) => candidate === preferred) ?? served[0];
  if (apiVersion) return { apiVersion, kind, plural };
  throw new KubeError(
    `The CRD ${crdNameOf(named)} serves no version, so its objects cannot be listed. Serve one.`,
    404,
  );
}

export function listInstances(reader: Reader, kind: KindAddress, namespace?: string): Promise<Instance[]> {
  return reader.list({ apiVersion: kind.apiVersion, plural: kind.plural, namespace }, instanceView(kind));
}

export function kindOf({ apiVersion, kind, plural }: ObjectAddress): NamedKind {
  return { group: groupOf(apiVersion), kind, plural };
}

export async function findInstance(reader: Reader, address: ObjectAddress): Promise<Instance | undefined> {
  const kind = await locateKind(reader, kindOf(address));
  return kind && reader.one({ ...address, apiVersion: kind.apiVersion }, instanceView(kind));
}

/** A 404 means "none" only if a second look shows that the kind has ceased to exist. */
export async function listKind(reader: Reader, named: NamedKind): Promise<Instance[]> {
  const kind = await locateKind(reader, named);
  try {
    return kind ? await listInstances(reader, kind) : [];
  } catch (error) {
    if (hasStatus(error, 404) && !(await locateKind(reader, named))) return [];
    throw error;
  }
}
