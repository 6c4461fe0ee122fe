import { writeFileSync } from 'node:fs';
import { type Command, Option } from 'commander';
import type { ReportFormat } from '../../author/verify/report.js';
import type { VerifyOptions } from '../../author/verify/verify.js';
import { OPTIONAL_CHECKS } from '../../model/settings/checks.js';
import { fail, messageOf } from '../../problem/problem.js';
import { listOption, matching } from '../author-options.js';
import { examples, formatOption, nowOption } from '../options.js';
import { print, printable, tell } from '../terminal.js';

interface Options extends VerifyOptions {
  module?: string[];
  listImages?: boolean;
  listModules?: boolean;
  output: ReportFormat;
  markdown?: string;
  junit?: string;
}

export function register(parent: Command): void {
  const checks = OPTIONAL_CHECKS.join(', ');
  const checkName = matching(new RegExp(`^(?:${OPTIONAL_CHECKS.join('|')})$`), `Use one of: ${checks}.`);
  const seconds = (text: string): number => Number(matching(/^[1-9]\d{0,5}$/, 'Give a number of seconds.')(text));
  parent
    .command('verify')
    .description('Check submitted modules: install, upgrade, images, signatures and vulnerabilities')
    .argument('[source]', "the fleet's folder, or a module's with module-config.yaml", '.')
    .option('--base <revision>', "only what differs from this git revision, upgraded from each channel's version there")
    .addOption(listOption('--module <name>', 'only this module'))
    .option('--context <name>', "the throwaway cluster's kubeconfig context; the current one is never used")
    .option('--kubeconfig <file>', 'where that context is (default: KUBECONFIG, then ~/.kube/config)')
    .addOption(listOption('--reports <path>', "trivy's or grype's JSON report, or a folder of them"))
    .addOption(listOption('--skip <check>', `turn off one of ${checks}`, checkName))
    .option('--timeout <seconds>', 'how long a module may take to become Ready (default: 300)', seconds)
    .addOption(new Option('--list-modules', 'check nothing, and print the modules to verify').conflicts('listImages'))
    .option('--list-images', 'check nothing, and print the images to scan')
    .addOption(nowOption())
    .addOption(formatOption('text', 'markdown', 'junit'))
    .option('--markdown <file>', 'also write the report as Markdown')
    .option('--junit <file>', 'also write the report as JUnit XML')
    .addHelpText(
      'after',
      examples(
        'module verify --base origin/main --list-images',
        'module verify --base origin/main --context kind-verify --reports reports --junit verify.xml',
        'module verify greeter --skip install --skip upgrade',
      ),
    )
    .action(async (source: string, options: Options) => {
      const { imagesToScan, modulesToVerify, verifyModules } = await import('../../author/verify/verify.js');
      const request = { ...options, source, modules: options.module, onProgress: tell };
      if (options.listModules) return print((await modulesToVerify(request)).join('\n'));
      if (options.listImages) return print((await imagesToScan(request)).join('\n'));
      const { REPORTS } = await import('../../author/verify/report.js');
      const verification = await verifyModules(request);
      if (!verification.passed) process.exitCode = 1;
      print(printable(REPORTS[options.output](verification)));
      for (const format of ['markdown', 'junit'] as const) {
        const file = options[format];
        if (file !== undefined) writeReport(file, REPORTS[format](verification));
      }
    });
}

// In place, since a CI system may hand over a file that it has opened already.
function writeReport(file: string, text: string): void {
  try {
    writeFileSync(file, text);
  } catch (error) {
    fail('write-failed', `The report cannot be written (${messageOf(error)}). Check the path.`);
  }
}
