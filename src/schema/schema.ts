import {
  Optional,
  type Static,
  type TObject,
  type TProperties,
  type TSchema,
  type TUnsafe,
  Type,
} from '@sinclair/typebox';

// The pieces that schemas share. A `patternHint` words the error for a value that misses its pattern.

/** An object that takes no other fields, so that a misspelt one is an error. */
export function closed<T extends TProperties>(properties: T, description?: string): TObject<T> {
  return Type.Object(properties, { additionalProperties: false, ...(description && { description }) });
}

export function oneOf<const T extends string>(values: readonly T[], description?: string): TUnsafe<T> {
  return Type.Unsafe<T>({ type: 'string', enum: values, ...(description && { description }) });
}

/** YAML reads a key with nothing after it as null, Go writes an empty list so, and Kubernetes takes it for absent. */
export function orNull<T extends TSchema>(schema: T): TUnsafe<Static<T> | null> {
  return Type.Unsafe<Static<T> | null>({ ...schema, type: [schema.type as string, 'null'] });
}

export function nullableList<T extends TSchema>(item: T): TUnsafe<Static<T>[] | null> {
  return orNull(Type.Array(item));
}

export const optional = Optional;
export const text = (description: string): ReturnType<typeof Type.String> => Type.String({ minLength: 1, description });
export const flag = (description: string): ReturnType<typeof Type.Boolean> => Type.Boolean({ description });

export const FreeObject = Type.Unsafe<Record<string, unknown>>({ type: 'object' });

const DNS_LABEL = '[a-z0-9](?:[-a-z0-9]*[a-z0-9])?';
const LABEL_TEXT = '[A-Za-z0-9](?:[-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?';

export const DnsLabel = Type.String({
  maxLength: 63,
  pattern: `^${DNS_LABEL}$`,
  patternHint: 'lower-case letters, digits and inner dashes',
});

export const DnsName = Type.String({
  maxLength: 240,
  pattern: `^${DNS_LABEL}(?:\\.${DNS_LABEL})*$`,
  patternHint: 'lower-case letters, digits, and inner dashes or dots',
});

export const LabelKey = Type.String({
  maxLength: 317,
  pattern: `^(?:${DNS_LABEL}(?:\\.${DNS_LABEL})*/)?${LABEL_TEXT}$`,
  patternHint: 'a label name such as region or example.com/tier',
});

export const LabelValue = Type.String({
  pattern: `^(?:${LABEL_TEXT})?$`,
  patternHint: 'at most 63 letters, digits, and inner dashes, dots or underscores',
});

export const LabelMap = Type.Unsafe<Record<string, string>>({
  type: 'object',
  propertyNames: LabelKey,
  additionalProperties: LabelValue,
});

export const Channel = Type.String({
  minLength: 3,
  maxLength: 32,
  pattern: '^[a-z]+$',
  patternHint: 'lower-case letters only',
});

const NUMBER = '(?:0|[1-9]\\d{0,14})';
const PRERELEASE_PART = `(?:${NUMBER}|\\d*[A-Za-z-][0-9A-Za-z-]*)`;

export const Version = Type.String({
  maxLength: 100,
  pattern: `^v?${NUMBER}(?:\\.${NUMBER}){2}(?:-${PRERELEASE_PART}(?:\\.${PRERELEASE_PART})*)?(?:\\+[0-9A-Za-z-]+(?:\\.[0-9A-Za-z-]+)*)?$`,
  patternHint: 'a semantic version with three numbers, such as 1.10.0',
});

export const LabelSelector = closed({
  matchLabels: optional(Type.Unsafe<Record<string, string>>({ ...LabelMap, additionalProperties: Type.String() })),
  matchExpressions: optional(
    Type.Array(
      closed({
        key: LabelKey,
        operator: oneOf(['In', 'NotIn', 'Exists', 'DoesNotExist']),
        values: optional(Type.Array(Type.String())),
      }),
    ),
  ),
});

export const ComponentName = Type.String({
  maxLength: 255,
  pattern: '^[a-z][-a-z0-9]*(?:\\.[a-z][-a-z0-9]*)*\\.[a-z]{2,}(?:/[a-z][-a-z0-9_]*(?:\\.[a-z][-a-z0-9_]*)*)+$',
  patternHint: 'an OCM component name such as kyma-project.io/module/keda',
});
