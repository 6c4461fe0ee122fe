import { join } from 'node:path';
import { Repository } from '../git/repository.js';
import { findDocuments } from '../model/documents.js';
import { readSettings, type Settings, SETTINGS_FILE } from '../model/settings/settings.js';
import { folderTree } from '../source/folder-tree.js';
import { scanFiles } from '../source/scan.js';
import { withoutCredentials } from './hosting.js';

/** What `init` finds in its folder. */
export interface Surroundings {
  repository?: Repository;
  /** Of the repository whose root the folder is. */
  url?: string;
  branch?: string;
  settings?: Settings;
  /** Whether there is a cluster or a module, beside which an example would be in the way. */
  hasFleet: boolean;
}

export async function surroundingsOf(folder: string, source: string): Promise<Surroundings> {
  const tree = folderTree(join(folder, source));
  const settings = tree.read(SETTINGS_FILE) && readSettings(tree);
  const hasFleet =
    settings !== undefined ||
    Object.values(findDocuments(scanFiles(tree, new Set())).documents).some((found) => found.length > 0);
  const repository = Repository.holding(folder);
  if (repository?.pathOf(folder) !== '.') return { repository, settings, hasFleet };

  const ask = async (...args: string[]): Promise<string | undefined> =>
    (await repository.run(args, { expected: [1] })) || undefined;
  const url = await ask('config', '--get', 'remote.origin.url');
  const remoteHead = await ask('symbolic-ref', '--quiet', 'refs/remotes/origin/HEAD');
  // The branch that is checked out may be the one that proposes these files.
  const trunks = await ask('for-each-ref', '--format=%(refname:short)', 'refs/heads/main', 'refs/heads/master');
  const branch =
    remoteHead?.replace('refs/remotes/origin/', '') ?? trunks?.split('\n')[0] ?? (await repository.currentBranch());
  return { repository, url: url && withoutCredentials(url), branch, settings, hasFleet };
}
