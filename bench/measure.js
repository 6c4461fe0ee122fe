// Times whole processes.
import { spawnSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const scratch = mkdtempSync(join(tmpdir(), 'kyma-gitops-bench-'));
process.on('exit', () => rmSync(scratch, { recursive: true, force: true }));

export const here = (path) => fileURLToPath(new URL(path, import.meta.url));
const PEAK_FILE = join(scratch, 'peak');

export function run(command, args, cwd) {
  const started = performance.now();
  const env = { ...process.env, PEAK_FILE };
  const { status, stderr, error } = spawnSync(command, args, {
    cwd,
    env,
    stdio: ['ignore', 'ignore', 'pipe'],
    maxBuffer: 2 ** 30,
  });
  if (status !== 0) throw error ?? new Error(`${command} ${args.join(' ')} failed:\n${stderr}`);
  return { seconds: (performance.now() - started) / 1000 };
}

export function node(args, cwd) {
  // Otherwise the kernel writes an earlier case's files to disk during this one.
  run('sync', []);
  const { seconds } = run(process.execPath, ['--require', here('peak-memory.cjs'), ...args], cwd);
  return { seconds, megabytes: Number(readFileSync(PEAK_FILE, 'utf8')) / 1024 };
}

export const cli = (args, cwd) => node([here('../dist/bin/main.js'), ...args], cwd);
export const git = (args, cwd) =>
  run('git', ['-c', 'user.name=bench', '-c', 'user.email=bench@example.com', '-c', 'gc.auto=0', ...args], cwd);

let folders = 0;
/** Never reused: deleting thousands of files just before a run would slow it. */
export const freshPath = () => join(scratch, String(folders++));

/** The median time and the highest peak of memory. */
export function summarize(samples) {
  const sorted = samples.toSorted((a, b) => a.seconds - b.seconds);
  return {
    seconds: sorted[Math.floor(sorted.length / 2)].seconds,
    megabytes: Math.max(...samples.map(({ megabytes }) => megabytes)),
  };
}
