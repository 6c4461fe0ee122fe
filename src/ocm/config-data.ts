import { type Static, Type } from '@sinclair/typebox';
import { fail, messageOf, ProblemError } from '../problem/problem.js';
import { suggest } from '../problem/suggest.js';
import { isRecord, valueAt } from '../record/object.js';
import { closed, FreeObject, oneOf, optional, text } from '../schema/schema.js';
import { validate } from '../schema/validate.js';
import { startOf } from '../source/tree.js';
import { decodeText } from '../yaml/decode.js';
import { locate, type Origin, within } from '../yaml/origin.js';
import { readYaml, type YamlDocument } from '../yaml/read.js';
import type { SourceText } from '../yaml/syntax.js';
import { writeYamlStream } from '../yaml/write.js';
import { artifactOf, type Resource } from './descriptor.js';
import type { Files } from './files.js';
import { formatImage, parseImage, qualify, repositoryOf } from './image-reference.js';

// ocm-controller's ConfigData: rules that write a resource's reference, or a user's value, into the component's files.

const FieldPath = optional(text('A path such as spec.template.spec.containers[0].image'));
const LocalizationRule = closed({
  resource: optional(
    Type.Object({ name: Type.String(), extraIdentity: optional(Type.Record(Type.String(), Type.String())) }),
  ),
  file: Type.String(),
  image: FieldPath,
  registry: FieldPath,
  repository: FieldPath,
  fullyQualifiedRepository: FieldPath,
  tag: FieldPath,
  digest: FieldPath,
  mapping: optional(FreeObject),
});
const ConfigDataSchema = closed({
  apiVersion: oneOf(['config.ocm.software/v1alpha1']),
  kind: oneOf(['ConfigData']),
  metadata: optional(FreeObject),
  localization: optional(Type.Array(LocalizationRule)),
  configuration: optional(
    closed({
      defaults: optional(FreeObject),
      schema: optional(FreeObject),
      rules: optional(Type.Array(closed({ value: Type.Unknown(), file: Type.String(), path: Type.String() }))),
    }),
  ),
});

export type ConfigData = Static<typeof ConfigDataSchema> & { origin: Origin };
type Values = Record<string, unknown>;

interface Edit {
  file: string;
  path: string;
  value: unknown;
  origin: Origin;
}

export function readConfigData(source: SourceText): ConfigData {
  const [document] = readYaml(source);
  if (!document) fail('invalid-field', 'This file is empty. Make it a ConfigData.', startOf(source.file));
  return { ...validate(ConfigDataSchema, document), origin: document.origin };
}

/** Whether a value of this name is meant for the ConfigData's configuration. */
export function configures({ configuration }: ConfigData, key: string): boolean {
  return [valueAt(configuration, 'defaults', key), valueAt(configuration, 'schema', 'properties', key)].some(
    (entry) => entry !== undefined,
  );
}

/** A changed copy of the files. `values` holds a mapping. */
export function applyConfigData(files: Files, config: ConfigData, resources: Resource[], values: YamlDocument): Files {
  const documents = new Map<string, unknown[]>();
  for (const edit of [...localizationEdits(config, resources), ...configurationEdits(config, values)]) {
    const [file, content] = findFile(files, edit);
    const own = documents.get(file) ?? readYaml(decodeText(file, content)).map(({ value }) => value);
    documents.set(file, own);
    setField(own, edit);
  }
  const edited = [...documents].map(([file, own]) => [file, Buffer.from(writeYamlStream(own))] as const);
  return new Map([...files, ...edited]);
}

