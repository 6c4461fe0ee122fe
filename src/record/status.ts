import type { KymaStatus } from '../model/kyma-schema.js';
import { digestOf } from './digest.js';
import { type Expectation, EXPECTATION_FORMAT } from './expectation.js';
import { listAt } from './fields.js';
import { CLUSTER_KEY, EXPECT_ANNOTATION } from './names.js';
import { isRecord, type KubeObject } from './object.js';
import { hashOf } from './record.js';

// The Kyma CR's status. Upstream's CRD prunes unknown fields, so our own facts travel in conditions and references.

export const STATES = ['Ready', 'Processing', 'Warning', 'Error', 'Deleting', 'Unmanaged'] as const;
export type State = (typeof STATES)[number];

export const HEARTBEAT_SECONDS = 300;
/** An agent that has missed three heartbeats counts as dead. */
export const STALE_AFTER_SECONDS = 3 * HEARTBEAT_SECONDS;

/** Its message ends with the digest of the expectation that the status answers. */
export const OBSERVED_CONDITION = 'ExpectationObserved';
/** Its `lastTransitionTime` is the agent's last sign of life. */
export const HEARTBEAT_CONDITION = 'AgentHeartbeat';

export type Condition = NonNullable<KymaStatus['conditions']>[number];
/** Its `manifest` names the record of the revision that was observed. */
export type ModuleStatus = NonNullable<KymaStatus['modules']>[number];

export interface Blockers {
  count: number;
  /** The first few, as `Kind namespace/name`. */
  named: string[];
}

export interface ModuleReport {
  name: string;
  state: State;
  version?: string;
  channel?: string;
  message?: string;
  /** The revision that the engine has applied and the state speaks of. */
  revision?: string;
  /** Healthy at `revision`. Also true where only a hold makes the state Warning. */
  ready: boolean;
  blockers?: Blockers;
}

export interface KymaReport {
  /** The cluster's name in git. */
  cluster?: string;
  /** Absent until a status is written. */
  state?: State;
  message?: string;
  /** When anything but the heartbeat last changed, in RFC 3339. */
  changedAt?: string;
  /** What the CR now carries. */
  expectation?: Expectation;
  /** `digestOf` the expectation that the status answers. */
  observedExpectation?: string;
  /** The status answers the expectation that the CR now carries. */
  current: boolean;
  /** RFC 3339. */
  heartbeat?: string;
  modules: ModuleReport[];
}

/** Gives `undefined` where the CR is not ours, or its annotation is damaged or of another format. */
export function expectationOf(kyma: Pick<KubeObject, 'metadata'>): Expectation | undefined {
  try {
    const parsed = JSON.parse(kyma.metadata.annotations?.[EXPECT_ANNOTATION] ?? '') as Expectation;
    const wellFormed = parsed.modules.every(
      ({ name, intent, revision }) =>
        typeof name === 'string' &&
        (intent === 'install' ? typeof revision === 'string' : ['remove', 'release'].includes(intent)),
    );
    return parsed.format === EXPECTATION_FORMAT && wellFormed ? parsed : undefined;
  } catch {
    return undefined;
  }
}

/** What a Kyma CR, live or dumped, says about its cluster. */
export function readKymaStatus(kyma: KubeObject): KymaReport {
  const status = (isRecord(kyma.status) ? kyma.status : {}) as KymaStatus;
  const conditions = listAt(status, 'conditions').filter(isRecord) as Partial<Condition>[];
  const condition = (wanted: string): Partial<Condition> | undefined => conditions.find(({ type }) => type === wanted);
  const expectation = expectationOf(kyma);
  const observedExpectation = /\b([0-9a-f]{12})\.?$/.exec(condition(OBSERVED_CONDITION)?.message ?? '')?.[1];
  const modules = listAt(status, 'modules').filter(isRecord) as unknown as ModuleStatus[];
  return {
    cluster: kyma.metadata.annotations?.[CLUSTER_KEY],
    state: status.state || undefined,
    changedAt: status.lastOperation?.lastUpdateTime,
    message: status.lastOperation?.operation,
    expectation,
    observedExpectation,
    current: expectation !== undefined && observedExpectation === digestOf(expectation),
    heartbeat: condition(HEARTBEAT_CONDITION)?.lastTransitionTime,
    modules: modules.map(toReport),
  };
}

/** A missing heartbeat is stale too. */
export function isStale(
  { heartbeat }: Pick<KymaReport, 'heartbeat'>,
  now: Date,
  seconds = STALE_AFTER_SECONDS,
): boolean {
  return !(now.getTime() - Date.parse(heartbeat ?? '') <= seconds * 1000);
}

/** Starts the message of a healthy module that a hold puts in state Warning. */
export const HEALTHY_BUT_HELD = 'Healthy, but held.';

function toReport({ name, state, version, channel, message, manifest }: ModuleStatus): ModuleReport {
  const recordName = manifest?.kind === 'ConfigMap' ? manifest.metadata?.name : undefined;
  const revision = typeof recordName === 'string' && version ? `${version}-${hashOf(recordName)}` : undefined;
  const text = typeof message === 'string' ? message : '';
  const healthy = state === 'Ready' || (state === 'Warning' && text.startsWith(HEALTHY_BUT_HELD));
  return {
    name,
    state: state || 'Processing',
    version,
    channel,
    message,
    revision,
    ready: healthy && !!revision,
    blockers: blockersIn(text),
  };
}

const BLOCKERS_SENTENCE = /^Removal is blocked by (\d+) objects?: (.*?)(?:, and \d+ more)?\.(?: |$)/;

/** The sentence that starts a blocked module's message, and that `readKymaStatus` reads back. */
export function describeBlockers({ count, named }: Blockers): string {
  const more = count > named.length ? `, and ${count - named.length} more` : '';
  return `Removal is blocked by ${count} ${count === 1 ? 'object' : 'objects'}: ${named.join(', ')}${more}.`;
}

function blockersIn(message: string): Blockers | undefined {
  const [, count, named] = BLOCKERS_SENTENCE.exec(message) ?? [];
  return named === undefined ? undefined : { count: Number(count), named: named.split(', ') };
}
