import type { Files } from '../ocm/files.js';
import { fail } from '../problem/problem.js';
import { KYMA_NAMESPACE } from '../record/names.js';
import { childPath, startOf, type Tree } from '../source/tree.js';
import { decodeText } from '../yaml/decode.js';
import { gatherYaml, treeOf } from './folder.js';
import { CHART_FILE, type Release, runHelm } from './helm.js';
import { kustomizationIn, runKustomize } from './kustomize.js';
import { type ObjectDocument, readObjects, requireObjects } from './objects.js';

export type FolderKind = 'chart' | 'kustomization' | 'yaml';

export interface Expanded {
  documents: ObjectDocument[];
  /** For objects that name none. Helm would install them in the release's namespace. */
  namespace?: string;
}

export interface ExpandOptions extends Omit<Release, 'namespace'> {
  namespace?: string;
  /** What messages put before a path in the tree. */
  prefix?: string;
}

export function kindOfFolder(tree: Tree, folder: string): FolderKind {
  if (tree.list(tree.follow(folder)).some(({ name }) => name === CHART_FILE)) return 'chart';
  return kustomizationIn(tree, folder) ? 'kustomization' : 'yaml';
}

/** An archive often wraps its content in a folder. */
export function innermostFolder(tree: Tree, folder = '.'): string {
  const [only, other] = tree.list(folder).filter(({ name }) => !name.startsWith('.'));
  return only?.type === 'folder' && !other ? innermostFolder(tree, childPath(folder, only.name)) : folder;
}

export function expandFiles(files: Files, options: ExpandOptions): Promise<Expanded> {
  const tree = treeOf(files);
  return expand(tree, innermostFolder(tree), options);
}

/** The objects of a YAML file, a folder of them, a kustomization or a chart. */
export async function expand(tree: Tree, path: string, options: ExpandOptions): Promise<Expanded> {
  const { prefix = '', values = {} } = options;
  const title = prefix && path === '.' ? prefix.replace(/\/$/, '') : prefix + path;
  const kind = kindOfFolder(tree, path);
  if (kind !== 'chart' && Object.keys(values).length > 0) {
    const message = `This is not a Helm chart, so the values for it (${Object.keys(values).join(', ')}) would do nothing. Remove them.`;
    fail('unused-values', message, startOf(title));
  }
  if (kind === 'yaml') {
    const documents = [...gatherYaml(tree, path)]
      .flatMap(([file, content]) => readObjects(decodeText(prefix + file, content)))
      .filter(({ object }) => !object.apiVersion.startsWith('config.ocm.software/'));
    return { documents: requireObjects(documents, title), namespace: options.namespace };
  }
  const namespace = options.namespace ?? KYMA_NAMESPACE;
  const output = await (kind === 'chart'
    ? runHelm(tree, path, title, { ...options, namespace })
    : runKustomize(tree, path, title));
  const documents = requireObjects(readObjects(decodeText(`${title} (as built)`, output)), title);
  return { documents, namespace: kind === 'chart' ? namespace : options.namespace };
}