function localizationEdits({ localization = [], origin: root }: ConfigData, resources: Resource[]): Edit[] {
  return localization.flatMap(({ resource: wanted, file, mapping, ...paths }, index) => {
    const origin = within(root, 'localization', index);
    if (mapping || !wanted) {
      const message = 'A rule needs a resource; CUE mappings are not run. Use image, registry, repository or tag.';
      fail('unsupported-rule', message, locate(origin));
    }
    const candidates = resources.filter(({ access }) => artifactOf(access));
    const resource = candidates.find(
      ({ name, extraIdentity }) =>
        name === wanted.name &&
        Object.entries(wanted.extraIdentity ?? {}).every(([key, value]) => extraIdentity?.[key] === value),
    );
    const image = resource && parseImage(artifactOf(resource.access) ?? '');
    if (!image) {
      const names = candidates.map(({ name }) => name);
      const message = `The component has no image "${wanted.name}" in a registry. ${suggest(wanted.name, names)}`;
      fail('unknown-resource', message, locate(origin, 'resource', 'name'));
    }
    const { registry, path, tag = 'latest', digest } = qualify(image);
    const parts = {
      image: formatImage(image),
      registry,
      repository: path,
      fullyQualifiedRepository: repositoryOf(image),
      // Where the digest has no field of its own, it rides with the tag.
      tag: digest && !paths.digest ? `${tag}@${digest}` : tag,
      digest: digest ?? '',
    };
    return Object.entries(paths).map(([part, field]) => ({
      file,
      path: field,
      value: parts[part as keyof typeof parts],
      origin: within(origin, part),
    }));
  });
}

function configurationEdits({ configuration = {}, origin: root }: ConfigData, given: YamlDocument): Edit[] {
  const { defaults = {}, schema, rules = [] } = configuration;
  const values = merge(defaults, given.value as Values);
  try {
    // Without its `$id`, since two versions of a component may share one.
    if (schema) validate(Type.Unsafe({ ...schema, $id: undefined }), { ...given, value: values });
  } catch (error) {
    if (error instanceof ProblemError) throw error;
    const message = `This schema cannot be used (${messageOf(error)}). Correct it.`;
    fail('invalid-field', message, locate(root, 'configuration', 'schema'));
  }
  return rules.map(({ value, file, path }, index) => {
    const origin = within(root, 'configuration', 'rules', index);
    return { file, path, value: evaluate(value, values, origin), origin };
  });
}

function merge(defaults: Values, values: Values): Values {
  const merged = Object.entries(values).map(([key, value]): [string, unknown] => {
    const below = valueAt(defaults, key);
    return [key, isRecord(value) && isRecord(below) ? merge(below, value) : value];
  });
  return { ...defaults, ...Object.fromEntries(merged) };
}

function evaluate(value: unknown, values: Values, origin: Origin): unknown {
  if (Array.isArray(value)) return value.map((item) => evaluate(item, values, origin));
  if (isRecord(value)) {
    return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, evaluate(item, values, origin)]));
  }
  if (typeof value !== 'string' || !value.startsWith('((') || !value.endsWith('))')) return value;
  const name = value.slice(2, -2).trim();
  const found = valueAt(values, ...name.split('.'));
  if (found !== undefined) return structuredClone(found);
  const remedy = /^[\w.-]+$/.test(name) ? 'Give it a value or a default.' : 'Only the name of a value is supported.';
  return fail('unsupported-rule', `${value} has no value. ${remedy}`, locate(origin, 'value'));
}

/** A rule may name the folder that was packed, or leave out one that the archive has. */
function findFile(files: Files, { file, origin }: Edit): [string, Buffer] {
  const name = file.replace(/^\.\//, '');
  const tests = [
    (path: string): boolean => path === name,
    (path: string): boolean => path.endsWith(`/${name}`),
    (path: string): boolean => name.endsWith(`/${path}`),
  ];
  const [match, rival] =
    tests.map((test) => [...files].filter(([path]) => test(path))).find(({ length }) => length) ?? [];
  if (match && !rival) return match;
  const fault = match ? `several files named ${file}. Give its whole path.` : `no file ${file}.`;
  const message = `raw-manifest has ${fault}${match ? '' : ` ${suggest(name, files.keys())}`}`;
  return fail('unknown-file', message, locate(origin, 'file'));
}

/** In the first document that has the field, or else its parent. */
function setField(documents: unknown[], { file, path, value, origin }: Edit): void {
  const steps = [...path.matchAll(/"([^"]*)"|[^.[\]"]+/g)].map(([step, quoted]) => quoted ?? step);
  const last = steps.pop() ?? '';
  const parents = documents.map((document) => valueAt(document, ...steps));
  const parent = parents.find((candidate) => valueAt(candidate, last) !== undefined) ?? parents.find(isRecord);
  if (typeof parent !== 'object' || !parent || last === '' || (Array.isArray(parent) && !/^\d+$/.test(last))) {
    fail('unknown-field', `${file} has no ${path}. Correct the rule.`, locate(origin));
  }
  Object.defineProperty(parent, last, { value, enumerable: true, writable: true, configurable: true });
}
