// What `module enable`, `disable` and `unmanage` have in common.
import { type Command, Option } from 'commander';
import type { ModuleEditOptions, ModuleEditResult } from '../edit/change-module.js';
import { count } from '../problem/wording.js';
import { clusterOption, selectorOption, sourceOption } from './options.js';
import { print, printable, progressLines, reportWarnings, tell } from './terminal.js';

type Edits = typeof import('../edit/modules.js');

interface Selection extends ModuleEditOptions {
  cluster?: string[];
  all?: boolean;
}

/** Adds the module's name, the choice of clusters, and the action. */
export function editsModule<Options>(
  command: Command,
  pick: (edits: Edits) => (name: string, options: Options) => Promise<ModuleEditResult>,
): Command {
  return command
    .argument('<module>')
    .addOption(clusterOption())
    .addOption(selectorOption())
    .addOption(new Option('--all', 'every cluster').conflicts(['cluster', 'selector']))
    .addOption(sourceOption())
    .action(async (name: string, options: Options & Selection) => {
      if (!options.cluster && options.selector === undefined && !options.all) {
        command.error('error: choose the clusters with --cluster, -l or --all');
      }
      const edit = pick(await import('../edit/modules.js'));
      const result = await edit(name, { ...options, clusters: options.cluster, progress: progressLines() });
      const { chosen, changed, files, warnings } = result;
      reportWarnings(warnings);
      print(printable(files.join('\n')));
      tell(
        files.length === 0
          ? `Nothing to change for ${name} in ${count(chosen.length, 'cluster')}.`
          : `Edited ${changed.length} of ${count(chosen.length, 'chosen spec')}. Review and commit ${count(files.length, 'file')}.`,
      );
    });
}
