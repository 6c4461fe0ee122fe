import type { Command } from 'commander';
import { editsModule } from '../edit-module.js';
import { examples } from '../options.js';

export function register(parent: Command): void {
  const command = parent.command('unmanage').description('Stop managing a module, and leave it running');
  editsModule(command, (edits) => edits.unmanageModule).addHelpText(
    'after',
    examples('module unmanage keda --cluster prod-eu'),
  );
}
