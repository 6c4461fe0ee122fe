import { statSync } from 'node:fs';
import { gitTree } from '../git/git-tree.js';
import { realPath, Repository } from '../git/repository.js';
import { readSource, type Source } from '../model/source.js';
import { fail } from '../problem/problem.js';
import type { Progress } from '../problem/progress.js';
import { folderTree, relativePath } from '../source/folder-tree.js';
import { OBJECT_FILE } from '../source/scan.js';
import { isOutside, type Tree } from '../source/tree.js';

export const SOURCE_TRAILER = 'Source-Commit';

export interface SourceLocation {
  /** The folder with `kyma-gitops.yaml`. Default: the current one. */
  source?: string;
  /** A git revision to read, in place of the work tree. */
  ref?: string;
  /** The folder of rendered output. Default: `out`. */
  out?: string;
  progress?: Progress;
}

export interface SourceHistory {
  repository: Repository;
  /** The source folder's path in the repository. */
  folder: string;
  head: string;
  /** The last commit that changed the source. Unlike `head`, it stays put when only output is committed. */
  commit: string;
  /** Picks the source, without any output inside it. */
  pathspec: string[];
}

export interface SourceCheckout {
  tree: Tree;
  /** Paths in the source that hold output. */
  skip: string[];
  /** Unset outside git, and before the first commit. */
  history?: SourceHistory;
}

export async function openSource({ source = '.', ref, out = 'out' }: SourceLocation): Promise<SourceCheckout> {
  if (ref === undefined && !statSync(source, { throwIfNoEntry: false })?.isDirectory()) {
    fail('no-source', `${source} is not a folder. Name the folder that has kyma-gitops.yaml.`);
  }
  const outPath = relativePath(realPath(source), realPath(out));
  if (outPath === '.' || /^\.\.(?:\/\.\.)*$/.test(outPath)) {
    fail('output-holds-source', `The output folder ${out} holds the source. Give --out a folder of its own.`);
  }
  const skip = isOutside(outPath) ? [] : [outPath];
  const history = await findHistory(source, ref, skip);
  if (ref === undefined) return { tree: folderTree(source), skip, history };
  if (!history) fail('unknown-ref', `${source} has no git revision "${ref}". Check the name, or fetch it.`);
  const isRead = (path: string): boolean => OBJECT_FILE.test(path) && !path.startsWith(`${outPath}/`);
  return { tree: await gitTree(history.repository, history.head, history.folder, isRead), skip, history };
}

export async function loadSource(location: SourceLocation): Promise<Source> {
  const { tree, skip } = await openSource(location);
  return readSource(tree, { skip, progress: location.progress });
}

async function findHistory(
  source: string,
  ref: string | undefined,
  skip: string[],
): Promise<SourceHistory | undefined> {
  const repository = Repository.holding(source);
  const head = await repository?.commitOf(ref ?? 'HEAD');
  if (!repository || !head) return undefined;
  const folder = repository.pathOf(source);
  const pathspec = [`:(literal)${folder}`, ...skip.map((path) => `:(literal,exclude)${folder}/${path}`)];
  const format = `--format=%H %(trailers:key=${SOURCE_TRAILER},valueonly)`;
  const [last, named = ''] = (
    await repository.run(['log', '-1', '--no-show-signature', format, head, '--', ...pathspec])
  ).split(/\s+/);
  // At the edge of a shallow clone, a commit of ours seems to have changed everything.
  const isEdge = /^[0-9a-f]{40,64}$/.test(named) && !(await repository.commitOf(`${last}^`));
  const commit = isEdge ? named : last;
  return commit ? { repository, folder, head, commit, pathspec } : undefined;
}
