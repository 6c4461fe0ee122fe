import { type Command, Option } from 'commander';
import { editsModule } from '../edit-module.js';
import { examples } from '../options.js';

export function register(parent: Command): void {
  const command = parent.command('enable').description("Add a module to clusters' specs, or manage it again");
  editsModule(command, (edits) => edits.enableModule)
    .option('--channel <name>', "the channel to follow, in place of the cluster's")
    .addOption(new Option('--pin <version>', 'the version to stay at').conflicts(['channel', 'unpin']))
    .option('--unpin', 'delete pins; adds no entry, and leaves unmanaged ones so')
    .option('--listed', 'only the clusters that already list the module')
    .addOption(
      new Option('--custom-resource-policy <policy>', 'whether the agent creates the default CR').choices([
        'CreateAndDelete',
        'Ignore',
      ]),
    )
    .addHelpText(
      'after',
      examples('module enable keda --cluster prod-eu', 'module enable keda -l tier=dev --channel fast'),
    );
}
