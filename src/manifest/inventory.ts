import { groupOf, identityKey, type KubeObject, type ObjectIdentity } from '../record/object.js';
import { definedKinds, identityOf, kindLookup } from './kinds.js';

export type Inventory = ReadonlyMap<string, { identity: ObjectIdentity; object: KubeObject }>;

const known = new WeakMap<readonly KubeObject[], Inventory>();

/** Rendered objects by `identityKey`. */
export function inventoryOf(objects: readonly KubeObject[]): Inventory {
  const inventory = known.get(objects) ?? new Map(entriesOf(objects));
  known.set(objects, inventory);
  return inventory;
}

function entriesOf(objects: readonly KubeObject[]): [string, { identity: ObjectIdentity; object: KubeObject }][] {
  const kinds = kindLookup(definedKinds(objects));
  return objects.map((object) => {
    const identity = identityOf(object, kinds);
    return [identityKey(identity), { identity, object }];
  });
}

/** `group/Kind`, with an empty group for the core kinds. */
export function groupKindOf({ apiVersion, kind }: Pick<KubeObject, 'apiVersion' | 'kind'>): string {
  return `${groupOf(apiVersion)}/${kind}`;
}
