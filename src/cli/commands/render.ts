import { type Command, Option } from 'commander';
import type { RenderOptions, RenderResult } from '../../fleet/render.js';
import { count } from '../../problem/wording.js';
import {
  addBranchOptions,
  clusterOption,
  examples,
  nowOption,
  outOption,
  refOption,
  selectorOption,
} from '../options.js';
import { print, progressLines, reportProblems, reportWarnings, tell } from '../terminal.js';

export function register(parent: Command): void {
  const command = parent
    .command('render')
    .description('Render the fleet for Flux or Argo CD')
    .argument('[source]', 'the folder with kyma-gitops.yaml', '.')
    .addOption(outOption())
    .addOption(refOption())
    .addOption(nowOption())
    .addOption(clusterOption())
    .addOption(selectorOption())
    .addOption(new Option('--check', 'write nothing, and fail if the output is stale').conflicts(['commit', 'push']));
  addBranchOptions(command)
    .addHelpText('after', examples('render fleet --out out', 'render -l tier=dev --check', 'render --push'))
    .action(async (source: string, options: RenderOptions & { cluster?: string[] }) => {
      const { render } = await import('../../fleet/render.js');
      const result = await render({ ...options, source, clusters: options.cluster, progress: progressLines() });
      reportWarnings(result.warnings);
      reportProblems(result.errors);
      if (options.check) reportStale(result);
      else tell(summary(result, options.push));
    });
}

function reportStale({ written, deleted }: RenderResult): void {
  const stale = [...written, ...deleted];
  print(stale.join('\n'));
  if (stale.length === 0) tell('The output is current.');
  else
    reportProblems([{ code: 'stale', message: `The output is stale in ${count(stale.length, 'file')}. Render it.` }]);
}

function summary({ rendered, kept, written, deleted, outputCommit }: RenderResult, isPushed?: boolean): string {
  return [
    `Rendered ${count(rendered.length, 'cluster')}: ${count(written.length, 'file')} written, ${deleted.length} deleted.`,
    kept.length > 0 && `Left at the last output: ${count(kept.length, 'cluster')}.`,
    outputCommit && `The ${isPushed ? 'remote' : 'local'} branch is at ${outputCommit.slice(0, 12)}.`,
  ]
    .filter(Boolean)
    .join(' ');
}
