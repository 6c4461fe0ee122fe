import type { KindRef, KubeObject, ObjectIdentity } from './object.js';

export const RECORD_FORMAT = 1;

/** An object, with what a URL or an RBAC rule needs. */
export interface ObjectAddress extends ObjectIdentity {
  plural: string;
}

export interface RecordedObject extends ObjectAddress {
  /** Its `DIGEST_ANNOTATION` as shipped. */
  digest: string;
}

export interface DefinedKind extends KindRef {
  versions: string[];
  /** The schema declares `status.state`, so an instance without one has not been reconciled yet. */
  reportsState?: true;
}

export interface StateCheck {
  jsonPath: string;
  value: string;
  mappedState: string;
}

/** The inventory of one revision of a module. The agent deletes nothing that a record does not list. */
export interface ModuleRecord {
  format: typeof RECORD_FORMAT;
  module: string;
  version: string;
  /** `<version>-<hash>` */
  revision: string;
  /** The OCM component's name. */
  component: string;
  template: { name: string; namespace?: string };
  objects: RecordedObject[];
  /** The kinds of the revision's CRDs. */
  definedKinds: DefinedKind[];
  associatedKinds: KindRef[];
  defaultCR?: KubeObject;
  /** The default CR, and each CR that the fleet's settings put in its place. */
  moduleCRs: ObjectAddress[];
  customStateCheck?: StateCheck[];
  /** `<namespace>/<start of the name>` of the volume claims that the revision's StatefulSets make. */
  claimPrefixes: string[];
  /** The revision's roles let its operator delete volume claims. */
  deletesClaims?: true;
}

/** The part of a revision that is safe in an object's name. */
export function hashOf(revision: string): string {
  return revision.slice(revision.lastIndexOf('-') + 1);
}

export function crdNameOf({ plural, group }: Pick<KindRef, 'plural' | 'group'>): string {
  return `${plural}.${group}`;
}

/** Volumes hold data, so the agent has no right to delete them. */
export function isVolume({ apiVersion, kind }: Pick<ObjectIdentity, 'apiVersion' | 'kind'>): boolean {
  return apiVersion === 'v1' && (kind === 'PersistentVolumeClaim' || kind === 'PersistentVolume');
}

export function isCustomGroup(group: string): boolean {
  return group.includes('.') && !group.endsWith('.k8s.io');
}

export function namespacesOf(objects: readonly ObjectIdentity[]): string[] {
  return [...new Set(objects.flatMap(({ namespace }) => namespace ?? []))].sort();
}
