import type { Command } from 'commander';
import type { StoreOptions } from '../../fleet/output-store.js';
import { count } from '../../problem/wording.js';
import { addBranchOptions, examples, outOption, sourceOption } from '../options.js';
import { progressLines, tell } from '../terminal.js';

export function register(parent: Command): void {
  const command = parent
    .command('forget')
    .description("Drop a retired cluster's output; nothing in the cluster is deleted")
    .argument('<cluster>')
    .addOption(sourceOption())
    .addOption(outOption());
  addBranchOptions(command)
    .addHelpText('after', examples('cluster forget prod-eu', 'cluster forget prod-eu --push'))
    .action(async (cluster: string, options: StoreOptions) => {
      const { forgetCluster } = await import('../../fleet/forget.js');
      const deleted = await forgetCluster(cluster, { ...options, progress: progressLines() });
      tell(`Forgot ${cluster}: ${count(deleted.length, 'file')} deleted.`);
    });
}
