import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { onCleanUp } from './cleanup.js';
import { eventually } from './eventually.js';

export interface ProcessOptions {
  cwd?: string;
  /** Added to the test's own environment. */
  env?: Record<string, string | undefined>;
  input?: string | Uint8Array;
}

export type Process = ReturnType<typeof start>;

// Its input closes when the child or the test runner ends, even by SIGKILL. It then kills the child's process group.
const WATCHDOG = 'read _; kill -s KILL -- "-$0"';

/** Starts a program. It and its children end with the test file at the latest. */
export function start(command: string, args: string[], { cwd, env, input }: ProcessOptions = {}) {
  const child = spawn(command, args, { cwd, env: { ...process.env, ...env }, detached: true });
  if (child.pid) {
    const watchdog = spawn('sh', ['-c', WATCHDOG, `${child.pid}`], {
      detached: true,
      stdio: ['pipe', 'ignore', 'ignore'],
    });
    child.on('exit', () => watchdog.stdin.destroy());
  }
  // A program may exit without reading its input; its exit code tells the rest.
  child.stdin.on('error', () => {}).end(input);

  const streams = { stdout: '', stderr: '' };
  child.stdout.setEncoding('utf8').on('data', (text) => (streams.stdout += text));
  child.stderr.setEncoding('utf8').on('data', (text) => (streams.stderr += text));
  const exited = once(child, 'close').then(([code]) => ({ code: code as number | null, ...streams }));
  const output = () => streams.stdout + streams.stderr;

  function stop(signal: NodeJS.Signals = 'SIGKILL') {
    child.kill(signal);
    return exited;
  }

  /** Waits for a check to pass. Fails with the program's output if it exits first or time runs out. */
  async function until(check: () => unknown) {
    const hasExited = () => child.exitCode !== null || child.signalCode !== null;
    const failure = await eventually(() => hasExited() || check(), { timeout: 110_000 }).then(
      () => hasExited() && 'it exited',
      (error) => error.message,
    );
    if (failure) throw new Error(`Gave up waiting for ${command}: ${failure}\n${output().slice(-4000)}`);
  }

  onCleanUp(() => child.pid && stop());
  return { pid: child.pid, exited, output, stop, until };
}

/** Runs a program to its end, whatever its exit code. */
export function tryRun(command: string, args: string[], options?: ProcessOptions) {
  return start(command, args, options).exited;
}

/** Runs a program that must succeed, and gives its standard output. */
export async function run(command: string, args: string[], options?: ProcessOptions): Promise<string> {
  const { code, stdout, stderr } = await tryRun(command, args, options);
  if (code !== 0) throw new Error(`${command} ${args.join(' ')} exited with ${code}:\n${stderr || stdout}`);
  return stdout;
}

/** `{ a: 1 }` as `['--a=1']`. */
export function flags(values: Record<string, string | number | boolean>): string[] {
  return Object.entries(values).map(([name, value]) => `--${name}=${value}`);
}
