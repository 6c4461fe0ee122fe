import { type Static, type TUnsafe, Type } from '@sinclair/typebox';
import { fail, type Problem } from '../problem/problem.js';
import { suggest } from '../problem/suggest.js';
import { isRecord } from '../record/object.js';
import { Channel, closed, ComponentName, DnsLabel, LabelMap, optional, text, Version } from '../schema/schema.js';
import { requireUnique, validate } from '../schema/validate.js';
import { startOf } from '../source/tree.js';
import { locate, type Origin, within } from '../yaml/origin.js';
import { readYaml } from '../yaml/read.js';
import type { SourceText } from '../yaml/syntax.js';

export const CONFIG_FILE = 'module-config.yaml';

const WebLink = Type.String({ pattern: '^https?://(?![^/]*@)\\S+$', patternHint: 'an https URL without credentials' });
const Links = Type.Array(closed({ name: Type.String({ minLength: 1 }), link: WebLink }));
const Flag = optional(Type.Boolean());
const Unused = optional(Type.Unknown());
const TextMap: TUnsafe<Record<string, string>> = Type.Unsafe({ type: 'object', additionalProperties: Type.String() });
const kind = { group: optional(Type.String()), version: text('An API version.'), kind: text('A kind.') };

/** modulectl's format. `channel`, `mandatory` and `namespace` are from its earlier releases. */
const ConfigDocument = Type.Object({
  name: ComponentName,
  version: Version,
  manifest: text('A path relative to this file, or a URL.'),
  defaultCR: optional(text('As manifest.')),
  repository: optional(WebLink),
  documentation: optional(WebLink),
  icons: optional(Links),
  resources: optional(Links),
  labels: optional(LabelMap),
  annotations: optional(TextMap),
  manager: optional(closed({ ...kind, name: text('Its name.'), namespace: optional(Type.String()) })),
  associatedResources: optional(Type.Array(closed(kind))),
  requiresDowntime: Flag,
  beta: Flag,
  internal: Flag,
  channel: optional(Channel),
  mandatory: Flag,
  namespace: optional(DnsLabel),
  team: Unused,
  security: Unused,
  securityScanEnabled: Unused,
});

export interface ModuleConfig extends Static<typeof ConfigDocument> {
  /** The last segment of `name`. */
  module: string;
  origin: Origin;
  warnings: Problem[];
}

/** `version` replaces the file's own, which release pipelines often leave empty. */
export function readModuleConfig(source: SourceText, version?: string): ModuleConfig {
  const [document, second] = readYaml(source);
  if (!document || second || !isRecord(document.value)) {
    fail('invalid-config', 'A module config is one YAML mapping. Check the file.', startOf(source.file));
  }
  const { origin } = document;
  const fields = Object.entries({ ...document.value, ...(version && { version }) })
    .filter(([, value]) => value !== null && value !== '')
    .map(([key, value]) => [key, inPlainForm(key, value)] as const);
  const value = Object.fromEntries(fields);
  if (!value.version && value.name) {
    fail('invalid-field', 'The version is missing. Add it, or give --module-version.', locate(origin, 'version'));
  }
  const config = validate(ConfigDocument, { ...document, value });
  for (const key of ['icons', 'resources'] as const) {
    requireUnique(config[key]?.map(({ name }) => name) ?? [], 'name', origin, key);
  }
  const known = Object.keys(ConfigDocument.properties);
  return {
    ...config,
    version: config.version.replace(/^v/, ''),
    module: validate(DnsLabel, { value: config.name.split('/').at(-1), origin: within(origin, 'name') }),
    origin,
    // modulectl ignores these too, but a misspelt defaultCR would silently drop the CR.
    warnings: fields
      .filter(([key]) => !known.includes(key))
      .map(([key]) => ({
        code: 'unknown-field',
        message: `The field "${key}" is ignored. ${suggest(key, known)}`,
        position: locate(origin, key),
      })),
  };
}

// modulectl also takes links as a mapping, and an unquoted true as a label's text.
function inPlainForm(key: string, value: unknown): unknown {
  if (!isRecord(value)) return value;
  const entries = Object.entries(value);
  if (key === 'icons' || key === 'resources') return entries.map(([name, link]) => ({ name, link }));
  return Object.fromEntries(entries.map(([name, field]) => [name, typeof field === 'boolean' ? String(field) : field]));
}
