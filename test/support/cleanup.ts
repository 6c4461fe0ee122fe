import { mkdtempSync, realpathSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

const pending: (() => unknown)[] = [];

/** Runs a step when the test file ends, before the steps registered earlier. */
export function onCleanUp(step: () => unknown) {
  pending.push(step);
}

export async function cleanUp() {
  while (pending.length > 0) await pending.pop()();
}

/** An empty folder that lasts until the test file ends. */
export function tempDir(): string {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'kyma-gitops-')));
  onCleanUp(() => rm(folder, { recursive: true, force: true, maxRetries: 3 }));
  return folder;
}
