import { existsSync } from 'node:fs';
import { loadHistory } from '../fleet/history.js';
import { openSource } from '../fleet/source-checkout.js';
import { outputLocation } from '../model/delivery.js';
import { SETTINGS_FILE } from '../model/settings/settings.js';
import { readSource, type Source } from '../model/source.js';
import { readOutput, type RenderedOutput } from '../output/previous.js';
import { outputAt, type PreviewOptions } from '../plan/preview.js';
import { type Problem, problemsOf } from '../problem/problem.js';
import type { ClusterPlan } from '../resolve/cluster-plan.js';
import { resolveFleet } from '../resolve/resolve-fleet.js';
import { folderTree } from '../source/folder-tree.js';

export interface ViewOptions extends Pick<PreviewOptions, 'out' | 'base' | 'remote' | 'progress'> {
  /** The folder with `kyma-gitops.yaml`. Default: the current one, if it has that file. */
  source?: string;
}

/** What git says about the fleet, as far as it is at hand. */
export interface FleetView {
  source?: Source;
  plans: ClusterPlan[];
  errors: Problem[];
  warnings: Problem[];
}

/** Builds no revision. A site may have no checkout, and whoever answers a page needs the clusters' side even so. */
export async function viewFleet(options: ViewOptions): Promise<FleetView> {
  const { out = 'out', base, progress } = options;
  const inFolder = (): RenderedOutput => readOutput(folderTree(out));
  if (options.source === undefined && base === undefined && !existsSync(SETTINGS_FILE)) {
    const message = `There is no ${SETTINGS_FILE} here, so what is wanted is not shown. Name its folder with --source.`;
    return { plans: keptPlans(inFolder()), errors: [], warnings: [{ code: 'no-source', message }] };
  }
  try {
    const { tree, skip, history } = await openSource(options);
    const source = readSource(tree, { skip, progress });
    const inGit = base === undefined ? undefined : await outputAt(base, outputLocation(source.settings), options);
    const previous = inGit ?? inFolder();
    const plans = resolveFleet(source, previous, await loadHistory(source, history, previous));
    const message = `${out} has no output, so what is rendered is not shown. Name it with --out or --base.`;
    const warnings = previous.clusters.size === 0 ? [{ code: 'no-output', message }] : [];
    return { source, plans, errors: [...source.unreadable], warnings };
  } catch (error) {
    const errors = problemsOf(error);
    // The folder may be older than the branch that was asked for.
    return { plans: base === undefined ? keptPlans(inFolder()) : [], errors, warnings: [] };
  }
}

function keptPlans({ clusters }: RenderedOutput): ClusterPlan[] {
  return [...clusters].map(([name, memory]) => {
    const { notice, paused } = memory.expectation;
    return { action: 'keep', name, memory, problems: [], notice, paused };
  });
}
