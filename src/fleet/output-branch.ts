import { posix } from 'node:path';
import { createCommit } from '../git/commit.js';
import { gitTree } from '../git/git-tree.js';
import { fetchBranch, pushCommit } from '../git/remote.js';
import { Repository } from '../git/repository.js';
import type { OutputLocation } from '../model/delivery.js';
import { SETTINGS_FILE } from '../model/settings/settings.js';
import type { Changes } from '../output/changes.js';
import { fail } from '../problem/problem.js';
import { LOCK_FILE, statePath, textOf } from '../render/layout.js';
import { childPath, emptyTree, type Tree } from '../source/tree.js';
import { withTempFolder } from '../tool/temp-folder.js';

const ELSEWHERE = 'For output in another repository, use --push, or give --out a clone of that one.';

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
  localTip?: string;
  remoteTip?: string;
  isCheckedOut: boolean;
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
    private readonly repository: Repository,
    private readonly location: OutputLocation,
    private readonly options: BranchOptions,
    /** Unset unless it is pushed. */
    private readonly remote: string | undefined,
  ) {}

  /** Uses a clone of the branch that holds `out`, or else the source's repository, whose credentials then apply. */
  static async use<T>(
    location: OutputLocation,
    options: BranchOptions,
    work: (branch: OutputBranch) => Promise<T>,
  ): Promise<T> {
    const { source, out, push, remote } = options;
    const workIn = (repository: Repository, target = location.url): Promise<T> =>
      work(new OutputBranch(repository, location, options, push ? (remote ?? target) : undefined));

    const [own, holder] = [Repository.holding(source), Repository.holding(out)];
    if (holder && holder.folder !== own?.folder && (await holder.currentBranch()) === location.branch) {
      return workIn(holder, await holder.origin());
    }
    if (own) return workIn(own);
    if (!push) fail('no-repository', 'The source is not in a git repository. Run `git init`, or leave out --commit.');
    return withTempFolder(async (folder) => {
      const scratch = new Repository(folder);
      await scratch.run(['init', '--quiet', '--bare']);
      return workIn(scratch);
    });
  }

  /** What the remote has counts, unless the local branch has all of that and more. */
  async base(): Promise<BranchBase> {
    const { repository, remote, location } = this;
    const isCurrent = (await repository.currentBranch()) === location.branch;
    const found = await repository.commitOf(`refs/heads/${location.branch}`);
    const remoteTip = remote ? await fetchBranch(repository, remote, location.branch) : await this.originTip(found);
    const isNamesake = found !== undefined && (await this.isNamesake(found, remoteTip, isCurrent));
    const [local, isCheckedOut] = isNamesake ? [undefined, false] : [found, isCurrent];
    if (isCheckedOut) this.requireOutAtItsPath();

    const isLocalAhead = local && (!remoteTip || (await repository.isAncestor(remoteTip, local)));
    const commit = isLocalAhead ? local : remoteTip;
    if (
      commit &&
      local &&
      commit !== local &&
      (isCheckedOut || !remote) &&
      !(await repository.isAncestor(local, commit))
    ) {
      const remedy = isCheckedOut ? 'Run `git pull --rebase`' : `Delete it with \`git branch -D ${location.branch}\``;
      fail('diverged', `The local branch ${location.branch} has diverged from the remote. ${remedy}, and run again.`);
    }
    if (commit && commit !== local && isCheckedOut) await repository.run(['merge', '--quiet', '--ff-only', commit]);
    const tree = commit ? await outputTreeAt(repository, commit, location) : emptyTree;
    if (tree.list('.').some(({ name }) => name === SETTINGS_FILE)) {
      fail(
        'wrong-output-path',
        `The branch ${location.branch} has the source at "${location.path}". Give output.path a folder of its own. ${ELSEWHERE}`,
      );
    }
    return { commit, localTip: local, remoteTip, isCheckedOut, tree };
  }

  // A clone of one branch does not know the others, and must not take that for a first render.
  private async originTip(local: string | undefined): Promise<string | undefined> {
    const { repository, location } = this;
    const known = await repository.commitOf(`refs/remotes/origin/${location.branch}`);
    return (
      known ?? (!local && (await repository.origin()) ? fetchBranch(repository, 'origin', location.branch) : undefined)
    );
  }

  /** The clusters of other outputs on the branch, each with the folder of its output. */
  async clustersElsewhere({ commit }: BranchBase): Promise<Map<string, string>> {
    if (!commit) return new Map();
    const paths = (await this.repository.run(['ls-tree', '-r', '-z', '--name-only', commit])).split('\0');
    const folders = new Set(
      paths.filter((path) => posix.basename(path) === LOCK_FILE).map((path) => posix.dirname(path)),
    );
    return new Map(
      paths.flatMap((path) => {
        const [, folder = '.', cluster = ''] = /^(?:(.+)\/)?clusters\/([^/]+)\//.exec(path) ?? [];
        return folders.has(folder) && path.endsWith(statePath(cluster)) ? [[cluster, folder] as const] : [];
      }),
    );
  }

  // The source's `main` is not another repository's `main`. To build on it would push the source to every cluster.
  private async isNamesake(local: string, remoteTip: string | undefined, isCurrent: boolean): Promise<boolean> {
    const { repository, remote, options } = this;
    if (!remote || repository.folder !== Repository.holding(options.source)?.folder) return false;
    if (!(await repository.shareHistory(local, 'HEAD'))) return false;
    if (!isCurrent) return true;
    return remoteTip
      ? !(await repository.shareHistory(local, remoteTip))
      : remote !== 'origin' && remote !== (await repository.origin());
  }

  private requireOutAtItsPath(): void {
    const { repository, location, options } = this;
    if (repository.pathOf(options.out) === location.path) return;
    const message = `The output branch ${location.branch} is checked out in ${repository.folder}, and output.path is "${location.path}". Give --out that folder.`;
    fail('wrong-output-path', `${message} ${ELSEWHERE}`);
  }

  /** The branch's new tip, or undefined if somebody else moved it first. */
  async publish(
    base: BranchBase,
    { writes, deletes }: Changes,
    message: string,
  ): Promise<{ tip?: string } | undefined> {
    const { repository, remote, location } = this;
    const inRepository = (path: string): string => childPath(location.path, path);
    // One at a time, so that the texts are never all held.
    function* textsInRepository(): Generator<[string, string]> {
      for (const [path, content] of writes) yield [inRepository(path), textOf(content)];
    }
    const tip =
      writes.size + deletes.length === 0
        ? base.commit
        : await createCommit(repository, {
            parent: base.commit,
            message,
            writes: textsInRepository(),
            deletes: deletes.map(inRepository),
          });
    if (!tip) return {};
    if (
      remote &&
      tip !== base.remoteTip &&
      !(await pushCommit(repository, remote, location.branch, tip, base.remoteTip))
    )
      return undefined;
    if (base.isCheckedOut) {
      await repository.updateRef(`update refs/heads/${location.branch} ${tip} ${base.commit ?? ''}`);
      // Only what the commit changed: the user may have staged other files.
      if (tip !== base.commit)
        await repository.run(['read-tree', '-i', '-m', ...(base.commit ? [base.commit] : []), tip]);
    } else if (!remote && !(await this.moveLocalBranch(tip, base.localTip))) return undefined;
    return { tip };
  }

  /** False if the branch is no longer at `from`. */
  private async moveLocalBranch(tip: string, from: string | undefined): Promise<boolean> {
    const { branch } = this.location;
    const worktrees = (await this.repository.run(['worktree', 'list', '--porcelain'])).split('\n\n');
    const folder = worktrees
      .find((entry) => entry.split('\n').includes(`branch refs/heads/${branch}`))
      ?.match(/^worktree (.*)/)?.[1];
    if (folder)
      fail(
        'wrong-output-path',
        `The branch ${branch} is checked out in ${folder}. Give --out the output's folder there.`,
      );
    try {
      await this.repository.updateRef(`update refs/heads/${branch} ${tip} ${from ?? ''}`);
      return true;
    } catch (error) {
      if ((await this.repository.commitOf(`refs/heads/${branch}`)) === from) throw error;
      return false;
    }
  }
}
