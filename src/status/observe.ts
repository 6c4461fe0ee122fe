import pLimit from 'p-limit';
import { KubeClient, type LiveObject } from '../kube/client.js';
import { hasStatus } from '../kube/error.js';
import { messageOf } from '../problem/problem.js';
import type { Progress } from '../problem/progress.js';
import { KYMA_API_VERSION, KYMA_NAMESPACE } from '../record/names.js';

const KYMAS = { apiVersion: KYMA_API_VERSION, plural: 'kymas', namespace: KYMA_NAMESPACE };

export interface ObserveOptions {
  kubeconfig?: string;
  /** Seconds for each cluster, from logging in to the last byte. Default: 10. */
  timeout?: number;
  /** How many clusters are asked at a time. Default: 50. */
  parallel?: number;
  /** The time to put on each answer. Default: the clock. */
  now?: Date;
  progress?: Progress;
}

export type Answer = { context: string; at: Date } & ({ kymas: LiveObject[] } | { failure: string });

/** Asks each context for its Kyma CRs. `digest` sees each answer as it comes, so that few are in memory at once. */
export function observe<T>(
  contexts: readonly string[],
  { kubeconfig, timeout = 10, parallel = 50, now, progress }: ObserveOptions,
  digest: (answer: Answer) => T,
): Promise<T[]> {
  const limit = pLimit(parallel);
  let done = 0;
  const ask = async (context: string): Promise<T> => {
    const outcome = await listKymas(
      () => new KubeClient({ kubeconfig, context, timeout: timeout * 1000 }),
      timeout,
    ).then(
      (kymas) => ({ kymas }),
      (error) => (hasStatus(error, 404) ? { kymas: [] } : { failure: messageOf(error) }),
    );
    progress?.('Asking clusters', ++done, contexts.length);
    return digest({ context, at: now ?? new Date(), ...outcome });
  };
  return Promise.all(contexts.map((context) => limit(ask, context)));
}

// The client's own time-out covers neither a credential plugin that hangs nor retries.
async function listKymas(connect: () => KubeClient, seconds: number): Promise<LiveObject[]> {
  const client = connect();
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
