import type { Command } from 'commander';
import { editsModule } from '../edit-module.js';
import { examples } from '../options.js';

export function register(parent: Command): void {
  const command = parent
    .command('disable')
    .description("Take a module out of clusters' specs, and approve its removal");
  editsModule(command, (edits) => edits.disableModule)
    .option('--delete-volumes', "the module's volume claims do not block the removal, and their data is lost")
    .option('--reason <text>', 'why, for the reviewer')
    .addHelpText(
      'after',
      examples('module disable keda -l tier=dev', 'module disable nats --cluster dev --delete-volumes'),
    );
}
