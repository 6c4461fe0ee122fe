import type { Command } from 'commander';
import { formatOption, nowOption, outOption, refOption } from './options.js';

export type Format = 'text' | 'markdown' | 'json';

export function addBaseOptions(command: Command): Command {
  return command
    .option('--base <ref>', 'take the previous output from this branch, which is fetched first, or from this commit')
    .option('--remote <name-or-url>', 'where to fetch --base, in place of output.url');
}

/** The options that `plan` and `explain` share. */
export function addPreviewOptions(command: Command): Command {
  return addBaseOptions(command.addOption(outOption()))
    .addOption(refOption())
    .addOption(nowOption())
    .addOption(formatOption('text', 'markdown', 'json'));
}
