import { Memo } from '../memo/memo.js';
import type { ComponentDescriptor } from '../ocm/descriptor.js';
import { problemsOf } from '../problem/problem.js';
import type { KubeObject } from '../record/object.js';
import { damaged } from '../render/expectation-block.js';
import { DEFAULT_CR_FILE, DESCRIPTOR_FILE, MANIFEST_FILE, NAMESPACES_FILE, revisionFolder } from '../render/layout.js';
import type { Revision } from '../render/revision.js';
import type { Tree } from '../source/tree.js';
import { readYaml } from '../yaml/read.js';
import { splitYamlStream } from '../yaml/write.js';
import { readOwnFile } from './changes.js';

/** The documents of a rendered file, if it is there. We wrote them, so they are not validated. */
export function readRendered<T = KubeObject>(tree: Tree, file: string): T[] | undefined {
  const text = readOwnFile(tree, file);
  return text === undefined ? undefined : valuesOf<T>(file, text);
}

export function requireRendered<T = KubeObject>(tree: Tree, file: string): T[] {
  return readRendered<T>(tree, file) ?? damaged(file, 'is missing');
}

export function readRenderedDescriptor(tree: Tree, file: string): ComponentDescriptor {
  return requireRendered<ComponentDescriptor>(tree, file)[0] ?? damaged(file, 'is empty');
}

/** Versions and variants share most objects, so `parsed` keeps each by its text. */
export function readRevision(
  tree: Tree,
  module: string,
  id: string,
  parsed = new Memo<string, KubeObject[]>(),
): Revision {
  const folder = revisionFolder(module, id);
  const { name, version } = readRenderedDescriptor(tree, `${folder}/${DESCRIPTOR_FILE}`).component;
  return {
    module,
    version,
    id,
    component: name,
    objects: readManifest(tree, `${folder}/${MANIFEST_FILE}`, parsed),
    namespaces: readRendered(tree, `${folder}/${NAMESPACES_FILE}`) ?? [],
    defaultCR: readRendered(tree, `${folder}/${DEFAULT_CR_FILE}`)?.[0],
  };
}

function readManifest(tree: Tree, file: string, parsed: Memo<string, KubeObject[]>): KubeObject[] {
  const whole = readOwnFile(tree, file) ?? damaged(file, 'is missing');
  try {
    return splitYamlStream(whole).flatMap((text) => parsed.get(text, () => valuesOf(file, text)));
  } catch (error) {
    problemsOf(error);
    // Only the whole file gives the fault's line.
    return valuesOf(file, whole);
  }
}

function valuesOf<T = KubeObject>(file: string, text: string): T[] {
  return readYaml({ file, text }).map(({ value }) => value as T);
}
