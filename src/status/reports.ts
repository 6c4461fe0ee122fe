import { redactUrls } from '../problem/redact.js';
import { isStale, type KymaReport, type ModuleReport, readKymaStatus } from '../record/status.js';
import type { ClusterSnapshot, ModuleSnapshot } from '../rollout/snapshot.js';
import { formatInstant } from '../schema/time.js';
import type { Earlier } from './earlier.js';
import type { Answer } from './observe.js';

const LONGEST_TEXT = 1000;

export interface Sighting {
  report: ClusterSnapshot;
  /** Tells two clusters apart that give the same name. Unset where no Kyma CR of ours was found. */
  uid?: string;
}

/** What one context's answer says. A cluster can answer anything, and the snapshot must be valid all the same. */
export function toSighting(answer: Answer, earlier: Earlier): Sighting {
  const { context, at } = answer;
  const observedAt = formatInstant(at.getTime());
  const silent = (contact: ClusterSnapshot['contact'], message: string): Sighting => ({
    report: { name: earlier.clusterAt(context), context, contact, observedAt, message: clean(message), modules: [] },
  });
  if ('failure' in answer) return silent('unreachable', answer.failure);

  // The CR's name is a setting, and one of an earlier name may be left over.
  const [ours] = answer.kymas
    .map((kyma) => ({ kyma, status: readKymaStatus(kyma) }))
    .filter(({ status }) => clean(status.cluster))
    .sort((a, b) => (timeIn(b.status.heartbeat) ?? 0) - (timeIn(a.status.heartbeat) ?? 0));
  if (!ours) return silent('no-agent', 'The cluster has no Kyma CR of kyma-gitops. Run `kyma-gitops bootstrap`.');

  const { kyma, status } = ours;
  const name = clean(status.cluster) ?? context;
  const heartbeat = timeIn(status.heartbeat);
  const contact = heartbeat === undefined ? 'no-agent' : isStale(status, at) ? 'stale' : 'live';
  const changedAt = timeIn(status.changedAt);
  const since = Math.min(changedAt ?? Infinity, at.getTime());
  const before = earlier.reportOn(name)?.modules ?? [];
  const report: ClusterSnapshot = {
    name,
    context,
    contact,
    observedAt,
    heartbeat: heartbeat === undefined ? undefined : formatInstant(heartbeat),
    state: clean(status.state),
    message: clusterMessage(status, contact, heartbeat),
    modules: status.modules.map((module) => toModule(module, contact === 'live', since, before)),
  };
  return { report, uid: kyma.metadata.uid };
}

function clusterMessage({ state, message }: KymaReport, contact: string, heartbeat?: number): string | undefined {
  if (contact === 'live') return state === 'Ready' ? undefined : clean(message);
  const silence = heartbeat === undefined ? 'has never reported' : `was last alive at ${formatInstant(heartbeat)}`;
  return `The agent ${silence}. Check its pod in the namespace kyma-gitops.`;
}

function toModule(module: ModuleReport, isLive: boolean, changedAt: number, before: ModuleSnapshot[]): ModuleSnapshot {
  const { name, revision, ready, state, message, blockers } = module;
  const healthy = isLive && ready;
  // The Kyma CR tells only when any module last changed. A restless neighbour must not restart this one's soak.
  const run = before.find((seen) => seen.name === name && seen.applied === revision && seen.healthy);
  return {
    name: clean(name) ?? '',
    applied: clean(revision),
    state: clean(state),
    healthy,
    healthySince: healthy ? formatInstant(Math.min(changedAt, timeIn(run?.healthySince) ?? Infinity)) : undefined,
    message: healthy ? undefined : clean(message),
    blockers: blockers && {
      count: Math.min(blockers.count, Number.MAX_SAFE_INTEGER),
      named: blockers.named.flatMap((object) => clean(object) ?? []),
    },
  };
}

/** One report for each cluster, since several contexts can lead to one. */
export function reportsByCluster(sightings: readonly Sighting[]): Map<string, ClusterSnapshot> {
  const chosen = new Map<string, Sighting>();
  for (const sighting of sightings) {
    const { report, uid } = sighting;
    const known = chosen.get(report.name);
    if (known?.uid === undefined) chosen.set(report.name, sighting);
    else if (uid !== undefined && uid !== known.uid)
      chosen.set(report.name, { ...known, report: disputed(known.report, report) });
  }
  return new Map([...chosen].map(([name, { report }]) => [name, report]));
}

function disputed({ name, context, observedAt }: ClusterSnapshot, other: ClusterSnapshot): ClusterSnapshot {
  const message = `The contexts ${context} and ${other.context} lead to two clusters of this name. Leave one out.`;
  return { name, context, contact: 'unknown', observedAt, message, modules: [] };
}

// Snapshots are committed.
function clean(text: unknown): string | undefined {
  return typeof text === 'string' && text !== '' ? redactUrls(text).slice(0, LONGEST_TEXT) : undefined;
}

function timeIn(text: unknown): number | undefined {
  const time = typeof text === 'string' && /^[1-8]\d{3}-/.test(text) ? Date.parse(text) : NaN;
  return Number.isNaN(time) ? undefined : time;
}
