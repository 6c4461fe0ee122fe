import { randomUUID } from 'node:crypto';
import { mkdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fail, messageOf } from '../problem/problem.js';

export const PARTIAL_PREFIX = '.partial-';

/** A reader sees the old content or the new, even if we are killed or another run writes the same file. */
export function writeAtomically(file: string, content: string | Uint8Array): void {
  const partial = join(dirname(file), PARTIAL_PREFIX + randomUUID());
  try {
    mkdirSync(dirname(file), { recursive: true });
    try {
      writeFileSync(partial, content);
      renameSync(partial, file);
    } finally {
      rmSync(partial, { force: true });
    }
  } catch (error) {
    refuseWrite(file, error);
  }
}

export function refuseWrite(file: string, error: unknown): never {
  return fail(
    'write-failed',
    `Writing ${file} failed (${messageOf(error)}). Check space and permissions, and run again.`,
  );
}
