import { type Command, InvalidArgumentError, Option } from 'commander';
import { INSTANT, INSTANT_HINT, isOnRealDay } from '../record/instant.js';

/** The text for `addHelpText('after', …)`. Each line is a command without the program's name. */
export function examples(...lines: string[]): string {
  return `\nExamples:\n${lines.map((line) => `  kyma-gitops ${line}`).join('\n')}`;
}

export function outOption(): Option {
  return new Option('--out <dir>', 'the folder of rendered output').default('out');
}

export function selectorOption(): Option {
  return new Option('-l, --selector <selector>', 'only the clusters whose labels match');
}

/** `-o`, whose default is the first format. */
export function formatOption(...formats: string[]): Option {
  return new Option('-o, --output <format>', 'the output format').choices(formats).default(formats[0]);
}

export function nowOption(): Option {
  return new Option('--now <time>', 'the time to decide by, in RFC 3339 (default: the clock)').argParser((text) => {
    if (new RegExp(INSTANT).test(text) && isOnRealDay(text)) return new Date(text);
    throw new InvalidArgumentError(`Give ${INSTANT_HINT}.`);
  });
}

export function sourceOption(): Option {
  return new Option('--source <dir>', 'the folder with kyma-gitops.yaml').default('.');
}

export function refOption(): Option {
  return new Option('--ref <revision>', 'read this git revision in place of the work tree');
}

/** Gives a list, or undefined if it is not used. */
export function clusterOption(): Option {
  return new Option('--cluster <name>', 'only this cluster; may be repeated').argParser(
    (name, earlier: string[] = []) => [...earlier, name],
  );
}

export function addBranchOptions(command: Command): Command {
  return command
    .option('--commit', 'also commit to the branch that the settings name')
    .option('--push', 'fetch that branch first, then commit and push')
    .option('--remote <name-or-url>', 'where to fetch and push, in place of output.url')
    .hook('preAction', () => {
      const { remote, push } = command.opts<{ remote?: string; push?: boolean }>();
      if (remote !== undefined && !push) command.error("error: option '--remote' needs '--push'");
    });
}
