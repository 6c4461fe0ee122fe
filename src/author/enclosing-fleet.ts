import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { realPath } from '../git/repository.js';
import { SETTINGS_FILE } from '../model/settings/settings.js';
import { readSource, type Source } from '../model/source.js';
import { folderTree } from '../source/folder-tree.js';
import type { Tree } from '../source/tree.js';
import { writeYaml } from '../yaml/write.js';

// The settings must have both, although only a real cluster uses them.
const BARE_SETTINGS = {
  output: { url: 'https://git.invalid/fleet.git' },
  agent: { image: 'agent.invalid/agent:0.0.0' },
};

/** Files that belong to no fleet, read as one with default settings. */
export function readAsFleet(tree: Tree): Source {
  const read = (path: string): Buffer | undefined =>
    path === SETTINGS_FILE ? Buffer.from(writeYaml(BARE_SETTINGS)) : tree.read(path);
  return readSource({ ...tree, read });
}

/** The fleet that a folder is in. Outside a fleet, the folder alone, whose other files may be anything. */
export function sourceAround(folder: string): { root: string; source: Source } {
  for (let root = realPath(folder); root !== dirname(root); root = dirname(root)) {
    if (existsSync(join(root, SETTINGS_FILE))) return { root, source: readSource(folderTree(root)) };
  }
  return { root: realPath(folder), source: { ...readAsFleet(folderTree(folder)), unreadable: [] } };
}
