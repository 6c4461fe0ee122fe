import { type Command, Option } from 'commander';

/** The choices for a new `kyma-gitops.yaml`. */
export function addSettingsOptions(command: Command): Command {
  return command
    .option('--url <url>', 'the git URL from which clusters read the output')
    .addOption(new Option('--engine <name>', 'what syncs the output (default: flux)').choices(['flux', 'argo']))
    .addOption(
      new Option('--topology <name>', 'where the engine runs (default: per-cluster)').choices(['per-cluster', 'hub']),
    )
    .option('--agent-image <image>', "where the agent's image goes (default: the registry of GitHub or GitLab)")
    .option('--git-secret <name>', 'the Secret with which Flux reads a private repository')
    .option('--pull-secret <name>', "the Secret with which clusters pull the agent's image");
}
