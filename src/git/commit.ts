import { randomUUID } from 'node:crypto';
import type { Repository } from './repository.js';

const FALLBACK_IDENTITY = 'kyma-gitops <kyma-gitops@localhost>';

export interface NewCommit {
  parent: string | undefined;
  message: string;
  writes: Iterable<[path: string, content: string]>;
  deletes: Iterable<string>;
}

/** Makes a commit that no branch holds yet. It needs no checkout, and leaves the index and the work tree alone. */
export async function createCommit(
  repository: Repository,
  { parent, message, writes, deletes }: NewCommit,
): Promise<string> {
  const ref = temporaryRef();
  const data = (text: string): string => `data ${Buffer.byteLength(text)}\n${text}\n`;
  const script = [
    `commit ${ref}\ncommitter ${FALLBACK_IDENTITY} 0 +0000\n${data('')}`,
    ...(parent ? [`from ${parent}\n`] : []),
    ...[...deletes].map((path) => `D ${path}\n`),
  ].map((line) => Buffer.from(line));
  for (const [path, content] of writes) script.push(Buffer.from(`M 100644 inline ${path}\n${data(content)}`));
  try {
    await repository.run(['fast-import'], { input: Buffer.concat(script.splice(0)) });
    // fast-import gives the tree; commit-tree adds the user's identity and signature.
    const signs =
      (await repository.run(['config', '--get', '--type=bool', '--default=false', 'commit.gpgSign'])) === 'true';
    const options = [...(parent ? ['-p', parent] : []), ...(signs ? ['-S'] : [])];
    return await repository.run([...(await identity(repository)), 'commit-tree', `${ref}^{tree}`, ...options], {
      input: message,
    });
  } finally {
    await repository.updateRef(`delete ${ref}`);
  }
}

/** A ref of our own, which no other run uses. */
export function temporaryRef(): string {
  return `refs/kyma-gitops/${randomUUID()}`;
}

// CI runners often have no identity, and git then refuses to commit.
async function identity(repository: Repository): Promise<string[]> {
  const configured = await repository.run(['config', '--get', 'user.email'], { expected: [1] });
  return configured ? [] : ['-c', 'user.name=kyma-gitops', '-c', 'user.email=kyma-gitops@localhost'];
}
