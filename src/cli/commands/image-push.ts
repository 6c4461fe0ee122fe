import { type Command, Option } from 'commander';
import { DEFAULT_BASE } from '../../image/layout.js';
import { examples, sourceOption } from '../options.js';
import { print, progressLines, tell } from '../terminal.js';

interface PushOptions {
  tag?: string;
  base: string;
  platform: string;
  ifMissing?: boolean;
  source: string;
}

export function register(parent: Command): void {
  parent
    .command('push')
    .alias('build')
    .description("Build the agent's image with crane, and push it")
    .option('--tag <image>', 'where to push it (default: agent.image in the settings)')
    .addOption(
      new Option('--base <image>', 'an image with Node 20 or later')
        .env('KYMA_GITOPS_BASE_IMAGE')
        .default(DEFAULT_BASE),
    )
    .option('--platform <list>', 'the platforms, separated by commas', 'linux/amd64,linux/arm64')
    .option('--if-missing', 'do nothing where the tag exists')
    .addOption(sourceOption())
    .addHelpText(
      'after',
      examples(
        'image push --if-missing',
        'image push --base node:22-alpine --tag registry.example.com/kyma-gitops-agent:0.1.0',
      ),
    )
    .action(async ({ source, platform, ...options }: PushOptions) => {
      const [{ pushAgentImage }, { readSettings }, { folderTree }] = await Promise.all([
        import('../../image/push.js'),
        import('../../model/settings/settings.js'),
        import('../../source/folder-tree.js'),
      ]);
      const tag = options.tag ?? readSettings(folderTree(source)).agent.image;
      const { reference, pushed } = await pushAgentImage({
        ...options,
        tag,
        platforms: platform.split(','),
        progress: progressLines(),
      });
      tell(pushed ? `Pushed ${tag}.` : `${tag} exists already.`);
      print(reference);
    });
}
