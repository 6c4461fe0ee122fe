import { mkdirSync, writeFileSync } from 'node:fs';

export interface Batch {
  /** Parents first, so that no call has to fail. */
  folders: string[];
  // Not pairs: V8 may take those for long-lived, and then keeps every text until a full collection.
  paths: string[];
  texts: string[];
}

/** Writes under a folder, which two threads may share. */
export function writeBatch(root: string, { folders, paths, texts }: Batch): void {
  for (const path of folders) mkdirSync(`${root}/${path}`, { recursive: true });
  texts.forEach((text, index) => writeFileSync(`${root}/${paths[index]}`, text));
}
