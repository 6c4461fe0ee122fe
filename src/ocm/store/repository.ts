import { existsSync, readdirSync, statSync } from 'node:fs';
import { mkdtemp } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { fail } from '../../problem/problem.js';
import { withTempFolder } from '../../tool/temp-folder.js';
import { DESCRIPTORS_FOLDER, isTarName, parseLocation } from '../location.js';
import { Ctf, CTF_INDEX } from './ctf.js';
import { registries } from './registry.js';
import type { Place, Store } from './store.js';
import { packTarFile, unpackTarFile } from './tar-file.js';

/** An OCM repository: a path in a registry, or an archive. */
export interface Repository {
  /** As the user wrote it. */
  title: string;
  store: Store;
  /** What the names of its OCI repositories start with. Undefined in an archive. */
  prefix?: string;
}

export function placeIn({ store, prefix }: Repository, path: string): Place {
  return { store, repository: prefix ? `${prefix}/${path}` : path };
}

export function placeOfComponent(repository: Repository, name: string): Place {
  return placeIn(repository, `${DESCRIPTORS_FOLDER}/${name}`);
}

/** Opens repositories. A tar file is unpacked once, however often it is named. */
export class Workspace {
  private readonly archives = new Map<string, Promise<Ctf>>();

  constructor(private readonly scratch: string) {}

  /** `base` is the folder that a relative path starts from. */
  async open(title: string, { create = false, base = '.' } = {}): Promise<Repository> {
    const location = parseLocation(title);
    if ('registry' in location) return { title, store: registries(location.plainHttp), prefix: location.registry };
    const path = resolve(base, location.path);
    if (!create && !existsSync(path)) fail('not-found', `There is no archive ${title}. Check the path.`);
    const archive = this.archives.get(path) ?? this.openArchive(path, title);
    this.archives.set(path, archive);
    return { title, store: await archive };
  }

  newFolder(): Promise<string> {
    return mkdtemp(join(this.scratch, 'archive-'));
  }

  async saveArchives(): Promise<void> {
    for (const [path, opening] of this.archives) {
      const archive = await opening.catch(() => undefined);
      if (archive?.changed && archive.folder !== path) await packTarFile(archive.folder, path);
    }
  }

  private async openArchive(path: string, title: string): Promise<Ctf> {
    const found = existsSync(path) ? statSync(path) : undefined;
    const folder = (found ? found.isFile() : isTarName(path)) ? await this.newFolder() : path;
    if (found?.isFile()) await unpackTarFile(path, folder);
    if (found && !existsSync(join(folder, CTF_INDEX)) && (found.isFile() || readdirSync(folder).length > 0)) {
      fail('invalid-archive', `${title} is not a CTF archive: it has no ${CTF_INDEX}. Give another path.`);
    }
    return new Ctf(folder, title);
  }
}

/** Tar files are written back only if `use` ends well. */
export function withWorkspace<T>(use: (workspace: Workspace) => Promise<T>): Promise<T> {
  return withTempFolder(async (scratch) => {
    const workspace = new Workspace(scratch);
    const result = await use(workspace);
    await workspace.saveArchives();
    return result;
  });
}
