import type { Command } from 'commander';
import type { ComponentResource } from '../../output/rendered-fleet.js';
import { openOutput } from '../open-output.js';
import { examples, formatOption, outOption } from '../options.js';
import { printJson, printTable } from '../terminal.js';

const COLUMNS = ['NAME', 'VERSION', 'IDENTITY', 'TYPE', 'RELATION'];

export function register(parent: Command): void {
  parent
    .command('resources')
    .description("List a cluster's OCM resources")
    .argument('<cluster>')
    .addOption(outOption())
    .addOption(formatOption('table', 'wide', 'json'))
    .addHelpText('after', examples('get resources prod-eu', 'get resources prod-eu -o wide'))
    .action(async (cluster: string, { out, output }: { out: string; output: string }) => {
      const resources = (await openOutput(out)).resources(cluster);
      if (output === 'json') printJson(resources);
      else if (output === 'table')
        printTable(
          ['COMPONENT', ...COLUMNS],
          resources.map((row) => [row.component, ...cells(row)]),
        );
      else
        printTable(
          [...COLUMNS, 'ACCESSTYPE', 'ACCESSSPEC'],
          resources.map((row) => [...cells(row), ...accessCells(row)]),
        );
    });
}

function cells({ name, version, extraIdentity, type, relation }: ComponentResource): string[] {
  const identity = Object.entries(extraIdentity ?? {}).map(([key, value]) => `"${key}"="${value}"`);
  return [name, version, identity.join(','), type, relation];
}

function accessCells({ access: { type, ...spec } }: ComponentResource): string[] {
  return [type, JSON.stringify(spec)];
}
