import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { findTool } from './tools.js';

const CORPUS = process.env.KYMA_GITOPS_CORPUS ?? fileURLToPath(new URL('../../../shared/corpus', import.meta.url));

export const hasCorpus = existsSync(CORPUS);

/** A path among the upstream files, which are not part of this repository. */
export function corpusPath(...parts: string[]): string {
  return join(CORPUS, ...parts);
}

/**
 * `describe`, or a skip that says what is missing. Each need is `corpus` or a program on PATH.
 * The body of a skipped group does not run, so it may read the corpus to list its cases.
 */
export function describeWith(...needs: string[]) {
  const missing = needs.filter((need) => (need === 'corpus' ? !hasCorpus : !findTool(need)));
  if (missing.length === 0) return describe;
  const reason = missing.map((need) => (need === 'corpus' ? 'KYMA_GITOPS_CORPUS' : `${need} on PATH`)).join(', ');
  return (title: string) => {
    process.stderr.write(`Skipping "${title}": needs ${reason}\n`);
    test.skip(`${title} (needs ${reason})`, () => {});
  };
}
