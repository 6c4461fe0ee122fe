import type { Static, TSchema } from '@sinclair/typebox';
import type { ContentSource, Link } from '../manifest/content-source.js';
import { fail } from '../problem/problem.js';
import { KYMA_GROUP } from '../record/names.js';
import { type KubeObject, valueAt } from '../record/object.js';
import { ComponentName, DnsLabel, Version } from '../schema/schema.js';
import { requireUnique, validate } from '../schema/validate.js';
import { locate, type Path, within } from '../yaml/origin.js';
import type { YamlDocument } from '../yaml/read.js';
import { hasKymaFlag } from './cluster.js';
import { DefaultCR, TemplateDocument } from './kyma-schema.js';

/** One version of a module. */
export interface Template extends ContentSource {
  name: string;
  namespace?: string;
  /** Set only on per-channel templates, which predate ModuleReleaseMeta. */
  channel?: string;
  mandatory: boolean;
  beta: boolean;
  internal: boolean;
  requiresDowntime: boolean;
  /** Its name is empty where the template gives none. */
  defaultCR?: KubeObject;
  associatedResources: { group: string; kind: string }[];
  customStateCheck?: NonNullable<Static<typeof TemplateDocument>['spec']['customStateCheck']>;
}

// Where each generation of templates keeps a fact, newest first.
const inDescriptor = (field: string): Path[] =>
  ['component', 'metadata'].map((part) => ['spec', 'descriptor', part, field]);
const MODULE_PATHS = [
  ['spec', 'moduleName'],
  ['metadata', 'labels', `${KYMA_GROUP}/module-name`],
];
const VERSION_PATHS = [
  ['spec', 'version'],
  ['metadata', 'annotations', `${KYMA_GROUP}/module-version`],
  ...inDescriptor('version'),
];

function firstGiven({ value, origin }: YamlDocument, paths: Path[]): YamlDocument | undefined {
  const path = paths.find((candidate) => valueAt(value, ...candidate));
  return path && { value: valueAt(value, ...path), origin: within(origin, ...path) };
}

function moduleField(document: YamlDocument): YamlDocument | undefined {
  const component = firstGiven(document, inDescriptor('name'));
  return (
    firstGiven(document, MODULE_PATHS) ??
    (component && { ...component, value: String(component.value).split('/').at(-1) })
  );
}

/** Works on an invalid template or release meta too, so that its errors can be put down to one module. */
export function moduleNameOf(document: YamlDocument): string | undefined {
  const name = moduleField(document)?.value;
  return typeof name === 'string' ? name : undefined;
}

/** Read before validation, so that an invalid template's manifest is still not taken for source. */
export function linksOf({ value }: YamlDocument): string[] {
  const resources = valueAt(value, 'spec', 'resources');
  return (Array.isArray(resources) ? resources : [])
    .map((item) => valueAt(item, 'link'))
    .filter((link) => typeof link === 'string')
    .map(targetOf);
}

// Upstream's CRD wants each link to be a URI, so a relative path may be written as file:manifest.yaml.
function targetOf(link: string): string {
  return link.replace(/^file:(?!\/)/, '');
}

export function defaultComponentName(module: string): string {
  return `kyma-project.io/module/${module.replace(/^(?=\d)/, 'm')}`;
}

export function readTemplate(document: YamlDocument): Template {
  const { metadata, spec } = validate(TemplateDocument, document);
  const { origin } = document;
  const required = <T extends TSchema>(schema: T, field: YamlDocument | undefined, key: string): Static<T> =>
    validate(
      schema,
      field ?? fail('invalid-field', `This template has no spec.${key}. Add it.`, locate(origin, 'spec')),
    );

  const module = required(DnsLabel, moduleField(document), 'moduleName');
  const component = firstGiven(document, inDescriptor('name'));
  const resources = spec.resources ?? [];
  requireUnique(
    resources.map(({ name }) => name),
    'resource',
    origin,
    'spec',
    'resources',
  );
  const linkNamed = (wanted: string): Link | undefined => {
    const index = resources.findIndex(({ name }) => name === wanted);
    const target = resources[index]?.link;
    return target === undefined
      ? undefined
      : { target: targetOf(target), origin: within(origin, 'spec', 'resources', index, 'link') };
  };
  const hasData = spec.data && Object.keys(spec.data).length > 0;
  return {
    module,
    version: required(Version, firstGiven(document, VERSION_PATHS), 'version'),
    component: component ? validate(ComponentName, component) : defaultComponentName(module),
    name: metadata.name,
    namespace: metadata.namespace,
    channel: spec.channel === 'none' ? undefined : spec.channel || undefined,
    mandatory: spec.mandatory ?? false,
    beta: hasKymaFlag(metadata.labels ?? {}, 'beta'),
    internal: hasKymaFlag(metadata.labels ?? {}, 'internal'),
    requiresDowntime: spec.requiresDowntime ?? false,
    link: linkNamed('rawManifest'),
    valuesLink: linkNamed('values'),
    descriptor: spec.descriptor ?? undefined,
    defaultCR: hasData ? readDefaultCR({ value: spec.data, origin: within(origin, 'spec', 'data') }) : undefined,
    associatedResources: (spec.associatedResources ?? []).map(({ group = '', kind }) => ({ group, kind })),
    customStateCheck: spec.customStateCheck ?? undefined,
    origin,
  };
}

export function readDefaultCR(document: YamlDocument): KubeObject {
  const cr = validate(DefaultCR, document);
  return { ...cr, metadata: { name: '', ...cr.metadata } };
}
