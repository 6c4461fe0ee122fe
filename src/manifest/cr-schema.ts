import type { TSchema } from '@sinclair/typebox';
import { Memo } from '../memo/memo.js';
import { type Problem, problemsOf } from '../problem/problem.js';
import { canonicalJson } from '../record/digest.js';
import { listAt } from '../record/fields.js';
import { isRecord, type KubeObject, valueAt } from '../record/object.js';
import { validate } from '../schema/validate.js';
import { locate, type Origin } from '../yaml/origin.js';
import { crdFor, versionFor } from './crd.js';
import { SecretMask } from './secrets.js';

const SHARED_KEYWORDS = ['enum', 'minLength', 'maxLength', 'minItems', 'maxItems', 'multipleOf'];
// Equal schemas must be one object, for ajv to compile them once.
const distinctSchemas = new Memo<string, TSchema>();

/**
 * Where a CR, or with `patch` a merge patch for it, misses the schema of its CRD. None if the CRD is not among the
 * objects. It leaves CEL rules, formats and alternatives to the API server, and so never refuses what that would keep.
 */
export function schemaProblems(
  cr: KubeObject,
  objects: readonly KubeObject[],
  origin: Origin,
  patch?: unknown,
): Problem[] {
  const crd = crdFor(cr, objects);
  if (!crd) return [];
  const { schema, served } = versionFor(cr, crd) ?? {};
  if (!served) {
    const message = `The CRD does not serve ${cr.apiVersion}. Use a version that it serves.`;
    return [{ code: 'invalid-field', message, position: locate(origin, 'apiVersion') }];
  }
  if (!isRecord(schema)) return [];
  const { status, ...body } = cr;
  // Through JSON, since ajv takes no bigint for an integer.
  const value: unknown = JSON.parse(canonicalJson(patch ?? body), (_, field: unknown) => field ?? undefined);
  const text = canonicalJson(toJsonSchema(schema, [value], patch !== undefined, true));
  try {
    validate(
      distinctSchemas.get(text, () => JSON.parse(text) as TSchema),
      { value, origin },
    );
    return [];
  } catch (error) {
    const mask = new SecretMask();
    mask.apply(value);
    return problemsOf(error).map((problem) => ({ ...problem, message: mask.scrub(problem.message) }));
  }
}

/** Only as deep as the `values` go: to compile all of a large CRD would take longer than to render the fleet. */
function toJsonSchema(schema: unknown, values: unknown[], isPatch: boolean, isResource = false): object {
  if (!isRecord(schema) || values.length === 0) return {};
  const { type, properties = {}, additionalProperties, items, pattern, minimum, maximum } = schema;
  const isOpen = schema['x-kubernetes-preserve-unknown-fields'] === true || additionalProperties === true;
  const fields = Object.entries(properties ?? {}).map(([name, field]) => [
    name,
    toJsonSchema(
      field,
      values.map((value) => valueAt(value, name)).filter((value) => value !== undefined),
      isPatch,
    ),
  ]);
  if (isResource || schema['x-kubernetes-embedded-resource'])
    fields.push(['apiVersion', {}], ['kind', {}], ['metadata', {}]);
  const required = listAt(schema, 'required').filter((name) => {
    const field = valueAt(properties, String(name));
    return !isPatch && valueAt(field, 'default') === undefined && !valueAt(field, 'nullable');
  });
  return {
    ...Object.fromEntries(SHARED_KEYWORDS.map((keyword) => [keyword, schema[keyword] ?? undefined])),
    type: schema['x-kubernetes-int-or-string'] ? ['integer', 'string'] : type || undefined,
    [schema.exclusiveMinimum ? 'exclusiveMinimum' : 'minimum']: finite(minimum),
    [schema.exclusiveMaximum ? 'exclusiveMaximum' : 'maximum']: finite(maximum),
    pattern: isPortable(pattern) ? pattern : undefined,
    // A merge patch replaces a list as a whole.
    items: items === undefined ? undefined : toJsonSchema(items, values.filter(Array.isArray).flat(), false),
    ...(type === 'object' && {
      properties: Object.fromEntries(fields) as object,
      required,
      additionalProperties: isRecord(additionalProperties)
        ? toJsonSchema(additionalProperties, values.filter(isRecord).flatMap(Object.values), isPatch)
        : isOpen,
    }),
  };
}

const finite = (bound: unknown): number | undefined => (typeof bound === 'number' ? bound : undefined);

// Go's syntax has more than JavaScript's, and a repeated group can take JavaScript exponential time.
function isPortable(pattern: unknown): boolean {
  if (typeof pattern !== 'string' || /\)[*+{]|\[\[:/.test(pattern)) return false;
  try {
    return Boolean(new RegExp(pattern, 'u'));
  } catch {
    return false;
  }
}
