import { execFileSync } from 'node:child_process';
import { posix } from 'node:path';
import { append } from '../memo/memo.js';
import {
  byName,
  childPath,
  isOutside,
  MAX_FILE_BYTES,
  refuseLargeFile,
  refuseLink,
  type Tree,
  type TreeEntry,
} from '../source/tree.js';
import type { Repository } from './repository.js';

const LINK_MODE = '120000';
const MOST_LINKS = 40;

interface Blob {
  id: string;
  size: number;
  isLink: boolean;
}

/** One folder of a commit. The files that `preload` picks are read in one batch; any other costs a process. */
export async function gitTree(
  repository: Repository,
  commit: string,
  folder: string,
  preload: (path: string) => boolean,
): Promise<Tree> {
  const { blobs, folders } = await listCommit(repository, commit, folder);
  const contents = await repository.blobs(
    [...blobs]
      .filter(([path, { size, isLink }]) => isLink || (size <= MAX_FILE_BYTES && preload(path)))
      .map(([, { id }]) => id),
  );
  const contentOf = ({ id }: Blob): Buffer =>
    contents.get(id) ??
    execFileSync('git', ['cat-file', 'blob', id], { cwd: repository.folder, maxBuffer: MAX_FILE_BYTES });

  const follow = (path: string, original: string, linksLeft: number): string =>
    path.split('/').reduce((parent, name) => {
      const here = posix.join(parent, name);
      const blob = blobs.get(here);
      if (!blob?.isLink) return here;
      const link = contentOf(blob).toString();
      const next = posix.join(parent, link).replace(/\/$/, '');
      if (linksLeft === 0 || posix.isAbsolute(link) || isOutside(next)) refuseLink(original);
      const target = follow(next, original, linksLeft - 1);
      return blobs.has(target) || folders.has(target) ? target : refuseLink(original);
    }, '.');

  return {
    list: (path) => folders.get(path) ?? [],
    follow: (path) => follow(path, path, MOST_LINKS),
    read(path) {
      const blob = blobs.get(path);
      return blob && (blob.size > MAX_FILE_BYTES ? refuseLargeFile(path) : contentOf(blob));
    },
  };
}

async function listCommit(
  repository: Repository,
  commit: string,
  root: string,
): Promise<{ blobs: Map<string, Blob>; folders: Map<string, TreeEntry[]> }> {
  const listing = await repository.run([
    'ls-tree',
    '-r',
    '-t',
    '-z',
    '--long',
    commit,
    ...(root === '.' ? [] : ['--', `:(literal)${root}/`]),
  ]);
  const prefix = childPath(root, '');
  const blobs = new Map<string, Blob>();
  const folders = new Map<string, TreeEntry[]>();
  for (const line of listing.split('\0')) {
    const tab = line.indexOf('\t');
    if (tab < 0 || !line.startsWith(prefix, tab + 1)) continue;
    const path = line.slice(tab + 1 + prefix.length);
    const [mode, kind, id = '', size] = line.slice(0, tab).split(/ +/);
    const isLink = mode === LINK_MODE;
    if (kind === 'blob') blobs.set(path, { id, size: Number(size), isLink });
    append(folders, posix.dirname(path), {
      name: posix.basename(path),
      type: kind !== 'blob' ? 'folder' : isLink ? 'link' : 'file',
    });
  }
  for (const entries of folders.values()) entries.sort(byName);
  return { blobs, folders };
}
