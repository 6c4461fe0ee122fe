import type { Command } from 'commander';

export interface ClusterOptions {
  kubeconfig?: string;
  context?: string;
  kymaName: string;
}

/** For a command that works on one live cluster. */
export function addClusterOptions(command: Command): Command {
  return command
    .option(
      '--kubeconfig <file>',
      'the kubeconfig (default: KUBECONFIG, the ServiceAccount of the pod, or ~/.kube/config)',
    )
    .option('--context <name>', 'the context in the kubeconfig (default: the current one)')
    .option('--kyma-name <name>', 'the name of the rendered Kyma CR in kyma-system', 'default');
}
