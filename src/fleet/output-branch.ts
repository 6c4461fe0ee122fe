import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createCommit } from '../git/commit.js';
import { gitTree } from '../git/git-tree.js';
import { fetchBranch, pushCommit } from '../git/remote.js';
import { Repository } from '../git/repository.js';
import type { OutputLocation } from '../model/delivery.js';
import type { Changes } from '../output/changes.js';
import { LOCK_FILE } from '../output/layout.js';
import { fail } from '../problem/problem.js';
import { childPath, emptyTree, type Tree } from '../source/tree.js';

export interface BranchOptions {
  source: string;
  out: string;
  /** Fetch first, and push. */
  push?: boolean;
  /** A remote's name or URL, in place of `output.url`. */
  remote?: string;
}

/** The commit to build on. */
export interface BranchBase {
  commit?: string;
  remoteTip?: string;
  tree: Tree;
}

export function outputTreeAt(
  repository: Repository,
  commit: string,
  { path }: Pick<OutputLocation, 'path'>,
): Promise<Tree> {
  return gitTree(
    repository,
    commit,
    path,
    (file) => /^(?:clusters|base|modules|hubs)\//.test(file) || file === LOCK_FILE,
  );
}

/** The branch that holds the output. It needs no checkout, but works with one. */
export class OutputBranch {
  private constructor(
    readonly repository: Repository,
    private readonly location: OutputLocation,
    /** Unset unless it is pushed. */
    private readonly remote: string | undefined,
    private readonly isCheckedOut: boolean,
  ) {}

  /** Uses the checkout of the branch that holds `out`, or else the source's repository, whose credentials then apply. */
  static async use<T>(
    location: OutputLocation,
    options: BranchOptions,
    work: (branch: OutputBranch) => Promise<T>,
  ): Promise<T> {
    const { source, out, push, remote } = options;
    const holder = Repository.holding(out);
    if (holder && (await holder.currentBranch()) === location.branch) {
      if (holder.pathOf(out) !== location.path) {
        fail(
          'wrong-output-path',
          `The settings put the output at "${location.path}" on ${location.branch}, but --out is at "${holder.pathOf(out)}". Make them agree.`,
        );
      }
      const origin = (await holder.run(['remote'])).split('\n').find((name) => name === 'origin');
      return work(new OutputBranch(holder, location, push ? (remote ?? origin ?? location.url) : undefined, true));
    }
    const target = push ? (remote ?? location.url) : undefined;
    const own = Repository.holding(source) ?? holder;
    if (own) {
      if ((await own.currentBranch()) === location.branch) {
        fail(
          'wrong-output-path',
          `The output branch ${location.branch} is checked out in ${own.folder}. Give --out its folder "${location.path}".`,
        );
      }
      return work(new OutputBranch(own, location, target, false));
    }
    if (!push)
      fail(
        'no-repository',
        'Neither the source nor the output is in a git repository. Run `git init`, or leave out --commit.',
      );
    const scratch = new Repository(mkdtempSync(join(tmpdir(), 'kyma-gitops-')));
    try {
      await scratch.run(['init', '--quiet', '--bare']);
      return await work(new OutputBranch(scratch, location, target, false));
    } finally {
      rmSync(scratch.folder, { recursive: true, force: true });
    }
  }

  /** What the remote has counts, unless the local branch has all of that and more. */
  async base(): Promise<BranchBase> {
    const { repository, remote, location } = this;
    const local = await repository.commitOf(`refs/heads/${location.branch}`);
    const remoteTip = remote
      ? await fetchBranch(repository, remote, location.branch)
      : await repository.commitOf(`refs/remotes/origin/${location.branch}`);
    const isLocalAhead = local && (!remoteTip || (await repository.isAncestor(remoteTip, local)));
    const commit = isLocalAhead ? local : remoteTip;
    if (commit && commit !== local && this.isCheckedOut)
      await repository.run(['merge', '--quiet', '--ff-only', commit]);
    return { commit, remoteTip, tree: commit ? await outputTreeAt(repository, commit, location) : emptyTree };
  }

  /** The branch's new tip, or undefined if somebody else pushed first. */
  async publish(
    base: BranchBase,
    { writes, deletes }: Changes,
    message: string,
  ): Promise<{ tip?: string } | undefined> {
    const { repository, remote, location } = this;
    const inRepository = (path: string): string => childPath(location.path, path);
    const tip =
      writes.size + deletes.length === 0
        ? base.commit
        : await createCommit(repository, {
            parent: base.commit,
            message,
            writes: [...writes].map(([path, text]) => [inRepository(path), text]),
            deletes: deletes.map(inRepository),
          });
    if (!tip) return {};
    if (
      remote &&
      tip !== base.remoteTip &&
      !(await pushCommit(repository, remote, location.branch, tip, base.remoteTip))
    )
      return undefined;
    if (this.isCheckedOut) {
      await repository.run(['update-ref', `refs/heads/${location.branch}`, tip, base.commit ?? '']);
      await repository.run(['reset', '--quiet', '--', `:(literal)${location.path}`]);
    } else if (!remote) {
      await this.moveLocalBranch(base, tip);
    }
    return { tip };
  }

  private async moveLocalBranch(base: BranchBase, tip: string): Promise<void> {
    const { branch } = this.location;
    const local = await this.repository.commitOf(`refs/heads/${branch}`);
    if (local && local !== base.commit && !(await this.repository.isAncestor(local, tip))) {
      fail(
        'diverged',
        `The local branch ${branch} has diverged from origin. Delete it with \`git branch -D ${branch}\`, and run again.`,
      );
    }
    await this.repository.run(['branch', '--force', '--no-track', branch, tip]);
  }
}
