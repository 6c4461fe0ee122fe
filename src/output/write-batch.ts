import { mkdirSync, writeFileSync } from 'node:fs';

export interface Batch {
  /** Parents first, so that no call has to fail. */
  folders: string[];
  files: [path: string, text: string][];
}

/** Writes under a folder, which two threads may share. */
export function writeBatch(root: string, { folders, files }: Batch): void {
  for (const path of folders) mkdirSync(`${root}/${path}`, { recursive: true });
  for (const [path, text] of files) writeFileSync(`${root}/${path}`, text);
}
