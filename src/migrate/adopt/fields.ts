// Kubernetes' record of which manager set which field of an object.
import { canonicalJson } from '../../record/digest.js';
import { isRecord, type KubeObject } from '../../record/object.js';

/** Keys are `f:` and a field, `k:` and a list item's key, `v:` and a set's value, or `.` for the node itself. */
export interface FieldSet {
  [key: string]: FieldSet;
}

export interface Ownership {
  manager: string;
  operation: 'Apply' | 'Update';
  apiVersion: string;
  subresource?: string;
  fieldsV1?: FieldSet;
}

export function ownershipsOf({ metadata }: KubeObject): Ownership[] {
  return (metadata.managedFields ?? []) as Ownership[];
}

export function withOwnerships<T extends KubeObject>(object: T, ownerships: readonly object[]): T {
  // To the API server, an empty list means no change, and a list of one empty entry means none.
  return { ...object, metadata: { ...object.metadata, managedFields: ownerships.length > 0 ? ownerships : [{}] } };
}

/** A copy without the fields that only `leaving` own, as the API server prunes them when an applier lets go. */
export function withoutFieldsOf<T extends KubeObject>(object: T, leaving: readonly Ownership[]): T {
  const setsOf = (ownerships: readonly Ownership[]): FieldSet[] => ownerships.flatMap(({ fieldsV1 }) => fieldsV1 ?? []);
  const staying = ownershipsOf(object).filter((ownership) => !leaving.includes(ownership));
  return prune(object, setsOf(leaving), setsOf(staying)) as T;
}

function prune(node: unknown, leaving: FieldSet[], staying: FieldSet[]): unknown {
  if (leaving.length === 0) return node;
  const child = (value: unknown, isKeyOf: (key: string) => boolean): unknown[] => {
    const [theirs = [], others = []] = [leaving, staying].map((sets) =>
      sets.flatMap((set) => Object.entries(set).flatMap(([key, below]) => (isKeyOf(key) ? [below] : []))),
    );
    const isTheirs = theirs.some((set) => '.' in set || Object.keys(set).length === 0);
    return isTheirs && others.length === 0 ? [] : [prune(value, theirs, others)];
  };
  if (Array.isArray(node)) return node.flatMap((item) => child(item, (key) => namesItem(key, item)));
  if (!isRecord(node)) return node;
  return Object.fromEntries(
    Object.entries(node).flatMap(([name, value]) =>
      child(value, (key) => key === `f:${name}`).map((kept) => [name, kept]),
    ),
  );
}

function namesItem(key: string, item: unknown): boolean {
  if (!/^[kv]:/.test(key)) return false;
  const named: unknown = JSON.parse(key.slice(2));
  if (key.startsWith('v:')) return canonicalJson(named) === canonicalJson(item);
  return isRecord(item) && Object.entries(named as object).every(([field, value]) => item[field] === value);
}
