import type { KubeConfig } from '@kubernetes/client-node/dist/config.js';
import pLimit from 'p-limit';
import { KubeClient, type LiveObject } from '../kube/client.js';
import { hasStatus } from '../kube/error.js';
import { loadContexts } from '../kube/kubeconfig.js';
import { fail, messageOf } from '../problem/problem.js';
import type { Progress } from '../problem/progress.js';
import { suggest } from '../problem/suggest.js';
import { KYMA_API_VERSION, KYMA_NAMESPACE } from '../record/names.js';

const KYMAS = { apiVersion: KYMA_API_VERSION, plural: 'kymas', namespace: KYMA_NAMESPACE };

export interface ObserveOptions {
  kubeconfig?: string;
  /** The contexts to ask. Default: all. */
  contexts?: string[];
  /** Seconds for each cluster, from logging in to the last byte. Default: 10. */
  timeout?: number;
  /** How many clusters are asked at a time. Default: 50. */
  parallel?: number;
  /** The time to put on each answer. Default: the clock. */
  now?: Date;
  progress?: Progress;
}

export type Answer = { context: string; at: Date } & ({ kymas: LiveObject[] } | { failure: string });

/**
 * Asks contexts for their Kyma CRs: those that the options name, or else those that `choose` picks from all.
 * `digest` sees each answer as it comes, so that few are in memory at once.
 */
export function observe<T>(
  options: ObserveOptions,
  choose: (contexts: string[]) => string[],
  digest: (answer: Answer) => T,
): Promise<T[]> {
  const { kubeconfig, timeout = 10, parallel = 50, now, progress } = options;
  const configs = loadContexts(kubeconfig);
  if (configs.size === 0) fail('no-context', 'The kubeconfig has no contexts. Name another, or use --offline.');
  const chosen = [...new Set(options.contexts ?? choose([...configs.keys()]))].map((context) => {
    const unknown = (): string => `The kubeconfig has no context "${context}". ${suggest(context, configs.keys())}`;
    return { context, config: configs.get(context) ?? fail('unknown-context', unknown()) };
  });

  let done = 0;
  const ask = async (context: string, config: () => KubeConfig): Promise<T> => {
    const outcome = await listKymas(config, timeout).then(
      (kymas) => ({ kymas }),
      (error) => (hasStatus(error, 404) ? { kymas: [] } : { failure: messageOf(error) }),
    );
    progress?.('Asking clusters', ++done, chosen.length);
    return digest({ context, at: now ?? new Date(), ...outcome });
  };
  const limit = pLimit(parallel);
  return Promise.all(chosen.map(({ context, config }) => limit(ask, context, config)));
}

// The client's own time-out covers neither a credential plugin that hangs nor retries.
async function listKymas(config: () => KubeConfig, seconds: number): Promise<LiveObject[]> {
  const client = new KubeClient({ config: config(), timeout: seconds * 1000 });
  let timer: NodeJS.Timeout | undefined;
  const deadline = new Promise<never>((_, reject) => {
    const message = `No answer within ${seconds} s. Check the cluster and the login, or raise --timeout.`;
    timer = setTimeout(() => reject(new Error(message)), seconds * 1000);
  });
  try {
    return await Promise.race([client.list(KYMAS), deadline]);
  } finally {
    clearTimeout(timer);
    client.close();
  }
}
