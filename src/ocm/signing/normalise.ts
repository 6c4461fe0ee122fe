import { canonicalize } from 'json-canonicalize';
import { isRecord } from '../../record/object.js';
import {
  type ComponentDescriptor,
  type Digest,
  type Element,
  hasNoContent,
  type Label,
  providerOf,
  type Resource,
  V3_API_VERSION,
} from '../descriptor.js';

// A signature covers a normal form of the descriptor. That leaves out where things are stored (`access`), unsigned
// labels and unknown fields, so a component can move between registries and stay signed.

export const DEFAULT_NORMALISATION = 'jsonNormalisation/v3';

type Form = (descriptor: ComponentDescriptor) => string;

// One name can stand for several forms. The first is what OCM writes today.
const FORMS = new Map<string, Form[]>([
  [
    'jsonNormalisation/v1',
    [
      (d) => asEntries(ofSchemaV2(legacy(d), { extraIdentity: null })),
      (d) => asEntries(ofSchemaV2(legacy(d), {})),
      (d) => asEntries(ofSchemaV3(legacy(d))),
    ],
  ],
  ['jsonNormalisation/v2', [(d) => canonicalize(ofAnySchema(legacy(d))), (d) => asEntries(ofAnySchema(legacy(d)))]],
  [DEFAULT_NORMALISATION, [(d) => canonicalize(ofAnySchema(d))]],
  ['jsonNormalisation/v4alpha1', [(d) => canonicalize(ofAnySchema(d))]],
]);

/** Empty for an unknown algorithm. */
export function normalForms(descriptor: ComponentDescriptor, algorithm: string): string[] {
  // Go reads every number as a float.
  const json = JSON.stringify(descriptor, (_, value: unknown) => (typeof value === 'bigint' ? Number(value) : value));
  return (FORMS.get(algorithm) ?? []).map((form) => form(JSON.parse(json) as ComponentDescriptor));
}

function ofAnySchema({ component }: ComponentDescriptor): { component: Record<string, unknown> } {
  const provider = providerOf(component);
  return {
    component: defined({
      name: component.name,
      version: component.version,
      creationTime: component.creationTime && inWholeSeconds(component.creationTime),
      labels: signedLabels(component.labels),
      provider: defined({ name: provider.name, labels: signedLabels(provider.labels) }),
      sources: component.sources.map((source) => element(source, { type: source.type })),
      resources: component.resources.map(resource),
      componentReferences: component.componentReferences.map((reference) =>
        element(reference, { componentName: reference.componentName, digest: digest(reference.digest) }),
      ),
    }),
  };
}

function ofSchemaV2(descriptor: ComponentDescriptor, defaults: object): unknown {
  const { sources, resources, componentReferences, provider, ...rest } = ofAnySchema(descriptor).component;
  const withIdentities = (list: unknown): object[] => (list as object[]).map((item) => ({ ...defaults, ...item }));
  const { name, labels = [] } = providerOf(descriptor.component);
  return {
    meta: { schemaVersion: 'v2' },
    component: {
      ...rest,
      provider: labels.length > 0 ? provider : name,
      resources: withIdentities(resources),
      componentReferences: withIdentities(componentReferences),
    },
  };
}

function ofSchemaV3(descriptor: ComponentDescriptor): unknown {
  const { sources, resources, componentReferences: references, ...metadata } = ofAnySchema(descriptor).component;
  const lists = Object.entries({ sources, resources, references }).filter(([, list]) => (list as []).length > 0);
  return {
    apiVersion: V3_API_VERSION,
    kind: 'ComponentVersion',
    metadata: { ...metadata, provider: providerOf(descriptor.component) },
    spec: Object.fromEntries(lists),
  };
}

function resource(item: Resource): object {
  const { type, relation } = item;
  return element(item, { type, relation, digest: hasNoContent(item) ? undefined : digest(item.digest) });
}

function element({ name, version, extraIdentity = {}, labels }: Element, more: object): object {
  const identity = Object.keys(extraIdentity).length > 0 ? extraIdentity : undefined;
  return defined({ name, version, extraIdentity: identity, labels: signedLabels(labels), ...more });
}

function digest(item: Digest | undefined): Digest | undefined {
  if (!item) return undefined;
  return { hashAlgorithm: item.hashAlgorithm, normalisationAlgorithm: item.normalisationAlgorithm, value: item.value };
}

function signedLabels(labels: Label[] | undefined): object[] | undefined {
  const signed = (labels ?? [])
    .filter(({ signing }) => signing)
    .map(({ name, version, value = null }) => defined({ name, version: version || undefined, value, signing: true }));
  return signed.length > 0 ? signed : undefined;
}

function inWholeSeconds(time: string): string {
  const rounded = new Date(Math.round(Date.parse(time) / 1000) * 1000);
  return Number.isNaN(rounded.getTime()) ? time : rounded.toISOString().replace('.000Z', 'Z');
}

/** Before v3, a resource that shared its identity with a later one got its version as an extra identity. */
function legacy(descriptor: ComponentDescriptor): ComponentDescriptor {
  const identityOf = ({ name, extraIdentity = {} }: Resource): string => canonicalize([name, extraIdentity]);
  const { resources } = descriptor.component;
  const last = new Map(resources.map((item) => [identityOf(item), item]));
  const distinct = resources.map((item) =>
    last.get(identityOf(item)) === item
      ? item
      : { ...item, extraIdentity: { ...item.extraIdentity, version: item.version } },
  );
  return { ...descriptor, component: { ...descriptor.component, resources: distinct } };
}

/** The older encoding: a mapping is a sorted list of one-key mappings, escaped as Go does it. */
function asEntries(value: unknown): string {
  const encode = (item: unknown): unknown => {
    if (Array.isArray(item)) return item.map(encode);
    if (!isRecord(item)) return item;
    return Object.keys(item)
      .sort((a, b) => Buffer.compare(Buffer.from(a), Buffer.from(b)))
      .map((key) => ({ [key]: encode(item[key]) }));
  };
  return JSON.stringify(encode(value)).replace(
    /[<>&\u2028\u2029]/g,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}

function defined(record: object): Record<string, unknown> {
  return Object.fromEntries(Object.entries(record).filter(([, value]) => value !== undefined));
}
