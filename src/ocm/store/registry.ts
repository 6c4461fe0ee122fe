import { fail } from '../../problem/problem.js';
import { tryTool } from '../../tool/run.js';
import { blobDigest } from '../blob-digest.js';
import { requireSameDigest } from './blobs.js';
import { withLayout } from './layout.js';
import type { Place, Store } from './store.js';

// All registry traffic goes through crane, so Docker's credentials, proxies, retries and SSL_CERT_FILE just work.

const ABSENT = /MANIFEST_UNKNOWN|NAME_UNKNOWN|NOT_FOUND|status code 404/;
const DENIED = /UNAUTHORIZED|DENIED|status code 40[13]/;

/** Every registry at once: its repositories are named with their hosts. */
export function registries(plainHttp = false): Store {
  const craneOptions = plainHttp ? ['--insecure'] : [];
  const digestUnless = async (absent: RegExp, repository: string, version: string): Promise<string | undefined> =>
    (await crane(['digest', ...craneOptions], [referenceTo(repository, version)], absent)).toString().trim() ||
    undefined;
  return {
    craneOptions,
    resolve: (repository, version) => digestUnless(ABSENT, repository, version),
    occupant: (repository, version) =>
      digestUnless(new RegExp(`${ABSENT.source}|${DENIED.source}`), repository, version),
    tags: async (repository) =>
      (await crane(['ls', ...craneOptions], [repository], ABSENT)).toString().split('\n').filter(Boolean),
    async read(repository, digest, kind) {
      const content = await crane([kind, ...craneOptions], [referenceTo(repository, digest)]);
      requireSameDigest(digest, blobDigest(content));
      return content;
    },
    async pull(repository, digest, into) {
      await crane(['pull', '--format=oci', ...craneOptions], [referenceTo(repository, digest), into.folder]);
    },
    async push(from, digest, repository, tag) {
      await from.choose(digest);
      await crane(['push', ...craneOptions], [from.folder, referenceTo(repository, tag ?? digest)]);
    },
  };
}

export function referenceTo(repository: string, version: string): string {
  return `${repository}${version.includes(':') ? '@' : ':'}${version}`;
}

/** Between two registries nothing touches the disk, and layers that the target has are not fetched. */
export async function copyArtifact(from: Place, digest: string, to: Place, tag?: string): Promise<void> {
  if (from.store.craneOptions && to.store.craneOptions) {
    const references = [referenceTo(from.repository, digest), referenceTo(to.repository, tag ?? digest)];
    await crane(['copy', ...from.store.craneOptions, ...to.store.craneOptions], references);
    return;
  }
  await withLayout(async (layout) => {
    await from.store.pull(from.repository, digest, layout);
    await to.store.push(layout, digest, to.repository, tag);
  });
}

/** Its output, which is empty after a failure that is `expected`. */
async function crane(command: string[], operands: string[], expected?: RegExp): Promise<Buffer> {
  const { ok, stdout, stderr } = await tryTool('crane', [...command, '--', ...operands]);
  if (ok) return stdout;
  // Its log of progress and retries comes first.
  const reason = stderr.slice(Math.max(0, stderr.lastIndexOf('Error: '))).replace(/^Error: /, '');
  if (expected?.test(reason)) return Buffer.alloc(0);
  const remedy = DENIED.test(reason)
    ? 'Check the name, and log in with "crane auth login" or "docker login".'
    : reason.includes('x509:')
      ? "Point SSL_CERT_FILE at the registry's CA."
      : 'Check the address, and try again.';
  return fail('registry-failed', `crane ${command[0]} failed: ${reason.replace(/\.$/, '')}. ${remedy}`);
}
