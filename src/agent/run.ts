import { randomUUID } from 'node:crypto';
import { hostname } from 'node:os';
import { KubeClient } from '../kube/client.js';
import type { ConnectOptions } from '../kube/transport.js';
import { messageOf } from '../problem/problem.js';
import { HEARTBEAT_SECONDS } from '../record/status.js';
import { type ListenAddress, serveEndpoints } from './controller/endpoints.js';
import { LeaderLease } from './controller/lease.js';
import { Queue, type Requeue } from './controller/queue.js';
import { Reconciler } from './controller/reconciler.js';
import { createLog, type LogOptions } from './log.js';
import { Metrics } from './status/metrics.js';

const STUCK_AFTER = 15 * 60_000;
const SHUTDOWN_WAIT = 10_000;

export interface AgentOptions extends ConnectOptions, LogOptions {
  kymaName?: string;
  /** Where to serve probes and metrics. By default nowhere. */
  listen?: ListenAddress;
  /** The holder of the lease. An agent that restarts under the same identity need not wait for it. */
  identity?: string;
  leaseSeconds?: number;
  heartbeatSeconds?: number;
  signal: AbortSignal;
}

/** Runs the agent until the signal, and leaves nothing open. It logs nothing unless given a level. */
export async function runAgent(options: AgentOptions): Promise<void> {
  const { kymaName = 'default', listen, leaseSeconds = 15, heartbeatSeconds = HEARTBEAT_SECONDS, signal } = options;
  const { identity = `${hostname()}_${randomUUID()}` } = options;
  const [log, metrics, queue, client] = [createLog(options), new Metrics(), new Queue(), new KubeClient(options)];
  const lease = new LeaderLease(client, identity, leaseSeconds, log);
  const mayAct = (): boolean => lease.held && !signal.aborted;
  let reconciler: Reconciler | undefined;
  let busySince = Infinity;

  async function work(): Promise<Requeue> {
    metrics.leading(lease.held);
    if (!lease.held) {
      // Another agent may act meanwhile, so nothing learnt so far can be trusted afterwards.
      reconciler?.stop();
      reconciler = undefined;
      return { failed: false, after: heartbeatSeconds * 1000 };
    }
    reconciler ??= new Reconciler({
      client,
      kymaName,
      heartbeatSeconds,
      metrics,
      log,
      mayAct,
      onChange: queue.trigger,
    });
    busySince = performance.now();
    return reconciler.reconcile().finally(() => (busySince = Infinity));
  }

  const probes = { '/healthz': () => performance.now() - busySince < STUCK_AFTER, '/readyz': () => lease.reachable };
  const server = listen && (await serveEndpoints(listen, metrics.registry, probes));
  log.info({ context: client.context, kyma: kymaName, listen: server?.address() }, 'started');
  // An API server that has stopped answering must not hold up the end.
  let cutOff: NodeJS.Timeout | undefined;
  signal.addEventListener('abort', () => (cutOff = setTimeout(() => client.close(), SHUTDOWN_WAIT)), { once: true });
  try {
    await Promise.all([queue.run(work, signal), lease.compete(queue.trigger, signal)]);
  } finally {
    reconciler?.stop();
    await lease.release().catch((error) => log.warn({ error: messageOf(error) }, 'cannot release the lease'));
    clearTimeout(cutOff);
    client.close();
    server?.close().closeAllConnections();
    log.info('stopped');
  }
}
