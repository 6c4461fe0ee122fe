import type { Command } from 'commander';
import type { PreviewOptions } from '../../plan/preview.js';
import { examples, sourceOption } from '../options.js';
import { addPreviewOptions, type Format } from '../preview-options.js';
import { print, printable, printJson, progressLines, reportProblems } from '../terminal.js';

export function register(parent: Command): void {
  const command = parent
    .command('explain')
    .description("Show a module's version in one cluster, the rules that led to it, and when a hold ends")
    .argument('<cluster>')
    .argument('<module>')
    .addOption(sourceOption());
  addPreviewOptions(command)
    .addHelpText('after', examples('explain prod-eu keda', 'explain prod-eu keda --base rendered -o json'))
    .action(async (cluster: string, module: string, options: PreviewOptions & { output: Format }) => {
      const { explain, explanationMarkdown, explanationText } = await import('../../plan/index.js');
      const result = await explain(cluster, module, { ...options, progress: progressLines() });
      if (options.output === 'json') printJson(result);
      else print(printable(options.output === 'text' ? explanationText(result) : explanationMarkdown(result)));
      reportProblems(result.errors);
    });
}
