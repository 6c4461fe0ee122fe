import type { Command } from 'commander';
import { count } from '../../problem/wording.js';
import { examples, outOption } from '../options.js';
import { print, progressLines, reportProblems, tell } from '../terminal.js';

export function register(parent: Command): void {
  parent
    .command('vendor')
    .description('Download linked manifests and OCM components into vendor/')
    .argument('[source]', 'the folder with kyma-gitops.yaml', '.')
    .addOption(outOption())
    .option('--update', 'fetch everything again, and accept content that has changed')
    .option('--prune', 'delete what nothing refers to any more')
    .addHelpText('after', examples('vendor', 'vendor fleet --prune'))
    .action(async (folder: string, { out, ...options }: { out: string; update?: boolean; prune?: boolean }) => {
      const { loadSource } = await import('../../fleet/source-checkout.js');
      const { vendorSource } = await import('../../vendor/vendor.js');
      const progress = progressLines();
      const source = await loadSource({ source: folder, out, progress });
      const { written, deleted, errors } = await vendorSource(source, folder, { ...options, progress });
      print([...written, ...deleted].join('\n'));
      reportProblems(errors);
      if (written.length + deleted.length > 0) {
        tell(`Wrote ${count(written.length, 'file')} and deleted ${deleted.length}. Commit vendor/.`);
      } else if (errors.length === 0) tell('vendor/ is current.');
    });
}
