import { existsSync, mkdirSync, mkdtempSync, readdirSync, rmdirSync, rmSync } from 'node:fs';
import { basename, join, posix } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { fail, messageOf } from '../problem/problem.js';
import type { Progress } from '../problem/progress.js';

const PREFIX = '.kyma-gitops-';
const WAIT_SECONDS = 60;
const heldHere = new Set<string>();

/**
 * Runs `work` as the only writer of a folder, with a scratch folder inside it.
 * Each run announces itself first and then looks for others, so two never both proceed, and a killed one blocks nobody.
 */
export async function withFolderLease<T>(
  folder: string,
  work: (scratch: string) => Promise<T> | T,
  progress?: Progress,
): Promise<T> {
  const started = Date.now();
  const isNew = !existsSync(folder);
  for (;;) {
    const scratch = makeScratch(folder);
    heldHere.add(basename(scratch));
    let rival: string | undefined;
    try {
      rival = liveRival(folder, basename(scratch));
      if (rival === undefined) return await work(scratch);
    } finally {
      rmSync(scratch, { recursive: true, force: true });
      heldHere.delete(basename(scratch));
      if (isNew && rival === undefined) removeIfEmpty(folder);
    }
    const waited = Math.floor((Date.now() - started) / 1000);
    if (waited >= WAIT_SECONDS) {
      fail(
        'output-busy',
        `Another run is writing to ${folder}. Wait for it. If there is none, delete ${join(folder, rival)}.`,
      );
    }
    progress?.('Seconds waited for another run', waited, WAIT_SECONDS);
    await setTimeout(50 + Math.random() * 200);
  }
}

function makeScratch(folder: string): string {
  try {
    mkdirSync(folder, { recursive: true });
    return mkdtempSync(join(folder, `${PREFIX}${process.pid}-`));
  } catch (error) {
    return fail('write-failed', `${folder} cannot be written (${messageOf(error)}). Name a folder that can.`);
  }
}

export function removeEmptyParents(root: string, path: string): void {
  let folder = posix.dirname(path);
  while (folder !== '.' && removeIfEmpty(`${root}/${folder}`)) folder = posix.dirname(folder);
}

function removeIfEmpty(folder: string): boolean {
  try {
    rmdirSync(folder);
    return true;
  } catch {
    return false;
  }
}

function liveRival(folder: string, own: string): string | undefined {
  const others = readdirSync(folder).filter(
    (name) => name !== own && new RegExp(`^\\${PREFIX}\\d+-\\w{6}$`).test(name),
  );
  const rival = others.find(isAlive);
  if (rival === undefined) for (const dead of others) rmSync(join(folder, dead), { recursive: true, force: true });
  return rival;
}

function isAlive(name: string): boolean {
  const pid = Number.parseInt(name.slice(PREFIX.length));
  // In a container, every run may get the same process id.
  if (pid === process.pid) return heldHere.has(name);
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'EPERM';
  }
}
