import type { Command } from 'commander';
import type { PreviewOptions } from '../../plan/preview.js';
import { problemsOf } from '../../problem/problem.js';
import { clusterOption, examples, selectorOption } from '../options.js';
import { addPreviewOptions, type Format } from '../preview-options.js';
import { print, printable, printJson, progressLines, reportProblems, reportWarnings } from '../terminal.js';

interface Options extends PreviewOptions {
  cluster?: string[];
  output: Format;
  strict?: boolean;
}

export function register(parent: Command): void {
  const command = parent
    .command('plan')
    .description('Show what a render would change, with equal changes grouped')
    .argument('[source]', 'the folder with kyma-gitops.yaml', '.');
  addPreviewOptions(command)
    .addOption(clusterOption())
    .addOption(selectorOption())
    .option('--strict', 'also fail on warnings, and on holds other than windows and waves')
    .addHelpText(
      'after',
      examples('plan', 'plan --base rendered -o markdown', 'plan -l tier=prod --now 2027-01-09T21:00:00Z'),
    )
    .action(async (source: string, options: Options) => {
      const { plan, failureMarkdown, needsAttention, planMarkdown, planText } = await import('../../plan/index.js');
      const result = await plan({ ...options, source, clusters: options.cluster, progress: progressLines() }).catch(
        (error: unknown) => {
          if (options.output === 'markdown') print(printable(failureMarkdown(problemsOf(error))));
          throw error;
        },
      );
      if (options.output === 'json') printJson(result);
      else print(printable(options.output === 'text' ? planText(result) : planMarkdown(result)));
      reportWarnings(result.warnings);
      reportProblems(result.errors);
      if (options.strict && needsAttention(result)) {
        reportProblems([
          { code: 'strict', message: 'The plan has holds or warnings. Settle them, or leave out --strict.' },
        ]);
      }
    });
}
