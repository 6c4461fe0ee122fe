import { type CompiledFleet, compileFleet } from '../fleet/compile.js';
import { decideFleet, type DecideOptions } from '../fleet/decide.js';
import { outputTreeAt } from '../fleet/output-branch.js';
import { openSource, type SourceLocation } from '../fleet/source-checkout.js';
import { fetchBranch } from '../git/remote.js';
import { Repository } from '../git/repository.js';
import { type OutputLocation, outputLocation } from '../model/delivery.js';
import { readSettings } from '../model/settings/settings.js';
import { isEmpty, readOutput, type RenderedOutput } from '../output/previous.js';
import { fail } from '../problem/problem.js';
import { folderTree } from '../source/folder-tree.js';

export interface PreviewOptions extends SourceLocation, DecideOptions {
  /** Where the previous output is in git: a branch or `<remote>/<branch>`, which is fetched first, or a commit. */
  base?: string;
  /** A remote's name or URL to fetch `base` from, in place of `output.url`. */
  remote?: string;
}

const NAMES_A_COMMIT = /^(?:[0-9a-f]{7,64}|HEAD|refs\/tags\/.*)$|[~^]|@\{/;

/** All that `render` would do, short of writing. */
export async function preview(options: PreviewOptions): Promise<CompiledFleet> {
  const { base, out = 'out', progress } = options;
  const checkout = await openSource(options);
  const inGit =
    base === undefined ? undefined : await outputAt(base, outputLocation(readSettings(checkout.tree)), options);
  // As in `render --push`, the folder is the only memory there is until the branch has output.
  const previous = inGit ?? readOutput(folderTree(out));
  return compileFleet(await decideFleet(checkout, previous, options), progress);
}

/** Undefined only where the settings' own output branch provably has no output yet. */
export async function outputAt(
  base: string,
  location: OutputLocation,
  { source = '.', out = 'out', remote = location.url }: PreviewOptions,
): Promise<RenderedOutput | undefined> {
  const repository =
    Repository.holding(source) ??
    Repository.holding(out) ??
    fail(
      'no-repository',
      'Neither the source nor the output is in a git repository. Run `git init`, or leave out --base.',
    );
  const remotes = (await repository.run(['remote'])).split('\n');
  const name = base.replace(/^refs\/(?:heads|remotes)\//, '');
  const named = remotes.find((candidate) => name.startsWith(`${candidate}/`));
  const branch = named ? name.slice(named.length + 1) : name;

  const commit = NAMES_A_COMMIT.test(base)
    ? await repository.commitOf(base)
    : ((await fetchBranch(repository, named ?? remote, branch)) ?? (await repository.commitOf(`refs/heads/${base}`)));
  const output = commit === undefined ? undefined : readOutput(await outputTreeAt(repository, commit, location));
  if (output && !isEmpty(output)) return output;
  if (branch === location.branch) return undefined;
  const fault = output ? `has no rendered output at "${location.path}"` : 'names no branch or commit';
  return fail('unknown-base', `--base ${JSON.stringify(base)} ${fault}. The output's branch is ${location.branch}.`);
}
