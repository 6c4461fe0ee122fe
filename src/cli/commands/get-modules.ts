import type { Command } from 'commander';
import { openOutput } from '../open-output.js';
import { examples, formatOption, outOption } from '../options.js';
import { printJson, printTable, reportProblems } from '../terminal.js';

export function register(parent: Command): void {
  parent
    .command('modules')
    .description('List the rendered modules, with their holds')
    .argument('[cluster]')
    .addOption(outOption())
    .addOption(formatOption('table', 'json'))
    .addHelpText('after', examples('get modules', 'get modules prod-eu -o json'))
    .action(async (cluster: string | undefined, { out, output }: { out: string; output: string }) => {
      const fleet = await openOutput(out);
      const modules = fleet.modules(cluster);
      if (cluster === undefined) reportProblems(fleet.problems);
      if (output === 'json') return printJson(modules);
      printTable(
        ['CLUSTER', 'MODULE', 'VERSION', 'CHANNEL', 'INTENT', 'MESSAGE'],
        modules.map((row) => [
          row.cluster,
          row.module,
          row.version ?? '-',
          row.channel ?? '-',
          row.intent,
          row.message,
        ]),
      );
    });
}
