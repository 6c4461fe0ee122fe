import { posix } from 'node:path';
import { expandComponent } from '../manifest/component-content.js';
import { kindOfFolder } from '../manifest/expand.js';
import { isFolder } from '../manifest/folder.js';
import { findImages } from '../manifest/images.js';
import { readObjects, requireObjects } from '../manifest/objects.js';
import { blobDigest } from '../ocm/blob-digest.js';
import { readConfigData } from '../ocm/config-data.js';
import {
  BLOB_NAMES,
  blobResource,
  type ComponentDescriptor,
  DEFAULT_CR,
  KCP_PREFIX,
  LOCALIZATION,
  newDescriptor,
  RAW_MANIFEST,
  type Resource,
} from '../ocm/descriptor.js';
import { imageResource, imageResources } from '../ocm/image-resource.js';
import { packFiles } from '../ocm/tar.js';
import { placedAt } from '../problem/placed.js';
import { fail, type Position } from '../problem/problem.js';
import { readText, resolveLink, type Tree } from '../source/tree.js';
import { locate, within } from '../yaml/origin.js';
import type { SourceText } from '../yaml/syntax.js';
import type { BuildConfig } from './config.js';
import { manifestFiles } from './pack.js';
import type { BuiltComponent } from './write.js';

const TAR = 'application/x-tar';

/** Equal input gives equal bytes. The component is rendered as a user would, which both proves it and finds its images. */
export function buildComponent(tree: Tree, config: BuildConfig): Promise<BuiltComponent> {
  return placedAt(
    () => locate(config.origin),
    () => build(tree, config),
  );
}

async function build(tree: Tree, config: BuildConfig): Promise<BuiltComponent> {
  const { name, version, origin, values, images = {} } = config;
  const isKcp = name.startsWith(KCP_PREFIX);
  const manifest = pathOf(tree, config, 'manifest');
  if (isKcp && kindOfFolder(tree, manifest) === 'yaml') {
    const message = "A KCP component's manifest is a folder with a kustomization.yaml or a Chart.yaml. Link to one.";
    fail('invalid-field', message, locate(origin, 'manifest'));
  }

  const blobs = new Map<string, Buffer>();
  const local: Resource[] = [];
  const add = (resource: string, type: string, mediaType: string, content: Buffer): void => {
    blobs.set(blobDigest(content), content);
    local.push(blobResource({ name: resource, version, type, mediaType }, content));
  };
  add(RAW_MANIFEST, isKcp ? 'Directory' : 'directoryTree', TAR, packFiles(await manifestFiles(tree, manifest)));
  const crFile = textOf(tree, config, 'defaultCR');
  const [defaultCR] = crFile ? requireObjects(readObjects(crFile), crFile.file) : [];
  if (crFile) {
    add(
      DEFAULT_CR,
      'directoryTree',
      TAR,
      packFiles(new Map([[posix.basename(crFile.file), Buffer.from(crFile.text)]])),
    );
  }
  const localization = textOf(tree, config, 'localization');
  if (localization) {
    readConfigData(localization);
    add(LOCALIZATION, 'PlainText', 'text/plain', Buffer.from(localization.text));
  }

  const listed = Object.entries(images).map(([key, image]) => ({ ...imageResource(image), name: key }));
  const labels = Object.entries(config.labels ?? {}).map(([key, value]) => ({ name: key, value, signing: true }));
  const describe = (found: string[]): ComponentDescriptor =>
    newDescriptor({
      name,
      version,
      ...(labels.length > 0 && { labels }),
      resources: [...local, ...imageResources(found, listed, BLOB_NAMES)],
    });
  const read = (digest: string): Buffer => blobs.get(digest) ?? Buffer.of();
  const files = { [LOCALIZATION]: localization?.file };
  const options = { name: posix.basename(name), values };
  const { documents } = await expandComponent(
    { descriptor: describe([]), read, files },
    options,
    within(origin, 'values'),
  );
  const objects = documents.map(({ object }) => object);
  return { descriptor: describe(findImages(objects, defaultCR?.object)), blobs: [...blobs.values()] };
}

type PathKey = 'manifest' | 'defaultCR' | 'localization';

function pathOf(tree: Tree, { origin, ...config }: BuildConfig, key: PathKey): string {
  const position = (): Position => locate(origin, key);
  const path = resolveLink(tree, origin.source.file, config[key] ?? '', position);
  if (tree.read(path) ?? (key === 'manifest' && isFolder(tree, path))) return path;
  return fail('not-found', `There is no ${config[key]}. Give a path from this file's folder.`, position());
}

function textOf(tree: Tree, config: BuildConfig, key: PathKey): SourceText | undefined {
  return config[key] === undefined ? undefined : readText(tree, pathOf(tree, config, key));
}
