import { Type } from '@sinclair/typebox';
import { fail } from '../problem/problem.js';
import type { KubeObject } from '../record/object.js';
import { optional } from '../schema/schema.js';
import { validate } from '../schema/validate.js';
import { startOf } from '../source/tree.js';
import type { Origin } from '../yaml/origin.js';
import { flattenLists, readYaml } from '../yaml/read.js';
import type { SourceText } from '../yaml/syntax.js';

export interface ObjectDocument {
  object: KubeObject;
  origin: Origin;
}

const Name = Type.String({ minLength: 1 });
const TextMap = optional(Type.Unsafe({ type: ['object', 'null'], additionalProperties: { type: 'string' } }));
const KubeObjectSchema = Type.Object({
  apiVersion: Name,
  kind: Name,
  metadata: Type.Object({
    name: Name,
    namespace: optional(Type.Unsafe({ type: ['string', 'null'] })),
    labels: TextMap,
    annotations: TextMap,
  }),
});

/** As in kubectl, the last of two equal keys wins: a manifest is often someone else's, and not the user's to mend. */
export function readObjects(source: SourceText): ObjectDocument[] {
  return flattenLists(readYaml(source)).map(({ value, origin }) => ({
    object: validate(KubeObjectSchema, { value, origin }) as KubeObject,
    origin,
  }));
}

/** An upgrade to an empty manifest would prune the whole module. */
export function requireObjects(documents: ObjectDocument[], file: string): ObjectDocument[] {
  if (documents.length > 0) return documents;
  return fail('empty-manifest', 'This manifest has no objects. Check that it is the right one.', startOf(file));
}

/** Empty for a namespace that Kubernetes makes itself. */
export function namespaceToCreate(name: string): KubeObject[] {
  return /^(?:default$|kube-)/.test(name) ? [] : [{ apiVersion: 'v1', kind: 'Namespace', metadata: { name } }];
}
