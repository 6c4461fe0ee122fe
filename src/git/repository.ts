import { existsSync, realpathSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { simpleGit, type SimpleGit } from 'simple-git';
import { fail, messageOf } from '../problem/problem.js';
import { redactUrls } from '../problem/redact.js';
import { relativePath } from '../source/folder-tree.js';

// simple-git drops git's own variables. These hold the user's identity and credentials, which pushing needs.
const USERS_OWN =
  /^(?:GIT_(?:AUTHOR_|COMMITTER_|SSH|SSL_|CONFIG_|ASKPASS|TERMINAL_PROMPT|CEILING_|ALLOW_PROTOCOL)|SSH_ASKPASS)/;

/** A path with its symbolic links followed, also where its last parts do not exist yet. */
export function realPath(path: string): string {
  const absolute = resolve(path);
  return existsSync(absolute) ? realpathSync.native(absolute) : join(realPath(dirname(absolute)), basename(absolute));
}

// simple-git waits 50 ms after a command that prints nothing, so the frequent ones here are forms that always answer.
export class Repository {
  constructor(readonly folder: string) {}

  /** The work tree that holds a path, which need not exist. */
  static holding(path: string): Repository | undefined {
    for (let folder = realPath(path); ; folder = dirname(folder)) {
      if (existsSync(join(folder, '.git'))) return new Repository(folder);
      if (folder === dirname(folder)) return undefined;
    }
  }

  /** A path as git names it. It starts with `..` if it is outside the work tree. */
  pathOf(path: string): string {
    return relativePath(this.folder, realPath(path));
  }

  /** Git's output. Any exit code but 0 throws, unless it is one of the `expected`. */
  async run(
    args: string[],
    { input, expected = [] }: { input?: string | Buffer; expected?: number[] } = {},
  ): Promise<string> {
    return (await this.guard(args[0], () => this.client(input, expected).raw(args))).replace(/\n$/, '');
  }

  /** The commit that a revision names, if there is one. */
  async commitOf(revision: string): Promise<string | undefined> {
    if (/^-|\n/.test(revision)) return undefined;
    const answer = await this.run(['cat-file', '--batch-check=%(objectname)'], { input: `${revision}^{commit}\n` });
    return /^[0-9a-f]+$/.test(answer) ? answer : undefined;
  }

  /** Takes an instruction for `git update-ref --stdin`. */
  async updateRef(instruction: string): Promise<void> {
    await this.run(['update-ref', '--stdin'], { input: `start\n${instruction}\ncommit\n` });
  }

  async isAncestor(ancestor: string, commit: string): Promise<boolean> {
    if (!(await this.commitOf(ancestor))) return false;
    return (await this.run(['merge-base', ancestor, commit], { expected: [1] })) === ancestor;
  }

  async shareHistory(a: string, b: string): Promise<boolean> {
    return (await this.run(['merge-base', a, b], { expected: [1] })) !== '';
  }

  /** The URL of the remote `origin`, if there is one. */
  async origin(): Promise<string | undefined> {
    return (await this.run(['config', '--get', '--default=', 'remote.origin.url'])) || undefined;
  }

  async currentBranch(): Promise<string | undefined> {
    return (
      (await this.run(['symbolic-ref', '--quiet', 'HEAD'], { expected: [1] })).replace('refs/heads/', '') || undefined
    );
  }

  /** Many blobs through one process. */
  async blobs(ids: Iterable<string>): Promise<Map<string, Buffer>> {
    const wanted = [...new Set(ids)];
    const blobs = new Map<string, Buffer>();
    if (wanted.length === 0) return blobs;
    const client = this.client(`${wanted.join('\n')}\n`, []);
    const batch = await this.guard('cat-file', () => client.binaryCatFile(['--batch', '--buffer']) as Promise<Buffer>);
    let offset = 0;
    for (const id of wanted) {
      const start = batch.indexOf('\n', offset) + 1;
      const size = Number(batch.toString('latin1', offset, start).split(' ')[2]);
      if (Number.isNaN(size)) fail('git-failed', `The git object ${id} is missing. Fetch the repository in full.`);
      blobs.set(id, batch.subarray(start, start + size));
      offset = start + size + 1;
    }
    return blobs;
  }

  private client(input: string | Buffer | undefined, expected: number[]): SimpleGit {
    return simpleGit({
      baseDir: this.folder,
      input: () => input,
      allowEnvironment: Object.keys(process.env).filter((name) => USERS_OWN.test(name)),
      allowConfig: ['*'],
      unsafe: { allowUnsafeConfigEnvCount: true },
      // By default, output still on its way 50 ms after git exits is lost, and a silent failure counts as success.
      completion: { onClose: true, onExit: false },
      errors: (error, { exitCode, stdErr, stdOut }) => {
        if (expected.includes(exitCode)) return undefined;
        return exitCode === 0
          ? error
          : new Error(Buffer.concat([...stdErr, ...stdOut]).toString() || `exit code ${exitCode}`);
      },
    });
  }

  private async guard<T>(command: string | undefined, action: () => Promise<T>): Promise<T> {
    try {
      return await action();
    } catch (error) {
      const cause = messageOf(error)
        .replace(/^Error: /, '')
        .trim();
      if (cause.includes('spawn git ENOENT')) fail('no-git', 'git is not on the PATH. Install it.');
      if (cause.includes('fatal: not a git repository')) {
        const remedy = 'Repair it (`git worktree repair`, `git submodule update`), or delete it to work without git.';
        fail('broken-repository', `${join(this.folder, '.git')} leads to no git repository. ${remedy}`);
      }
      return fail('git-failed', `git ${command} failed: ${redactUrls(cause)}`);
    }
  }
}
