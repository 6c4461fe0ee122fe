import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { networkInterfaces } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { findTool } from './tools.js';

const CORPUS = process.env.KYMA_GITOPS_CORPUS ?? fileURLToPath(new URL('../../../shared/corpus', import.meta.url));

export const hasCorpus = existsSync(CORPUS);

/** A path among the upstream files, which are not part of this repository. */
export function corpusPath(...parts: string[]): string {
  return join(CORPUS, ...parts);
}

/** True under `test/support/isolated`, where even a listener on every interface is on loopback alone. */
export function isLoopbackOnly(): boolean {
  return Object.values(networkInterfaces()).every((addresses) => addresses.every(({ internal }) => internal));
}

const canMount = () => process.getuid?.() === 0 && spawnSync('unshare', ['--mount', 'true']).status === 0;

/** What to provide, if a need is not met. */
export function lacking(need: string): string | false {
  if (need === 'corpus') return !hasCorpus && 'the corpus in KYMA_GITOPS_CORPUS';
  if (need === 'loopback-only') return !isLoopbackOnly() && 'a network of its own (npm run test:engines)';
  if (need === 'mounts') return !canMount() && 'root, and the right to make a mount namespace';
  return !findTool(need) && `${need} on PATH`;
}

/**
 * `describe`, or a skip that says what is missing. Each need is `corpus`, `loopback-only`, `mounts` or a program on PATH.
 * The body of a skipped group does not run, so it may read the corpus to list its cases.
 */
export function describeWith(...needs: string[]) {
  const reason = needs.map(lacking).filter(Boolean).join(', ');
  if (!reason) return describe;
  return (title: string) => {
    process.stderr.write(`Skipping "${title}": needs ${reason}\n`);
    test.skip(`${title} (needs ${reason})`, () => {});
  };
}
