import type { Command } from 'commander';
import { openOutput } from '../open-output.js';
import { examples, outOption } from '../options.js';
import { print } from '../terminal.js';

export function register(parent: Command): void {
  parent
    .command('manifests')
    .description("Print the objects of a cluster's modules, in apply order")
    .argument('<cluster>')
    .argument('[module]')
    .addOption(outOption())
    .addHelpText(
      'after',
      examples('get manifests prod-eu', 'get manifests prod-eu keda | kubectl diff --server-side -f -'),
    )
    .action(async (cluster: string, module: string | undefined, { out }: { out: string }) => {
      const { writeYamlStream } = await import('../../yaml/write.js');
      print(writeYamlStream((await openOutput(out)).manifests(cluster, module)));
    });
}
