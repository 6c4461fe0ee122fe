import { mkdirSync, writeFileSync } from 'node:fs';
import { posix } from 'node:path';

export type Batch = [path: string, text: string][];

/** Writes files under a folder, which two threads may share. Parents are made first, so that no call has to fail. */
export function writeBatch(root: string, batch: Batch): void {
  const made = new Set(['.']);
  const makeFolder = (path: string): void => {
    if (made.has(path)) return;
    makeFolder(posix.dirname(path));
    mkdirSync(`${root}/${path}`, { recursive: true });
    made.add(path);
  };
  for (const [path, text] of batch) {
    makeFolder(posix.dirname(path));
    writeFileSync(`${root}/${path}`, text);
  }
}
