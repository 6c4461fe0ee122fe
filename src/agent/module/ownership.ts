import type { OwnerReference } from '../../kube/client.js';
import { groupOf, type ObjectIdentity } from '../../record/object.js';
import type { Instance } from '../cluster/instances.js';

/** An owner is in its dependent's namespace, or is cluster-scoped. */
export function refersTo(owner: OwnerReference, dependent: Instance, object: ObjectIdentity): boolean {
  return (
    object.name === owner.name &&
    object.kind === owner.kind &&
    groupOf(object.apiVersion) === groupOf(owner.apiVersion) &&
    (object.namespace ?? dependent.namespace) === dependent.namespace
  );
}

export function isOwnedBy(dependent: Instance, object: ObjectIdentity): boolean {
  return dependent.owners?.some((owner) => refersTo(owner, dependent, object)) ?? false;
}

/** Tests whether all of an object's owner chains end at a root. Chains run through `instances` only. */
export function chainTest(
  instances: readonly Instance[],
  isRoot: (owner: OwnerReference, dependent: Instance) => boolean,
): (instance: Instance) => boolean {
  let byUid: Map<string, Instance> | undefined;
  const verdicts = new Map<string, boolean>();
  const isRooted = (instance: Instance): boolean => {
    if (!instance.owners?.length) return false;
    const known = verdicts.get(instance.uid);
    if (known !== undefined) return known;
    // Ends a cycle.
    verdicts.set(instance.uid, false);
    const verdict = instance.owners.every((owner) => {
      if (isRoot(owner, instance)) return true;
      byUid ??= new Map(instances.map((candidate) => [candidate.uid, candidate]));
      const parent = byUid.get(owner.uid);
      return parent !== undefined && isRooted(parent);
    });
    verdicts.set(instance.uid, verdict);
    return verdict;
  };
  return isRooted;
}
