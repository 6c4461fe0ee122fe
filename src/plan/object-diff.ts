import { inventoryOf } from '../manifest/inventory.js';
import { SecretMask } from '../manifest/secrets.js';
import { ARGO_COMPARE_OPTIONS, FLUX_GUARDS, stampedDigest } from '../manifest/stamp.js';
import { DIGEST_ANNOTATION, EXPECT_ANNOTATION } from '../record/names.js';
import { describeObject, type KubeObject } from '../record/object.js';
import { diffFields } from './field-diff.js';
import type { ObjectChange } from './report.js';

// These say nothing to a reviewer, and the first two could give a Secret away.
const OWN_ANNOTATIONS = [DIGEST_ANNOTATION, EXPECT_ANNOTATION, ARGO_COMPARE_OPTIONS, ...Object.keys(FLUX_GUARDS)];

/** Objects that come or go are only named where one side is empty: a whole module is no diff. */
export function diffObjects(before: readonly KubeObject[], after: readonly KubeObject[]): ObjectChange[] {
  const [oldObjects, newObjects] = [inventoryOf(before), inventoryOf(after)];
  return [...new Map([...oldObjects, ...newObjects])].flatMap(([key, { identity }]): ObjectChange[] => {
    const [old, next] = [oldObjects.get(key)?.object, newObjects.get(key)?.object];
    const object = describeObject(identity);
    if (!next) return [{ object, change: 'remove', fields: [] }];
    if (before.length === 0) return [{ object, change: 'add', fields: [] }];
    if (old && stampedDigest(old) && stampedDigest(old) === stampedDigest(next)) return [];
    return diffValues(object, old && withoutStamps(old), withoutStamps(next));
  });
}

/** Every diff in a plan comes from here, so that none shows a secret. */
export function diffValues(object: string, before: unknown, after: unknown): ObjectChange[] {
  const mask = new SecretMask();
  const fields = diffFields(mask.apply(before), mask.apply(after));
  const change = before === undefined ? 'add' : after === undefined ? 'remove' : 'change';
  return fields.length > 0 ? [{ object, change, fields }] : [];
}

function withoutStamps(object: KubeObject): KubeObject {
  const kept = Object.entries(object.metadata.annotations ?? {}).filter(
    ([key, value]) => !OWN_ANNOTATIONS.includes(key) && value !== 'Prune=false,Delete=false',
  );
  return { ...object, metadata: { ...object.metadata, annotations: Object.fromEntries(kept) } };
}
