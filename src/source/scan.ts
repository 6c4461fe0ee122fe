import { posix } from 'node:path';
import { type Problem, problemsOf } from '../problem/problem.js';
import { HEADER } from '../record/names.js';
import type { SourceText } from '../yaml/syntax.js';
import { childPath, readText, type Tree, type TreeEntry } from './tree.js';

export const VENDOR_FOLDER = 'vendor';
export const OBJECT_FILE = /\.(?:ya?ml|json)$/i;
// A Helm chart's templates are not YAML, and rendered output holds Kyma CRs of its own.
const SKIPPED_FOLDER_MARKS = new Set(['Chart.yaml', 'render.lock']);

export interface Scan {
  files: SourceText[];
  unreadable: Map<string, Problem[]>;
}

export function isHidden(name: string): boolean {
  return name.startsWith('.') || name === 'node_modules';
}

/** Whether a path is one of these paths, or inside one. */
export function isUnder(path: string, roots: ReadonlySet<string>): boolean {
  for (let part = path; part !== '.' && part !== '/'; part = posix.dirname(part)) if (roots.has(part)) return true;
  return false;
}

/** The text of every file that may hold objects, in a fixed order. */
export function scanFiles(tree: Tree, skipped: ReadonlySet<string>): Scan {
  const scan: Scan = { files: [], unreadable: new Map() };

  const visit = (path: string, type: TreeEntry['type']): void => {
    if (type === 'folder') return visitFolder(path);
    if (!OBJECT_FILE.test(path)) {
      // What a link to a folder leads to is searched where it lies. Only one that leaves the source hides objects.
      if (type === 'link' && posix.extname(path) === '') tree.follow(path);
      return;
    }
    const text = readText(tree, type === 'link' ? tree.follow(path) : path);
    if (text && !text.text.startsWith(HEADER)) scan.files.push({ ...text, file: path });
  };

  const visitFolder = (folder: string): void => {
    const entries = tree.list(folder);
    if (folder !== '.' && entries.some(({ name }) => SKIPPED_FOLDER_MARKS.has(name))) return;
    for (const { name, type } of entries) {
      const path = childPath(folder, name);
      if (isHidden(name) || skipped.has(path)) continue;
      try {
        visit(path, type);
      } catch (error) {
        scan.unreadable.set(path, problemsOf(error));
      }
    }
  };

  visitFolder('.');
  return scan;
}
