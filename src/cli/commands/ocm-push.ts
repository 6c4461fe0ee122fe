import type { Command } from 'commander';
import { examples } from '../options.js';
import { print, tell } from '../terminal.js';

export function register(parent: Command): void {
  parent
    .command('push')
    .description('Publish components to a registry; their images stay where they are')
    .argument('<component>', 'an archive, a descriptor file, or REPOSITORY//NAME:VERSION')
    .requiredOption('--to <repository>', 'a registry and path')
    .option('--overwrite', 'replace a published version that has other content')
    .addHelpText('after', examples('ocm push components.ctf --to registry.example.com/kyma'))
    .action(async (address: string, { to, overwrite = false }: { to: string; overwrite?: boolean }) => {
      const { pushComponents } = await import('../../ocm/store/push.js');
      for (const { component, outcome } of await pushComponents(address, to, overwrite)) {
        tell(outcome === 'present' ? `${component} is there already.` : `Pushed ${component}.`);
        print(`${to}//${component}`);
      }
    });
}
