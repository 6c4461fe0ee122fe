import { spawn } from 'node:child_process';
import { fail, messageOf, type Position } from '../problem/problem.js';
import { redactUrls } from '../problem/redact.js';

const INSTALL_PAGES = {
  cosign: 'https://docs.sigstore.dev/cosign/system_config/installation/',
  crane: 'https://github.com/google/go-containerregistry/tree/main/cmd/crane#installation',
  helm: 'https://helm.sh/docs/intro/install/',
  kubectl: 'https://kubernetes.io/docs/tasks/tools/',
  kustomize: 'https://kubectl.docs.kubernetes.io/installation/kustomize/',
};

export type Tool = keyof typeof INSTALL_PAGES;

const MAX_OUTPUT_BYTES = 64 * 1024 * 1024;
const KEPT_ERROR_CHARACTERS = 4000;

export interface ToolOptions {
  cwd?: string;
  /** Added to our own environment. `undefined` removes a variable. */
  env?: NodeJS.ProcessEnv;
  input?: string | Uint8Array;
  timeoutSeconds?: number;
  /** Where the user asked for what the tool does. */
  position?: Position;
}

export interface ToolResult {
  ok: boolean;
  stdout: Buffer;
  /** Its end, without credentials. */
  stderr: string;
}

/** Runs a tool from `PATH`, with no shell. Throws only if it cannot start, or passes a limit. */
export async function tryTool(tool: Tool, args: readonly string[], options: ToolOptions = {}): Promise<ToolResult> {
  const { cwd, env, input, timeoutSeconds = 0, position } = options;
  const child = spawn(tool, args, {
    cwd,
    env: { ...process.env, ...env },
  });
  // Unlike the timer of spawn's own option, this one does not keep us alive if the tool never starts.
  if (timeoutSeconds > 0) setTimeout(() => child.kill('SIGKILL'), timeoutSeconds * 1000).unref();
  const chunks: Buffer[] = [];
  let [size, stderr] = [0, ''];
  child.stdout.on('data', (chunk: Buffer) => {
    size += chunk.length;
    if (size > MAX_OUTPUT_BYTES) child.kill('SIGKILL');
    else chunks.push(chunk);
  });
  child.stderr.setEncoding('utf8').on('data', (text: string) => {
    stderr = redactUrls(stderr + text).slice(-KEPT_ERROR_CHARACTERS);
  });
  // A tool that fails early does not read its input; its exit code tells the story.
  child.stdin.on('error', () => undefined).end(input);
  const exitCode = await new Promise((resolve, reject) => child.on('close', resolve).on('error', reject)).catch(
    (error: NodeJS.ErrnoException) => {
      const fault = error.code === 'ENOENT' ? 'is not on PATH' : `cannot start (${messageOf(error)})`;
      return fail('missing-tool', `This needs ${tool}, which ${fault}. Install it: ${INSTALL_PAGES[tool]}`, position);
    },
  );
  if (size > MAX_OUTPUT_BYTES) {
    fail('too-large', `${tool} printed more than ${MAX_OUTPUT_BYTES / 2 ** 20} MiB. Give it less.`, position);
  }
  if (child.killed) fail('tool-timeout', `${tool} took over ${timeoutSeconds} seconds. Check its input.`, position);
  return { ok: exitCode === 0, stdout: Buffer.concat(chunks), stderr: stderr.trim() };
}

/** The tool's stdout. If it fails, throws a `ProblemError` with its own words. */
export async function runTool(tool: Tool, args: readonly string[], options: ToolOptions = {}): Promise<Buffer> {
  const { ok, stdout, stderr } = await tryTool(tool, args, options);
  return ok ? stdout : fail(`${tool}-failed`, `${tool} failed: ${stderr.replace(/^Error: /, '')}`, options.position);
}
