import type { Logger } from 'pino';
import type { KubeClient, LiveObject } from '../../kube/client.js';
import { messageOf } from '../../problem/problem.js';
import { AGENT_NAME } from '../../record/control.js';
import { KYMA_NAMESPACE } from '../../record/names.js';
import { KYMAS } from '../cluster/control-state.js';
import type { WatchCache } from '../cluster/watch-cache.js';
import { isSameReport, previousStatus, shortened, statusOf } from './kyma-status.js';
import type { Metrics } from './metrics.js';
import type { Observation } from './observation.js';
import { type Transition, transitionsBetween } from './transitions.js';

const LONGEST_EVENT_MESSAGE = 1000;

interface WriterParts {
  client: KubeClient;
  cache: WatchCache;
  heartbeatSeconds: number;
  metrics: Metrics;
  log: Logger;
}

/** Writes the status when it changes or a heartbeat is due, and an Event for each transition. */
export class StatusWriter {
  private nextHeartbeat = 0;

  constructor(private readonly parts: WriterParts) {}

  /** Gives the time of the next heartbeat. */
  async report(observation: Observation): Promise<number> {
    const { client, cache, heartbeatSeconds, metrics } = this.parts;
    const { kyma } = observation;
    const now = new Date().toISOString().replace(/\.\d+/, '');
    const [previous, status] = [previousStatus(observation), statusOf(observation, now)];
    metrics.observed(observation, status);
    if (isSameReport(previous, status) && Date.now() < this.nextHeartbeat) return this.nextHeartbeat;
    const address = { ...KYMAS, name: kyma.metadata.name };
    const patch = [
      { op: 'test', path: '/metadata/uid', value: kyma.metadata.uid },
      { op: 'add', path: '/status', value: status },
    ];
    cache.wrote(address, await client.patch(address, patch, { subresource: 'status' }));
    metrics.statusWritten();
    this.nextHeartbeat = Date.now() + heartbeatSeconds * 1000;
    await Promise.all(transitionsBetween(previous, status).map((transition) => this.announce(kyma, transition, now)));
    return this.nextHeartbeat;
  }

  private async announce(
    { metadata: { name, uid } }: LiveObject,
    { type, reason, message }: Transition,
    now: string,
  ): Promise<void> {
    const { client, log } = this.parts;
    log[type === 'Warning' ? 'warn' : 'info']({ reason }, message);
    const event = {
      metadata: { generateName: `${name}-` },
      involvedObject: { apiVersion: KYMAS.apiVersion, kind: KYMAS.kind, namespace: KYMA_NAMESPACE, name, uid },
      type,
      reason,
      message: shortened(message, LONGEST_EVENT_MESSAGE),
      source: { component: AGENT_NAME },
      firstTimestamp: now,
      lastTimestamp: now,
      count: 1,
    };
    await client
      .create({ apiVersion: 'v1', plural: 'events', namespace: KYMA_NAMESPACE }, event)
      .catch((error) => log.warn({ error: messageOf(error) }, 'cannot create an Event'));
  }
}
