import { type Command, Option } from 'commander';
import type { ScaffoldOptions } from '../../author/scaffold.js';
import { matching, moduleVersionOption } from '../author-options.js';
import { examples } from '../options.js';
import { print, printable, reportWarnings } from '../terminal.js';

type Options = ScaffoldOptions & { moduleVersion?: string; defaultCr?: string };

export function register(parent: Command): void {
  const namespaceName = matching(
    /^[a-z0-9](?:[-a-z0-9]{0,61}[a-z0-9])?$/,
    'Use lower-case letters, digits and dashes.',
  );
  parent
    .command('scaffold')
    .description('Start a module, empty or from a Helm chart or a manifest')
    .argument('<name>', "the module's name, or its whole OCM component name")
    .option('--to <dir>', "the module's folder (default: its name)")
    .option('--from <path-or-url>', 'a chart (folder or .tgz), a kustomize folder or a manifest')
    .option('--values <file>', 'values for the chart')
    .option('--namespace <name>', 'for objects that name none (default for a chart: kyma-system)', namespaceName)
    .option('--default-cr <file>', "the module's own default CR")
    .addOption(moduleVersionOption("the module's version (default: 0.1.0)"))
    .addOption(
      new Option('--update', "replace an existing module's manifest.yaml, and set its version").conflicts('defaultCr'),
    )
    .addHelpText(
      'after',
      examples(
        'module scaffold greeter --to greeter',
        'module scaffold greeter --from charts/greeter --values values.yaml',
        'module scaffold greeter --from charts/greeter --update --module-version 0.2.0',
      ),
    )
    .action(async (name: string, { moduleVersion, defaultCr, ...options }: Options, command: Command) => {
      if (options.update && options.from === undefined) command.error('error: --update needs --from');
      const { scaffoldModule } = await import('../../author/scaffold.js');
      const result = await scaffoldModule(name, { ...options, version: moduleVersion, defaultCR: defaultCr });
      reportWarnings(result.warnings);
      print(printable(result.written.join('\n')));
    });
}
