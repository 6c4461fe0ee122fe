import { readFileSync } from 'node:fs';
import { posix } from 'node:path';
import { fail } from '../problem/problem.js';

const FOLDER = new URL('../../assets/init/', import.meta.url);
const PATH = /^(?:\.|\w[-\w.]*(?:\/\w[-\w.]*)*)$/;
const BRANCH = /^\w[-\w]*(?:[./]\w[-\w]*)*$/;
const OWNER = /^(?:@\w[-\w./]*|\w[-\w.+]*@\w[-\w.]*)$/;

export interface AssetValues {
  branch: string;
  outputBranch: string;
  source: string;
  schemas: string;
  owners: string[];
}

/** Gives a file under `assets/init`, with its `__SLOTS__` filled. */
export type Asset = (name: string) => string;

/** The values go into YAML and shell commands, so only those that mean nothing to either are taken. */
export function assetsWith({ branch, outputBranch, source, schemas, owners }: AssetValues): Asset {
  requireMatch(branch, BRANCH, 'the branch. Give --branch a name of letters, digits, dashes, dots and slashes');
  for (const owner of owners) requireMatch(owner, OWNER, 'an owner. Write @user, @org/team or an email address');
  if (branch === outputBranch) {
    fail('invalid-option', `The branch ${branch} is for the output. Name the source's branch with --branch.`);
  }
  const slots: Record<string, string> = {
    BRANCH: branch,
    OUTPUT_BRANCH: outputBranch,
    SOURCE: source,
    SCHEMAS: schemas,
    OWNERS: owners.join(' '),
  };
  return (name) =>
    readFileSync(new URL(name, FOLDER), 'utf8')
      .replaceAll('\r\n', '\n')
      .replace(/__([A-Z_]+?)__/g, (slot, key: string) => slots[key] ?? slot);
}

/** The fleet's folder as the jobs name it. */
export function sourcePath(typed: string): string {
  const path = posix.join(typed).replace(/\/$/, '');
  requireMatch(path, PATH, 'the source folder. Give --source a path inside the repository, without spaces');
  return path;
}

function requireMatch(text: string, pattern: RegExp, what: string): void {
  if (!pattern.test(text)) fail('invalid-option', `${JSON.stringify(text)} cannot be ${what}.`);
}
