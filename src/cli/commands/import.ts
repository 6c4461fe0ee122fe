import type { Command } from 'commander';
import type { ImportOptions } from '../../migrate/import/import.js';
import { count } from '../../problem/wording.js';
import { examples } from '../options.js';
import { addSettingsOptions } from '../settings-options.js';
import { progressLines, reportProblems, reportWarnings, tell } from '../terminal.js';

export function register(parent: Command): void {
  const command = parent
    .command('import')
    .description("Turn lifecycle-manager's objects into a source tree that keeps each installed version")
    .argument('[dump...]', 'files or folders that kubectl get wrote, or - (default: read a cluster)')
    .requiredOption('--to <dir>', 'the source folder to make, or to add to; no file is overwritten')
    .option('--context <name>', 'the control plane or cluster to read (default: the current context)')
    .option('--kubeconfig <file>', 'in place of KUBECONFIG')
    .option('--name <cluster>', "a single cluster's name (default: that of its file or context)")
    .option('--unmanaged', 'leave every module with lifecycle-manager, to move them one at a time');
  addSettingsOptions(command)
    .addHelpText(
      'after',
      examples(
        'import --context control-plane --to fleet --unmanaged',
        'import dump.json --to fleet',
        'import --context prod-eu --to fleet',
      ),
    )
    .action(async (dumps: string[], options: ImportOptions) => {
      if (dumps.length > 0 && (options.context ?? options.kubeconfig) !== undefined) {
        command.error('error: give a dump or a cluster to read, not both');
      }
      const { importFleet } = await import('../../migrate/import/import.js');
      const { clusters, templates, pins, warnings, errors } = await importFleet({
        ...options,
        dumps,
        progress: progressLines(),
      });
      reportWarnings(warnings);
      reportProblems(errors);
      tell(`Imported ${count(clusters, 'cluster')} and ${count(templates, 'template')} into ${options.to}.`);
      if (pins > 0) {
        tell(
          `Wrote ${count(pins, 'pin')} to keep installed versions. \`kyma-gitops module enable MODULE --unpin --all\` lets a module follow its channel.`,
        );
      }
      if (clusters > 0) tell('Next: vendor and render. Adopt each module before the engine gets to apply it.');
    });
}
