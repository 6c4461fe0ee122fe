import { applyConfigData, configures, readConfigData } from '../ocm/config-data.js';
import {
  type ComponentDescriptor,
  DEFAULT_CR,
  describeComponent,
  localBlobOf,
  LOCALIZATION,
  RAW_MANIFEST,
} from '../ocm/descriptor.js';
import type { Files } from '../ocm/files.js';
import { requireDigest } from '../ocm/signing/digests.js';
import { unpackFiles } from '../ocm/tar.js';
import { fail } from '../problem/problem.js';
import type { KubeObject } from '../record/object.js';
import { decodeText } from '../yaml/decode.js';
import type { Origin } from '../yaml/origin.js';
import type { SourceText } from '../yaml/syntax.js';
import { resourceNamed } from './content-source.js';
import { type Expanded, expandFiles, type ExpandOptions, innermostFolder, kindOfFolder } from './expand.js';
import { treeOf } from './folder.js';
import { readObjects } from './objects.js';

/** A descriptor, and the way to its local blobs. */
export interface ComponentBlobs {
  descriptor: ComponentDescriptor;
  read: (digest: string) => Buffer;
  /** While it is being built: the file that each resource came from, for messages. */
  files?: Record<string, string | undefined>;
}

/** The objects of a component's `raw-manifest`, once its ConfigData has been applied. */
export function expandComponent(
  blobs: ComponentBlobs,
  options: ExpandOptions,
  valuesOrigin: Origin,
): Promise<Expanded> {
  const title = describeComponent(blobs.descriptor.component);
  const packed =
    filesOf(blobs, RAW_MANIFEST) ??
    fail('no-manifest', `${title} has no ${RAW_MANIFEST}. Use a version that has one, or add a rawManifest link.`);
  const source = textOf(blobs, LOCALIZATION);
  const prefix = `${title}/${RAW_MANIFEST}/`;
  if (!source) return expandFiles(packed, { ...options, prefix });

  const config = readConfigData(source);
  const tree = treeOf(packed);
  const isChart = kindOfFolder(tree, innermostFolder(tree)) === 'chart';
  const entries = Object.entries(options.values ?? {});
  const isOurs = (key: string): boolean => configures(config, key) || (!isChart && !!config.configuration?.schema);
  const value = Object.fromEntries(entries.filter(([key]) => isOurs(key)));
  const files = applyConfigData(packed, config, blobs.descriptor.component.resources, { value, origin: valuesOrigin });
  const values = Object.fromEntries(entries.filter(([key]) => !isOurs(key)));
  return expandFiles(files, { ...options, values, prefix });
}

export function defaultCROf(blobs: ComponentBlobs): KubeObject | undefined {
  const source = textOf(blobs, DEFAULT_CR);
  return source && readObjects(source)[0]?.object;
}

function filesOf({ descriptor, read }: ComponentBlobs, name: string): Files | undefined {
  const resource = resourceNamed(descriptor, name);
  if (!resource) return undefined;
  const title = `${describeComponent(descriptor.component)}/${name}`;
  const digest =
    localBlobOf(resource.access) ??
    fail('unsupported-access', `${title} is not a local blob. Transfer it with \`ocm transfer --copy-resources\`.`);
  requireDigest(descriptor.component, resource, digest);
  return unpackFiles(read(digest), title, `${name}.yaml`);
}

function textOf(blobs: ComponentBlobs, name: string): SourceText | undefined {
  const files = filesOf(blobs, name);
  if (!files) return undefined;
  const title = `${describeComponent(blobs.descriptor.component)}/${name}`;
  const [content, extra] = files.values();
  if (content && !extra) return decodeText(blobs.files?.[name] ?? title, content);
  return fail('invalid-descriptor', `${title} must be one file. Ask its publisher to correct it.`);
}
