import type { Command } from 'commander';
import type { SourceLocation } from '../../fleet/source-checkout.js';
import { examples, outOption, refOption, sourceOption } from '../options.js';
import { print } from '../terminal.js';

export function register(parent: Command): void {
  parent
    .command('bootstrap')
    .description("Print what to apply once, so that an engine follows a cluster's output")
    .argument('<cluster>')
    .addOption(sourceOption())
    .addOption(refOption())
    .addOption(outOption())
    .addHelpText('after', examples('bootstrap prod-eu | kubectl apply --server-side -f -'))
    .action(async (cluster: string, options: SourceLocation) => {
      const { bootstrap } = await import('../../fleet/bootstrap.js');
      const { writeYamlStream } = await import('../../yaml/write.js');
      print(writeYamlStream(await bootstrap(cluster, options)));
    });
}
