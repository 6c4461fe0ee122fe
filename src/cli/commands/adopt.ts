import { type Command, Option } from 'commander';
import type { AdoptedModule, AdoptOptions } from '../../migrate/adopt/adopt.js';
import type { Installer } from '../../migrate/adopt/installers.js';
import { count } from '../../problem/wording.js';
import { examples, outOption } from '../options.js';
import { print, printable, progressLines, reportProblems, reportWarnings, tell } from '../terminal.js';

type Options = AdoptOptions & { manager?: string[]; handBack?: Installer };

export function register(parent: Command): void {
  parent
    .command('adopt')
    .description('Take over modules that lifecycle-manager, Helm or kubectl installed, or hand them back')
    .argument('<cluster>')
    .argument('[module...]', 'default: all that git manages in the cluster')
    .requiredOption('--context <name>', "the cluster's kubeconfig context; the current one is never assumed")
    .option('--kubeconfig <file>', 'in place of KUBECONFIG')
    .addOption(outOption())
    .option('--dry-run', 'only say what would happen')
    .option('--accept-changes', 'go on although fields outside pod templates would change')
    .option('--accept-restart', 'go on although a pod template would change')
    .option('--manager <name>', 'release this field manager too; may be repeated', (name, earlier: string[] = []) => [
      ...earlier,
      name,
    ])
    .addOption(
      new Option('--hand-back <installer>', 'give unmanaged modules to this installer')
        .choices(['lifecycle-manager', 'helm', 'kubectl'] satisfies Installer[])
        .conflicts(['acceptChanges', 'acceptRestart', 'manager']),
    )
    .addHelpText(
      'after',
      examples(
        'adopt prod-eu keda --context prod-eu --dry-run',
        'adopt prod-eu --context prod-eu',
        'adopt prod-eu keda --context prod-eu --hand-back lifecycle-manager',
      ),
    )
    .action(async (cluster: string, modules: string[], given: Options, command: Command) => {
      const options = { ...given, cluster, modules, managers: given.manager, progress: progressLines() };
      if (!options.handBack) return runAdopt(options);
      if (modules.length === 0) command.error('error: name the modules to hand back');
      for (const module of modules) await runHandBack(options, module, options.handBack);
    });
}

async function runAdopt(options: Options): Promise<void> {
  const { adopt } = await import('../../migrate/adopt/adopt.js');
  const { modules, warnings, errors } = await adopt(options);
  reportWarnings(warnings);
  reportProblems(errors);
  if (errors.length > 0) return tell('Nothing was changed.');
  for (const module of modules) print(printable(describe(module, options.dryRun ? 'Would adopt' : 'Adopted')));
}

function describe({ module, version, objects, from, keptCR }: AdoptedModule, verb: string): string {
  if (objects + from.length === 0) return `${module} is adopted already.`;
  const origin = from.length > 0 ? ` from ${from.join(' and ')}` : '';
  return `${verb} ${module} ${version}: ${count(objects, 'object')}${origin}.${keptCR ? ` ${keptCR} stays as it is.` : ''}`;
}

async function runHandBack(options: Options, module: string, to: Installer): Promise<void> {
  const { handBack } = await import('../../migrate/adopt/hand-back.js');
  const { objects, release } = await handBack({ ...options, module, to });
  print(
    printable(
      `${options.dryRun ? 'Would hand' : 'Handed'} ${count(objects, 'object')} of ${module} to ${release ?? to}.`,
    ),
  );
}
