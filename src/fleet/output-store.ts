import { posix } from 'node:path';
import { outputLocation } from '../model/delivery.js';
import { readSettings } from '../model/settings/settings.js';
import { type Changes, changesTo, possibleFiles, readOwnFile } from '../output/changes.js';
import { isEmpty, readOutput, type RenderedOutput } from '../output/previous.js';
import { type Stage, withStage } from '../output/stage.js';
import { writeChanges } from '../output/write-folder.js';
import { fail } from '../problem/problem.js';
import { type Files, LOCK_FILE, statePath } from '../render/layout.js';
import { folderTree } from '../source/folder-tree.js';
import type { Tree } from '../source/tree.js';
import { OutputBranch } from './output-branch.js';
import { openSource, type SourceLocation } from './source-checkout.js';

const MOST_ATTEMPTS = 5;

export interface StoreOptions extends SourceLocation {
  /** Also commit to `output.branch`. */
  commit?: boolean;
  /** Fetch `output.branch` first, then commit and push. */
  push?: boolean;
  /** A remote's name or URL to push to, in place of `output.url`. */
  remote?: string;
}

export interface Update {
  changes: Changes;
  /** Asked only where there is a commit to make. */
  commitMessage: () => Promise<string>;
}

/** Changes the output in its folder, and on its branch if asked. `update` runs again if somebody else moves the branch first. */
export async function updateOutput<T extends Update>(
  options: StoreOptions,
  update: (previous: RenderedOutput, stage: Stage) => Promise<T>,
): Promise<T & { outputCommit?: string }> {
  const { source = '.', out = 'out', commit, push, remote, progress } = options;
  const folder = folderTree(out);

  const inFolder = async (stage: Stage): Promise<T> => {
    const result = await update(readOutput(folder), stage);
    await writeChanges(out, stage, result.changes, progress);
    return result;
  };

  const onBranch = async (branch: OutputBranch, stage: Stage): Promise<T & { outputCommit?: string }> => {
    for (let attempt = 0; attempt < MOST_ATTEMPTS; attempt++) {
      const base = await branch.base();
      const stored = readOutput(base.tree);
      // Until the branch has output, what was rendered into the folder is the only memory there is.
      const previous = isEmpty(stored) ? readOutput(folder) : stored;
      const result = await update(previous, stage);
      if (previous !== stored) refuseMovedOutput(result.changes, previous, await branch.clustersElsewhere(base));
      const files = filesAfter(result.changes, previous);
      const toFolder = mirror(files, folder);
      const toBranch = previous === stored ? result.changes : mirror(files, base.tree);
      const published = await branch.publish(base, toBranch, await result.commitMessage());
      if (!published) continue;
      await writeChanges(out, stage, toFolder, progress);
      return { ...result, changes: toBranch, outputCommit: published.tip };
    }
    return fail(
      'push-failed',
      `Others moved the output branch first, ${MOST_ATTEMPTS} times. Run one render at a time.`,
    );
  };

  if (!commit && !push) return withStage(out, inFolder, progress);
  const location = outputLocation(readSettings((await openSource(options)).tree));
  const work = (stage: Stage): Promise<T> =>
    OutputBranch.use(location, { source, out, push, remote }, (branch) => onBranch(branch, stage));
  return withStage(out, work, progress);
}

// After a change of `output.path`, a first render would lose every version and marker.
function refuseMovedOutput({ writes }: Changes, previous: RenderedOutput, elsewhere: Map<string, string>): void {
  for (const [cluster, folder] of elsewhere) {
    if (writes.has(statePath(cluster)) && !previous.clusters.has(cluster)) {
      fail(
        'output-moved',
        `The branch has the output of ${cluster} in "${folder}". Correct output.path, or first move the output there with \`git mv\`.`,
      );
    }
  }
}

/** All of our files once the changes are made, in an order that is safe to write in. */
function filesAfter({ writes, deletes }: Changes, previous: RenderedOutput): Files {
  const deleted = new Set(deletes);
  const paths = [...new Set([...writes.keys(), ...possibleFiles(previous)])].filter((path) => !deleted.has(path));
  const rank = (path: string): number => (path === LOCK_FILE ? 2 : Number(/^(?:clusters|hubs)\//.test(path)));
  const files: Files = new Map();
  for (const path of paths.sort((a, b) => rank(a) - rank(b))) {
    const text = writes.get(path) ?? readOwnFile(previous.tree, path);
    if (text !== undefined) files.set(path, text);
  }
  return files;
}

/** What makes a tree hold exactly these files of ours. */
function mirror(files: Files, tree: Tree): Changes {
  const folders = new Set([...files.keys()].map((path) => posix.dirname(path)));
  return changesTo({ files, folders, kept: new Set() }, readOutput(tree));
}
