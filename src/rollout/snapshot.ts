import { type Static, Type } from '@sinclair/typebox';
import type { Source } from '../model/source.js';
import { fail, type Problem, problemsOf } from '../problem/problem.js';
import { textAt } from '../record/fields.js';
import { OWN_API_GROUP } from '../record/names.js';
import { closed, oneOf, optional } from '../schema/schema.js';
import { Instant, MINUTE, parseDuration } from '../schema/time.js';
import { validate } from '../schema/validate.js';
import { locate, within } from '../yaml/origin.js';
import type { YamlDocument } from '../yaml/read.js';

const API_VERSION = `${OWN_API_GROUP}/v1`;
const KIND = 'StatusSnapshot';
const DEFAULT_MAX_AGE = '1h';
/** How far the clock of the machine that took a snapshot may be ahead of ours. */
const CLOCK_SKEW = 5 * MINUTE;

const note = optional(Type.String());

const ModuleSnapshot = closed({
  name: Type.String(),
  wanted: note,
  rendered: note,
  applied: note,
  state: note,
  healthy: Type.Boolean(),
  healthySince: optional(Instant),
  message: note,
  hold: optional(closed({ kind: Type.String(), message: note })),
  blockers: optional(closed({ count: Type.Integer(), named: Type.Array(Type.String()) })),
});
export type ModuleSnapshot = Static<typeof ModuleSnapshot>;

const ClusterSnapshot = closed({
  name: Type.String(),
  context: note,
  contact: oneOf(['live', 'stale', 'no-agent', 'unreachable', 'unknown']),
  observedAt: optional(Instant),
  heartbeat: optional(Instant),
  state: note,
  message: note,
  notice: note,
  modules: Type.Array(ModuleSnapshot),
});
export type ClusterSnapshot = Static<typeof ClusterSnapshot>;

const SnapshotDocument = closed({
  apiVersion: Type.String(),
  kind: Type.String(),
  clusters: Type.Array(Type.Unknown()),
});

/** JSON with a line for each cluster, which diffs well. */
export function writeSnapshot(clusters: readonly ClusterSnapshot[]): string {
  const lines = clusters.map((cluster) => `\n${JSON.stringify(cluster)}`);
  return `{"apiVersion":"${API_VERSION}","kind":"${KIND}","clusters":[${lines.join(',')}\n]}\n`;
}

export function readSnapshot(document: YamlDocument): ClusterSnapshot[] {
  const { value, origin } = document;
  if (textAt(value, 'kind') !== KIND) {
    fail('near-miss', `kyma-gitops has no such kind. The only one is ${KIND}.`, locate(origin, 'kind'));
  }
  if (textAt(value, 'apiVersion') !== API_VERSION) {
    const message = `This kyma-gitops reads snapshots of ${API_VERSION} only. Upgrade it, or take the snapshot again.`;
    fail('newer-format', message, locate(origin, 'apiVersion'));
  }
  // One by one, so that a fault which all clusters share is found and told once.
  return validate(SnapshotDocument, document).clusters.map((cluster, index) =>
    validate(ClusterSnapshot, { value: cluster, origin: within(origin, 'clusters', index) }),
  );
}

/** The newest report on each cluster, from any number of snapshots. */
export class Snapshots {
  readonly problems: Problem[] = [];
  /** False where a faulty file may hide a newer report. */
  readonly isComplete: boolean;
  readonly newest = new Map<string, ClusterSnapshot>();
  private readonly maxAge: number;

  constructor(
    { ownDocuments = [], unreadable = [], settings }: Partial<Source>,
    private readonly now: number,
  ) {
    for (const document of ownDocuments) {
      try {
        for (const report of readSnapshot(document)) this.add(report);
      } catch (error) {
        this.problems.push(...problemsOf(error));
      }
    }
    this.isComplete = this.problems.length + unreadable.length === 0;
    this.maxAge = parseDuration(settings?.snapshotMaxAge ?? DEFAULT_MAX_AGE);
  }

  /** The cluster's report, if it is recent and its agent was alive. */
  fresh(cluster: string): ClusterSnapshot | undefined {
    const report = this.newest.get(cluster);
    return this.isComplete && report?.contact === 'live' && this.isRecent(report) ? report : undefined;
  }

  isRecent(report: ClusterSnapshot): boolean {
    const age = this.now - timeOf(report);
    return -CLOCK_SKEW <= age && age <= this.maxAge;
  }

  add(report: ClusterSnapshot): void {
    if (!report.observedAt) return;
    const known = this.newest.get(report.name);
    // Of two reports from the same second, the worse one counts.
    if (!known || (timeOf(report) - timeOf(known) || healthOf(known) - healthOf(report)) > 0) {
      this.newest.set(report.name, report);
    }
  }
}

export function timeOf({ observedAt = '' }: ClusterSnapshot): number {
  return Date.parse(observedAt);
}

function healthOf({ contact, modules }: ClusterSnapshot): number {
  return contact === 'live' ? modules.filter(({ healthy }) => healthy).length : -1;
}
