import type { Command } from 'commander';
import { examples } from '../options.js';
import { print, tell } from '../terminal.js';

export function register(parent: Command): void {
  parent
    .command('build')
    .description('Build modules or KCP components into a CTF archive')
    .argument('[config]', 'a file with the name, version and manifest of each', 'component.yaml')
    .option('--to <archive>', 'a folder, or a .tar or .tgz file', 'components.ctf')
    .option('--overwrite', 'replace a version that is there with other content')
    .addHelpText('after', examples('ocm build', 'ocm build config/component.yaml --to dist/components.tgz'))
    .action(async (config: string, { to, overwrite }: { to: string; overwrite?: boolean }) => {
      const { buildComponents } = await import('../../component/build-file.js');
      const { writeComponent } = await import('../../component/write.js');
      const { formatComponentAddress } = await import('../../ocm/location.js');
      for (const built of await buildComponents(config)) {
        const { component } = built.descriptor;
        const outcome = await writeComponent(built, to, overwrite);
        const resources = component.resources.map(({ name }) => name).join(', ');
        tell(outcome === 'present' ? `${component.name} is unchanged.` : `Built ${component.name} with ${resources}.`);
        print(formatComponentAddress(to, component));
      }
    });
}
