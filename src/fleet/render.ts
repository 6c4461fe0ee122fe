import { obtainCommit } from '../git/remote.js';
import type { Source } from '../model/source.js';
import { readLock } from '../output/lock.js';
import { readOutput, type RenderedOutput } from '../output/previous.js';
import type { Stage } from '../output/stage.js';
import { fail } from '../problem/problem.js';
import { descriptorPath, LOCK_FILE, statePath, syncPath, textOf } from '../render/layout.js';
import { isRendered } from '../resolve/cluster-plan.js';
import { folderTree } from '../source/folder-tree.js';
import { compileChanges, type CompiledFleet } from './compile.js';
import { decideFleet, type DecideOptions } from './decide.js';
import { type Findings, findingsOf } from './findings.js';
import { type StoreOptions, type Update, updateOutput } from './output-store.js';
import { openSource, SOURCE_TRAILER, type SourceCheckout } from './source-checkout.js';

export interface RenderOptions extends StoreOptions, DecideOptions {
  /** Write nothing. `written` and `deleted` then tell what is stale. */
  check?: boolean;
}

export interface RenderResult extends Findings {
  /** The clusters that were rendered. */
  rendered: string[];
  /** The clusters that keep their last output: those with an error, paused, or without a spec. */
  kept: string[];
  /** Paths in the output. */
  written: string[];
  deleted: string[];
  /** The output branch's tip, after `commit` or `push`. */
  outputCommit?: string;
}

/**
 * Renders a fleet into its output folder. Errors that concern some clusters are returned, and the rest is rendered.
 * Throws a `ProblemError` where nothing can be rendered.
 */
export async function render(options: RenderOptions = {}): Promise<RenderResult> {
  const update = async (
    previous: RenderedOutput,
    stage?: Stage,
  ): Promise<Update & { fleet: CompiledFleet; outputCommit?: string }> => {
    const checkout = await openSource(options);
    if (options.push) await refuseOlderSource(checkout, previous, options);
    const decided = await decideFleet(checkout, previous, options, (source) =>
      stage?.expect(likelyNewFiles(source, previous, options)),
    );
    const { fleet, changes } = compileChanges(decided, options.progress);
    if (options.check && onlyCommitsDiffer(fleet)) changes.writes.delete(LOCK_FILE);
    return { fleet, changes, commitMessage: () => commitMessage(checkout, options) };
  };
  const { fleet, changes, outputCommit } = options.check
    ? await update(readOutput(folderTree(options.out ?? 'out')))
    : await updateOutput(options, update);
  return {
    ...findingsOf(fleet),
    rendered: fleet.plans.filter(isRendered).map(({ name }) => name),
    kept: fleet.plans.filter((plan) => !isRendered(plan)).map(({ name }) => name),
    written: [...changes.writes.keys()],
    deleted: changes.deletes,
    outputCommit,
  };
}

function likelyNewFiles(source: Source, previous: RenderedOutput, { clusters, selector }: RenderOptions): string[] {
  const names = clusters || selector ? [] : [...source.clusters.keys()].filter((name) => !previous.clusters.has(name));
  return names.sort().flatMap((name) => [statePath(name), syncPath(name), descriptorPath(name)]);
}

// Output that is committed together with its source cannot name that commit, and is not stale for that.
function onlyCommitsDiffer({ previous, wanted }: CompiledFleet): boolean {
  const clusters = [...(readLock(textOf(wanted.files.get(LOCK_FILE) ?? ''))?.keys() ?? [])];
  return clusters.length === previous.lock.size && clusters.every((name) => previous.lock.has(name));
}

// A slow CI job must not undo a later one. With --ref, the user asks for that commit.
async function refuseOlderSource(
  { history }: SourceCheckout,
  previous: RenderedOutput,
  { ref }: RenderOptions,
): Promise<void> {
  if (!history || ref !== undefined) return;
  const { repository, head } = history;
  for (const commit of new Set(previous.lock.values())) {
    if (
      commit &&
      commit !== head &&
      (await obtainCommit(repository, commit)) &&
      (await repository.isAncestor(head, commit))
    ) {
      fail(
        'older-source',
        `The output was rendered from ${commit}, which is newer than this checkout. Pull, or ask for this commit with --ref.`,
      );
    }
  }
}

async function commitMessage({ history }: SourceCheckout, { ref }: RenderOptions): Promise<string> {
  if (!history) return 'Render the fleet\n\nThe source is not in git.\n';
  const { repository, commit, pathspec } = history;
  const isDirty =
    ref === undefined &&
    (await repository.run(['status', '--porcelain', '--branch', '--', ...pathspec])).includes('\n');
  return `Render ${commit.slice(0, 12)}${isDirty ? ' with uncommitted changes' : ''}\n\n${SOURCE_TRAILER}: ${commit}\n`;
}
