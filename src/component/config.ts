import { type Static, Type } from '@sinclair/typebox';
import { BLOB_NAMES, describeComponent, KCP_PREFIX, MODULE_PREFIX } from '../ocm/descriptor.js';
import { parseImage } from '../ocm/image-reference.js';
import { ElementName } from '../ocm/read-descriptor.js';
import { fail, type Position } from '../problem/problem.js';
import { closed, ComponentName, FreeObject, optional, text, Version } from '../schema/schema.js';
import { validate } from '../schema/validate.js';
import { startOf } from '../source/tree.js';
import { locate, type Origin } from '../yaml/origin.js';
import { readYaml } from '../yaml/read.js';
import type { SourceText } from '../yaml/syntax.js';

const Config = closed({
  name: ComponentName,
  version: Version,
  manifest: text('A Helm chart or a kustomize folder. For a module, also plain YAML'),
  defaultCR: optional(text("A module's default CR")),
  localization: optional(text('A ConfigData file')),
  images: optional(
    Type.Unsafe<Record<string, string>>({
      type: 'object',
      propertyNames: ElementName,
      additionalProperties: Type.String(),
      description: 'Images by resource name. Those in the manifest are added without being listed',
    }),
  ),
  values: optional(FreeObject),
  labels: optional(FreeObject),
});

export type BuildConfig = Static<typeof Config> & { origin: Origin };

/** One component for each document, so that a project can publish its module and its KCP component together. */
export function readBuildConfigs(source: SourceText): BuildConfig[] {
  const configs = readYaml(source).map((document) => ({ ...validate(Config, document), origin: document.origin }));
  if (configs.length === 0) {
    fail('invalid-field', 'This file is empty. Give it a name, a version and a manifest.', startOf(source.file));
  }
  const seen = new Set<string>();
  for (const config of configs) {
    requireKymaRules(config);
    const title = describeComponent(config);
    if (seen.has(title)) fail('duplicate-entry', `${title} is given twice. Keep one.`, locate(config.origin, 'name'));
    seen.add(title);
  }
  return configs;
}

function requireKymaRules({ name, defaultCR, images = {}, origin }: BuildConfig): void {
  const prefix = [MODULE_PREFIX, KCP_PREFIX].find((candidate) => name.startsWith(candidate));
  if (!prefix || !/^[a-z][-a-z0-9]{0,62}(?<!-)$/.test(name.slice(prefix.length))) {
    const message = `Name a module ${MODULE_PREFIX}NAME, and a control-plane component ${KCP_PREFIX}NAME. NAME is lower-case letters, digits and inner dashes.`;
    fail('invalid-field', message, locate(origin, 'name'));
  }
  if (prefix === KCP_PREFIX && defaultCR !== undefined) {
    fail('invalid-field', 'A KCP component has no default CR. Put it in the manifest.', locate(origin, 'defaultCR'));
  }
  for (const [key, image] of Object.entries(images)) {
    const position = (): Position => locate(origin, 'images', key);
    if (!parseImage(image)) fail('invalid-field', `"${image}" is not an image reference. Correct it.`, position());
    if (BLOB_NAMES.includes(key)) fail('invalid-field', `The name ${key} is taken. Choose another.`, position());
    const [first] = Object.entries(images).find(([, other]) => other === image) ?? [];
    if (first !== key) fail('duplicate-entry', `This image is already listed as ${first}. Keep one.`, position());
  }
}
