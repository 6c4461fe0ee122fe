import { dirname, isAbsolute, join } from 'node:path';
import { findImages } from '../manifest/images.js';
import { kindsOf, prepareObjects } from '../manifest/prepare.js';
import { isUrl } from '../manifest/vendored.js';
import type { Settings } from '../model/settings/settings.js';
import { readDefaultCR } from '../model/template.js';
import { placedAt } from '../problem/placed.js';
import { fail, type Problem, problemsOf } from '../problem/problem.js';
import type { KubeObject } from '../record/object.js';
import { startOf } from '../source/tree.js';
import { locate } from '../yaml/origin.js';
import { flattenLists, readYaml } from '../yaml/read.js';
import type { SourceText } from '../yaml/syntax.js';
import { type ModuleConfig, readModuleConfig } from './module-config.js';
import { type Manifest, readManifest } from './read-manifest.js';
import { readUserFile, readUserText } from './user-file.js';
import { describeMovingTag, hasMovingTag } from './verify/image-checks.js';

/** One version of a module, as its author has it. */
export interface AuthoredModule {
  config: ModuleConfig;
  manifest: Manifest;
  defaultCR?: KubeObject;
}

/** Reads a config and what it names. */
export async function readModule(configFile: string, version?: string): Promise<AuthoredModule> {
  const config = readModuleConfig(readUserFile(configFile), version);
  const follow = <T>(field: string, link: string, read: (place: string) => Promise<T>): Promise<T> =>
    placedAt(
      () => locate(config.origin, field),
      () => read(isUrl(link) || isAbsolute(link) ? link : join(dirname(configFile), link)),
    );
  const manifest = await follow('manifest', config.manifest, (place) => readManifest(place, { name: config.module }));
  const crText = config.defaultCR === undefined ? undefined : await follow('defaultCR', config.defaultCR, readUserText);
  return { config, manifest, defaultCR: crText && parseDefaultCR(crText) };
}

/** Undefined for a file of comments alone, as `modulectl scaffold` writes one. */
export function parseDefaultCR(source: SourceText): KubeObject | undefined {
  const [document, second] = flattenLists(readYaml(source));
  if (second) fail('invalid-field', 'A module has one default CR. Keep one object here.', startOf(source.file));
  return document && readDefaultCR(document);
}

export function objectsOf({ documents }: Manifest): KubeObject[] {
  return documents.map(({ object }) => object);
}

/** What the gate would refuse, as far as the files alone show it. */
export function foreseenProblems(
  { manifest, defaultCR }: Omit<AuthoredModule, 'config'>,
  settings: Pick<Settings, 'kinds' | 'allowSecrets'> = {},
): Problem[] {
  const objects = objectsOf(manifest);
  const moving = findImages(objects, defaultCR).filter(hasMovingTag);
  const problems = moving.map((image) => ({ code: 'moving-tag', message: describeMovingTag(image) }));
  try {
    prepareObjects(manifest.documents, kindsOf(objects, settings), settings.allowSecrets ?? []);
    return problems;
  } catch (error) {
    return [...problems, ...problemsOf(error)];
  }
}
