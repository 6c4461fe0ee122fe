import type { ComponentDescriptor } from '../ocm/descriptor.js';
import type { KubeObject } from '../record/object.js';
import { damaged } from '../render/expectation-block.js';
import { DEFAULT_CR_FILE, DESCRIPTOR_FILE, MANIFEST_FILE, NAMESPACES_FILE, revisionFolder } from '../render/layout.js';
import type { Revision } from '../render/revision.js';
import type { Tree } from '../source/tree.js';
import { readYaml } from '../yaml/read.js';
import { readOwnFile } from './changes.js';

/** The documents of a rendered file, if it is there. We wrote them, so they are not validated. */
export function readRendered<T = KubeObject>(tree: Tree, file: string): T[] | undefined {
  const text = readOwnFile(tree, file);
  return text === undefined ? undefined : readYaml({ file, text }).map(({ value }) => value as T);
}

export function requireRendered<T = KubeObject>(tree: Tree, file: string): T[] {
  return readRendered<T>(tree, file) ?? damaged(file, 'is missing');
}

export function readRenderedDescriptor(tree: Tree, file: string): ComponentDescriptor {
  return requireRendered<ComponentDescriptor>(tree, file)[0] ?? damaged(file, 'is empty');
}

export function readRevision(tree: Tree, module: string, id: string): Revision {
  const folder = revisionFolder(module, id);
  const { name, version } = readRenderedDescriptor(tree, `${folder}/${DESCRIPTOR_FILE}`).component;
  return {
    module,
    version,
    id,
    component: name,
    objects: requireRendered(tree, `${folder}/${MANIFEST_FILE}`),
    namespaces: readRendered(tree, `${folder}/${NAMESPACES_FILE}`) ?? [],
    defaultCR: readRendered(tree, `${folder}/${DEFAULT_CR_FILE}`)?.[0],
  };
}
