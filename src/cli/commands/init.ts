import { type Command, Option } from 'commander';
import type { InitOptions } from '../../init/init.js';
import { count } from '../../problem/wording.js';
import { examples } from '../options.js';
import { addSettingsOptions } from '../settings-options.js';
import { print, printable, tell } from '../terminal.js';

export function register(parent: Command): void {
  const command = parent
    .command('init')
    .description('Make a fleet repository with its CI jobs, or add what one lacks; nothing is overwritten')
    .argument('[dir]', "the repository's root", '.');
  addSettingsOptions(command)
    .addOption(
      new Option('--ci <provider>', 'whose jobs to write (default: by the URL, else github)').choices([
        'github',
        'gitlab',
      ]),
    )
    .option('--branch <name>', "the branch of reviewed source (default: the repository's own, or main)")
    .option('--source <dir>', "the fleet's folder in the repository", '.')
    .option('--no-example', 'leave out the example cluster and module')
    .option('--no-fleet-jobs', 'leave out the jobs that plan and render')
    .option('--submission', 'add the gate for modules, a pull request template and CODEOWNERS')
    .option('--owners <owner...>', 'who reviews submissions, such as @org/team')
    .addHelpText(
      'after',
      examples(
        'init fleet --url https://github.com/example/fleet.git',
        'init fleet --ci gitlab --engine argo --topology hub',
        'init --submission --owners @example/platform',
      ),
    )
    .action(async (folder: string, options: InitOptions & { submission?: boolean }) => {
      if (!options.submission !== !options.owners) command.error('error: --submission and --owners go together');
      const { init } = await import('../../init/init.js');
      const { written, kept, steps } = await init(folder, options);
      print(printable(written.join('\n')));
      tell(`Wrote ${count(written.length, 'file')}${kept.length > 0 ? `, and kept ${kept.length}` : ''}. Next:`);
      tell(steps.map((step, index) => `  ${index + 1}. ${step}`).join('\n'));
    });
}
