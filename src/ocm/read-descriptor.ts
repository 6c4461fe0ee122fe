import { type TSchema, type TUnsafe, Type } from '@sinclair/typebox';
import { fail } from '../problem/problem.js';
import { isRecord } from '../record/object.js';
import { ComponentName, oneOf, optional } from '../schema/schema.js';
import { validate } from '../schema/validate.js';
import { startOf } from '../source/tree.js';
import { decodeText } from '../yaml/decode.js';
import { readYaml, type YamlDocument } from '../yaml/read.js';
import { type ComponentDescriptor, V3_API_VERSION } from './descriptor.js';

export const ComponentVersion = Type.String({
  maxLength: 200,
  pattern: '^v?\\d+(?:\\.\\d+){0,2}(?:-[0-9A-Za-z.-]+)?(?:\\+[0-9A-Za-z.-]+)?$',
  patternHint: 'a semantic version such as 1.10.0',
});

export const ElementName = Type.String({
  minLength: 2,
  pattern: '^[a-z0-9](?:[-_+a-z0-9]*[a-z0-9])?$',
  patternHint: 'lower-case letters, digits, and inner dashes or underscores',
});

// Go writes an empty list or mapping as null.
const orNull = (schema: TSchema): TUnsafe<unknown> => optional(Type.Unsafe({ ...schema, type: [schema.type, 'null'] }));
const listOf = (item: TSchema): TSchema => orNull(Type.Array(item));
const Text = Type.String();
const Labels = listOf(Type.Object({ name: Text, signing: optional(Type.Boolean()) }));
const Digest = Type.Object({ hashAlgorithm: Text, normalisationAlgorithm: Text, value: Text });
const Access = Type.Object({
  type: Text,
  imageReference: optional(Text),
  localReference: optional(Text),
  mediaType: optional(Text),
});
const identity = { name: ComponentName, version: ComponentVersion, labels: Labels, creationTime: orNull(Text) };
const element = {
  name: ElementName,
  version: ComponentVersion,
  extraIdentity: orNull(Type.Record(Text, Text)),
  labels: Labels,
};
const sources = listOf(Type.Object({ ...element, type: Text, access: Access }));
const resources = listOf(
  Type.Object({
    ...element,
    type: Text,
    access: Access,
    relation: oneOf(['local', 'external']),
    digest: orNull(Digest),
  }),
);
const references = listOf(Type.Object({ ...element, componentName: ComponentName, digest: orNull(Digest) }));
const repositoryContexts = listOf(Type.Object({ type: Text, baseUrl: optional(Text), subPath: optional(Text) }));
const signatures = listOf(
  Type.Object({
    name: Text,
    digest: Digest,
    signature: Type.Object({ algorithm: Text, mediaType: Text, value: Text, issuer: optional(Text) }),
  }),
);

const V2 = Type.Object({
  meta: Type.Object({ schemaVersion: oneOf(['v2']) }),
  component: Type.Object({
    ...identity,
    provider: Text,
    repositoryContexts,
    sources,
    resources,
    componentReferences: references,
  }),
  signatures,
});

const V3 = Type.Object({
  apiVersion: oneOf([V3_API_VERSION]),
  kind: oneOf(['ComponentVersion']),
  metadata: Type.Object({ ...identity, provider: Type.Object({ name: Text, labels: Labels }) }),
  repositoryContexts,
  spec: optional(Type.Object({ sources, resources, references })),
  signatures,
});

/** A v2 or v3alpha1 descriptor, in v2 form. */
export function readDescriptor(document: YamlDocument): ComponentDescriptor {
  const { component, ...rest } =
    isRecord(document.value) && 'apiVersion' in document.value ? fromV3(document) : validate(V2, document);
  const { repositoryContexts, sources, resources, componentReferences } = component;
  return withoutNulls({
    ...rest,
    component: withoutNulls({
      ...component,
      repositoryContexts: repositoryContexts ?? [],
      sources: elements(sources),
      resources: elements(resources),
      componentReferences: elements(componentReferences),
    }),
  }) as unknown as ComponentDescriptor;
}

/** The descriptor in a YAML or JSON file. */
export function parseDescriptor(file: string, bytes: Uint8Array): ComponentDescriptor {
  const [document, extra] = readYaml(decodeText(file, bytes));
  if (document && !extra) return readDescriptor(document);
  return fail('invalid-descriptor', 'A component descriptor is one YAML document. Check the file.', startOf(file));
}

function fromV3(document: YamlDocument): { component: Record<string, unknown> } & Record<string, unknown> {
  const { apiVersion, kind, metadata, repositoryContexts, spec, ...rest } = validate(V3, document);
  const { provider } = metadata;
  const hasLabels = Array.isArray(provider.labels) && provider.labels.length > 0;
  return {
    ...rest,
    meta: { schemaVersion: 'v2' },
    component: {
      ...metadata,
      provider: hasLabels ? JSON.stringify(provider) : provider.name,
      repositoryContexts,
      sources: spec?.sources,
      resources: spec?.resources,
      componentReferences: spec?.references,
    },
  };
}

function elements(list: unknown): object[] {
  return ((list ?? []) as object[]).map(withoutNulls);
}

function withoutNulls(record: object): object {
  return Object.fromEntries(Object.entries(record).filter(([, value]) => value !== null && value !== undefined));
}
