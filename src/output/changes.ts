import { type Problem, ProblemError, problemsOf } from '../problem/problem.js';
import type { Progress } from '../problem/progress.js';
import { HEADER } from '../record/names.js';
import {
  baseFolder,
  descriptorPath,
  type Files,
  hubEntryPath,
  LOCK_FILE,
  moduleFolder,
  SHARED_FILES,
  statePath,
  syncPath,
  textOf,
} from '../render/layout.js';
import type { Tree } from '../source/tree.js';
import { refuseForeignFile, type RenderedOutput } from './previous.js';

export interface Changes {
  /** In an order that is safe to stop in: shared folders, then each cluster's memory before its sync, then the lock. */
  writes: Files;
  /** Applied after the writes. */
  deletes: string[];
}

export interface WantedOutput {
  files: Files;
  /** The folders under `base/` and `modules/` that the clusters in `files` refer to. */
  folders: ReadonlySet<string>;
  /** Clusters whose files are not among `files`, or not all of them, and stay. */
  kept: ReadonlySet<string>;
}

/** One of our files, as we wrote it: git and editors on Windows add carriage returns and a byte order mark. */
export function readOwnFile(tree: Tree, path: string): string | undefined {
  const text = readUnixText(tree, path);
  return text !== undefined && isOwn(path, text) ? text : undefined;
}

const readUnixText = (tree: Tree, path: string): string | undefined =>
  tree
    .read(path)
    ?.toString()
    .replace(/^\ufeff/, '')
    .replaceAll('\r\n', '\n');
const isOwn = (path: string, text: string): boolean => path === LOCK_FILE || text.startsWith(HEADER);

/** What turns the previous output into the wanted one. Throws if a foreign file is in the way. */
export function changesTo(wanted: WantedOutput, previous: RenderedOutput, progress?: Progress): Changes {
  const { tree } = previous;
  const isEmpty = tree.list('.').every(({ name }) => name.startsWith('.'));
  if (isEmpty) return { writes: wanted.files, deletes: [] };

  const writes: Files = new Map();
  const problems: Problem[] = [];
  let done = 0;
  for (const [path, content] of wanted.files) {
    progress?.('Comparing files', done++, wanted.files.size);
    try {
      const old = readUnixText(tree, path);
      // An empty file is what a power cut leaves of one of ours, and holds nothing to lose.
      if (old && !isOwn(path, old)) refuseForeignFile(path);
      if (old === undefined || old !== textOf(content)) writes.set(path, content);
    } catch (error) {
      problems.push(...problemsOf(error));
    }
  }
  if (problems.length > 0) throw new ProblemError(...problems);

  const stale = [...clusterFiles(previous, wanted.kept), ...unreferencedSharedFiles(wanted, previous)];
  return { writes, deletes: stale.filter((path) => !wanted.files.has(path) && readOwnFile(tree, path) !== undefined) };
}

/** Every path at which the output may have a file of ours, the lock last. */
export function possibleFiles(output: RenderedOutput): string[] {
  return [...sharedFolders(output.tree).flatMap(filesIn), ...clusterFiles(output, new Set()), LOCK_FILE];
}

function subfolders(tree: Tree, folder: string): string[] {
  return tree.list(folder).flatMap(({ name, type }) => (type === 'folder' ? [`${folder}/${name}`] : []));
}

function sharedFolders(tree: Tree): string[] {
  return [...subfolders(tree, 'base'), ...subfolders(tree, 'modules').flatMap((module) => subfolders(tree, module))];
}

const filesIn = (folder: string): string[] => SHARED_FILES.map((file) => `${folder}/${file}`);

function clusterFiles({ tree, clusters, damaged, forwarding }: RenderedOutput, except: ReadonlySet<string>): string[] {
  const hubs = subfolders(tree, 'hubs');
  return [...clusters.keys(), ...damaged.keys(), ...forwarding]
    .filter((name) => !except.has(name))
    .flatMap((name) => [
      statePath(name),
      syncPath(name),
      descriptorPath(name),
      ...hubs.map((hub) => hubEntryPath(hub, name)),
    ]);
}

function unreferencedSharedFiles(
  { folders, kept }: WantedOutput,
  { tree, clusters, damaged }: RenderedOutput,
): string[] {
  // A damaged cluster may refer to anything.
  if ([...damaged.keys()].some((name) => kept.has(name))) return [];
  const unreferenced = new Set(sharedFolders(tree).filter((folder) => !folders.has(folder)));
  for (const name of kept) {
    const { base, modules = [] } = clusters.get(name)?.expectation ?? {};
    if (base) unreferenced.delete(baseFolder(base));
    for (const module of modules) unreferenced.delete(moduleFolder(module));
  }
  // After an interrupted run, a cluster's sync objects can lag behind its memory.
  for (const name of unreferenced.size > 0 ? kept : []) {
    const sync = readOwnFile(tree, syncPath(name)) ?? '';
    for (const folder of unreferenced) if (sync.includes(folder)) unreferenced.delete(folder);
  }
  return [...unreferenced].flatMap(filesIn);
}
