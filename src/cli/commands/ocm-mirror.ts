import { existsSync } from 'node:fs';
import { constants } from 'node:os';
import { type Command, InvalidArgumentError } from 'commander';
import type { FleetMirrorOptions } from '../../fleet/mirror-fleet.js';
import { count } from '../../problem/wording.js';
import { clusterOption, examples, formatOption, outOption, selectorOption } from '../options.js';
import { printJson, printTable, progressLines, reportProblems, reportWarnings, tell } from '../terminal.js';

type Options = FleetMirrorOptions & { cluster?: string[]; output: string };

export function register(parent: Command): void {
  parent
    .command('mirror')
    .description('Copy images, components and their signatures to another registry, or through an archive')
    .argument('[component]', 'an archive, a descriptor file or REPOSITORY//NAME:VERSION (default: what is rendered)')
    .option('--to <target>', 'a registry and path, or an archive (default: the mirrors in the rendered output)')
    .addOption(outOption())
    .option('--source <dir>', 'the folder with kyma-gitops.yaml', '.')
    .addOption(clusterOption())
    .addOption(selectorOption())
    .option('--pin', "record the images' digests in vendor/images.lock, for the next render")
    .option('--no-referrers', 'do without cosign, and without signatures that only a referrers API lists')
    .option('--overwrite', 'replace tags and versions that have other content')
    .option('--jobs <number>', 'how many images to copy at once (default: 8)', parseJobs)
    .addOption(formatOption('table', 'json'))
    .addHelpText(
      'after',
      examples(
        'ocm mirror --pin',
        'ocm mirror --cluster prod --to prod.tar',
        'ocm mirror prod.tar --to mirror.example.com/kyma',
        'ocm mirror registry.example.com/kyma//kyma-project.io/kcp/broker:1.2.0 --to prod.example.com/kcp',
      ),
    )
    .action(async (from: string | undefined, { cluster, output, ...options }: Options, command: Command) => {
      if (from !== undefined && (cluster ?? options.selector) !== undefined) {
        command.error('error: --cluster and --selector choose from the rendered output, not from a component');
      }
      if (from !== undefined && /^[-a-z0-9]+$/.test(from) && !existsSync(from)) {
        command.error(`error: there is no archive ${from}. For a cluster or a landscape, give --cluster ${from}`);
      }
      // A signal alone would skip the removal of temporary folders, which may hold gigabytes.
      for (const signal of ['SIGINT', 'SIGTERM'] as const)
        process.once(signal, () => process.exit(128 + constants.signals[signal]));
      const { mirrorFleet } = await import('../../fleet/mirror-fleet.js');
      const result = await mirrorFleet({ ...options, from, clusters: cluster, progress: progressLines() });
      const { mirrored } = result;
      const rows = mirrored.map(({ source, target, outcome }) => [source, target, outcome]);
      if (output === 'json') printJson(mirrored);
      else printTable(['SOURCE', 'TARGET', 'RESULT'], rows);
      reportWarnings(result.warnings);
      reportProblems(result.errors);
      const copied = mirrored.filter(({ outcome }) => outcome === 'copied').length;
      tell(`Copied ${count(copied, 'artifact')}; ${mirrored.length - copied} already there.`);
    });
}

function parseJobs(text: string): number {
  if (/^[1-9]\d?$/.test(text)) return Number(text);
  throw new InvalidArgumentError('Give a number from 1 to 99.');
}
