import { fail, messageOf } from '../problem/problem.js';
import { temporaryRef } from './commit.js';
import type { Repository } from './repository.js';

/** The tip of a remote branch, now fetched. Undefined only where the remote answers that it has no such branch. */
export async function fetchBranch(repository: Repository, remote: string, branch: string): Promise<string | undefined> {
  const ref = temporaryRef();
  try {
    const listing = await repository.run(['ls-remote', '--', remote, `refs/heads/${branch}`]);
    if (!listing.split('\n').some((line) => line.endsWith(`\trefs/heads/${branch}`))) return undefined;
    await repository.run([
      'fetch',
      '--quiet',
      '--no-tags',
      '--no-write-fetch-head',
      '--',
      remote,
      `refs/heads/${branch}:${ref}`,
    ]);
    return await repository.run(['rev-parse', '--verify', ref]);
  } catch (error) {
    const consequence =
      'Without the previous output nothing can be rendered safely. Check the URL and the credentials.';
    return fail('fetch-failed', `The branch ${branch} cannot be fetched. ${consequence}\n${messageOf(error)}`);
  } finally {
    await repository.updateRef(`delete ${ref}`);
  }
}

/** Never forces. False if the branch has moved on from `expected`, so that rendering again can help. */
export async function pushCommit(
  repository: Repository,
  remote: string,
  branch: string,
  commit: string,
  expected: string | undefined,
): Promise<boolean> {
  try {
    await repository.run(['push', '--porcelain', '--', remote, `${commit}:refs/heads/${branch}`]);
    return true;
  } catch (error) {
    // Servers word a lost race in many ways, so look at the branch itself.
    if ((await fetchBranch(repository, remote, branch)) !== expected) return false;
    return fail(
      'push-failed',
      `The branch ${branch} cannot be pushed. Check that this job may write to it.\n${messageOf(error)}`,
    );
  }
}

/** Whether the repository has a commit, once `origin` has been asked for it. A force-push may have dropped it there. */
export async function obtainCommit(repository: Repository, commit: string): Promise<boolean> {
  if (await repository.commitOf(commit)) return true;
  if (!(await repository.origin())) return false;
  await repository.run(['fetch', '--quiet', '--no-tags', '--no-write-fetch-head', 'origin', commit], {
    expected: [1, 128],
  });
  return (await repository.commitOf(commit)) !== undefined;
}
