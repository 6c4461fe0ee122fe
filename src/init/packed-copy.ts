import { cpSync, existsSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { create } from 'tar';
import { fail } from '../problem/problem.js';

const ROOT = fileURLToPath(new URL('../..', import.meta.url));
const LOCKFILE = 'package-lock.json';
const NOT_NEEDED_TO_RUN = /\.d\.ts$|\.tsbuildinfo$|[\\/]package-lock\.json$/;

export const ownPackage = JSON.parse(readFileSync(join(ROOT, 'package.json'), 'utf8')) as {
  version: string;
  files: string[];
  scripts?: unknown;
};

/** The running kyma-gitops as an npm tarball, with its lockfile. The same build gives the same bytes. */
export function packedCopy(): Buffer {
  // npm leaves a package's lockfile out, so an installed copy has it in dist.
  const lockfile =
    [join(ROOT, LOCKFILE), join(ROOT, 'dist', LOCKFILE)].find(existsSync) ??
    fail('no-lockfile', `This copy of kyma-gitops has no ${LOCKFILE}. Install one that was made by \`npm pack\`.`);
  const stage = mkdtempSync(join(tmpdir(), 'kyma-gitops-'));
  const target = join(stage, 'package');
  try {
    for (const name of ownPackage.files.filter((entry) => existsSync(join(ROOT, entry)))) {
      cpSync(join(ROOT, name), join(target, name), {
        recursive: true,
        filter: (path) => !NOT_NEEDED_TO_RUN.test(path),
      });
    }
    cpSync(lockfile, join(target, LOCKFILE));
    // It is built already, and has no sources to build from.
    writeFileSync(join(target, 'package.json'), JSON.stringify({ ...ownPackage, scripts: undefined }, null, 2));
    const paths = readdirSync(stage, { recursive: true, encoding: 'utf8' }).sort();
    const options = { cwd: stage, gzip: true, portable: true, noDirRecurse: true, mtime: new Date('2000-01-01') };
    create({ ...options, sync: true, file: join(stage, 'packed.tgz') }, paths);
    return readFileSync(join(stage, 'packed.tgz'));
  } finally {
    rmSync(stage, { recursive: true, force: true });
  }
}
