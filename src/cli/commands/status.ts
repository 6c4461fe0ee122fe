import { type Command, InvalidArgumentError, Option } from 'commander';
import { count } from '../../problem/wording.js';
import type { StatusOptions } from '../../status/status.js';
import { clusterOption, examples, formatOption, nowOption, outOption, selectorOption } from '../options.js';
import { addBaseOptions } from '../preview-options.js';
import { print, printTable, progressLines, reportProblems, reportWarnings, tell } from '../terminal.js';

interface Options extends StatusOptions {
  cluster?: string[];
  context?: string[];
  output: string;
  check?: boolean;
}

export function register(parent: Command): void {
  const command = parent
    .command('status')
    .description('Show what is wanted, rendered, applied and healthy in each cluster')
    .option('--source <dir>', 'the folder with kyma-gitops.yaml (default: this one, if it has it)')
    .addOption(outOption());
  addBaseOptions(command)
    .option('--kubeconfig <file>', 'in place of KUBECONFIG')
    .option('--context <name>', 'ask only this context; may be repeated', (name, all: string[] = []) => [...all, name])
    .addOption(clusterOption())
    .addOption(selectorOption())
    .option('--timeout <seconds>', 'how long to wait for each cluster (default: 10)', wholeNumberUpTo(3600))
    .option('--parallel <count>', 'how many clusters to ask at a time (default: 50)', wholeNumberUpTo(1000))
    .addOption(
      new Option('--offline', 'ask no cluster, and show the snapshots in the source').conflicts(['context', 'save']),
    )
    .option('--save <file>', 'also bring this snapshot up to date, for waves', jsonFile)
    .option('--check', 'fail unless each cluster is ready, or only waits for a wave or a window')
    .addOption(nowOption())
    .addOption(formatOption('table', 'wide', 'json', 'html'))
    .addHelpText(
      'after',
      examples('status -l tier=prod', 'status --save status/fleet.json', 'status --offline -o html > fleet.html'),
    )
    .action(async (options: Options) => {
      await show(options);
      // A credential plugin that timed out may still be running, and would keep us alive.
      process.stdout.write('', () => process.stderr.write('', () => process.exit()));
    });
}

async function show({ cluster, context, output, check, ...options }: Options): Promise<void> {
  const { status, statusPage, writeSnapshot, TABLE_HEADER, tableRows, tally, isFine } =
    await import('../../status/index.js');
  const result = await status({ ...options, clusters: cluster, contexts: context, progress: progressLines() });
  const { clusters } = result;
  if (output === 'json') print(writeSnapshot(clusters));
  else if (output === 'html') print(statusPage(clusters, options.now));
  else printTable(TABLE_HEADER, tableRows(clusters, output === 'wide'));

  reportWarnings(result.warnings);
  reportProblems(result.errors);
  const healths = tally(clusters);
  const shares = healths.map(([health, amount]) => `${amount} ${health}`).join(', ');
  tell(`${count(clusters.length, 'cluster')}${shares && `: ${shares}`}.`);
  if (check && (healths.length === 0 || !healths.every(([health]) => isFine(health)))) process.exitCode = 1;
}

function wholeNumberUpTo(most: number): (text: string) => number {
  return (text) => {
    if (/^[1-9]\d*$/.test(text) && Number(text) <= most) return Number(text);
    throw new InvalidArgumentError(`Give a whole number from 1 to ${most}.`);
  };
}

// Under another name, `render` would not find it.
function jsonFile(path: string): string {
  if (path.endsWith('.json')) return path;
  throw new InvalidArgumentError('Give a name that ends in .json.');
}
