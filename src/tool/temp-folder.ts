import { rmSync } from 'node:fs';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

const lent = new Set<string>();
const REMOVAL = { recursive: true, force: true, maxRetries: 3 };

function removeAll(): void {
  for (const folder of lent) rmSync(folder, REMOVAL);
}

/** Lends an empty folder that only this user can read. It goes even if the process exits meanwhile. */
export async function withTempFolder<T>(use: (folder: string) => Promise<T>, parent = tmpdir()): Promise<T> {
  const folder = await mkdtemp(join(parent, '.kyma-gitops-'));
  if (lent.add(folder).size === 1) process.on('exit', removeAll);
  try {
    return await use(folder);
  } finally {
    await rm(folder, REMOVAL);
    lent.delete(folder);
    if (lent.size === 0) process.off('exit', removeAll);
  }
}
