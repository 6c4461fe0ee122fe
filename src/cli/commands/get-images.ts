import type { Command } from 'commander';
import { openOutput } from '../open-output.js';
import { examples, formatOption, outOption } from '../options.js';
import { printJson, printTable, reportProblems } from '../terminal.js';

const MOST_NAMED = 5;

export function register(parent: Command): void {
  parent
    .command('images')
    .description('List which clusters run which image')
    .argument('[text]', 'only images whose reference has this text', '')
    .addOption(outOption())
    .addOption(formatOption('table', 'wide', 'json'))
    .addHelpText('after', examples('get images', 'get images keda:2.20.0 -o wide'))
    .action(async (text: string, { out, output }: { out: string; output: string }) => {
      const fleet = await openOutput(out);
      const uses = fleet.images().filter(({ image }) => image.includes(text));
      reportProblems(fleet.problems);
      if (output === 'json') return printJson(uses);
      const named = (clusters: string[]): string[] =>
        output === 'wide' || clusters.length <= MOST_NAMED ? clusters : [...clusters.slice(0, MOST_NAMED), '…'];
      printTable(
        ['IMAGE', 'COUNT', 'CLUSTERS'],
        uses.map(({ image, clusters }) => [image, String(clusters.length), named(clusters).join(',')]),
      );
    });
}
