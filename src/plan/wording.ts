import { append } from '../memo/memo.js';
import { count } from '../problem/wording.js';
import type { HoldKind } from '../record/expectation.js';
import { DAY, WEEKDAYS } from '../schema/time.js';
import type { ChangeGroup, ClusterChange, HeldClusters, Highlight, ObjectChange, Plan } from './report.js';

const MOST_NAMED = 4;

/** One group or cluster change in words, for any format to lay out. */
export interface Section {
  title: string;
  headline: string;
  /** A short label and a line each. */
  details: [label: string, text: string][];
  objects: ObjectChange[];
}

/** How much of the details a format has room for. */
export interface Brevity {
  linesPerLabel: number;
  longestHighlight: number;
}

export function isRoutine(hold: HoldKind): boolean {
  return hold === 'window' || hold === 'wave';
}

export function overview({ clusters: { total, changed, failed }, isFirstRender, groups }: Plan): string {
  const isHeld = groups.some(({ held }) => held.length > 0);
  return [
    changed === 0
      ? `No cluster changes${isHeld ? ' now' : ''}.`
      : `${changed} of ${count(total, 'cluster')} ${changed === 1 ? 'changes' : 'change'}.`,
    failed > 0 && `Errors keep ${count(failed, 'cluster')} at the last output.`,
    isFirstRender && 'There is no previous output, so all is new. If it is on a branch, name that with --base.',
  ]
    .filter(Boolean)
    .join(' ');
}

export function sectionsOf(plan: Plan, brevity: Brevity): Section[] {
  return [
    ...plan.groups.map((group) => groupSection(group, new Date(plan.now), brevity)),
    ...plan.clusterChanges.map(clusterSection),
  ];
}

function groupSection(group: ChangeGroup, now: Date, brevity: Brevity): Section {
  const { action, clusters, held, pinned, highlights, objects } = group;
  const title = titleOf(group);
  const parts = [
    ...(action === 'keep'
      ? []
      : [`on ${clusters.length === 0 ? 'no cluster yet' : count(clusters.length, 'cluster')}`]),
    ...heldParts(held, now),
    ...(pinned.length > 0 ? [`${pinned.length} pinned`] : []),
  ];
  // A squash merge can turn a hand-over into an uninstall, so a reviewer must see every name.
  const names = action === 'uninstall' ? clusters.join(', ') : nameSome(clusters);
  const holdLines = held
    .toSorted((a, b) => Number(isRoutine(a.hold)) - Number(isRoutine(b.hold)))
    .map(({ hold, message, clusters: some }): [string, string] => [
      isRoutine(hold) ? 'waits' : 'HELD',
      `${nameSome(some)}: ${message}`,
    ]);
  const details: Section['details'] = [
    ['now', names],
    ...holdLines,
    [
      'note',
      action === 'configure' && objects.length === 0 ? "Only the agent's record or the resource list changes." : '',
    ],
    ['pinned', nameSome(pinned)],
    ...highlights.map((highlight) => highlightLine(highlight, brevity)),
  ];
  const headline = `${title}${action === 'keep' ? ';' : ''} ${parts.join('; ')}`;
  return {
    title,
    headline,
    details: shorten(
      details.filter(([, text]) => text !== ''),
      brevity,
    ),
    objects,
  };
}

function titleOf({ module, action, from, to }: ChangeGroup): string {
  const at = from === undefined ? module : `${module} ${from}`;
  const titles = {
    uninstall: `UNINSTALL ${at}`,
    downgrade: `DOWNGRADE ${at} → ${to}`,
    unmanage: `Unmanage ${at}`,
    upgrade: `${at} → ${to}`,
    configure: `Configure ${at}`,
    install: from === undefined ? `Install ${module} ${to}` : `Take over ${at}${from === to ? '' : ` → ${to}`}`,
    keep: `${module} stays at ${from}`,
  };
  return titles[action];
}

function heldParts(held: HeldClusters[], now: Date): string[] {
  const part = (picks: (hold: HoldKind) => boolean, words: (isOne: boolean, times: string[]) => string): string[] => {
    const some = held.filter(({ hold }) => picks(hold));
    const total = some.reduce((sum, { clusters }) => sum + clusters.length, 0);
    return total === 0
      ? []
      : [`${total} ${words(total === 1, [...new Set(some.flatMap(({ until }) => until ?? []))])}`];
  };
  const waitFor = (isOne: boolean, what: string): string => `${isOne ? 'waits' : 'wait'} for ${what}`;
  const windows = ([first, second]: string[]): string =>
    first === undefined
      ? 'a window or the end of a freeze'
      : `${second ? 'their windows, from ' : ''}${describeTime(new Date(first), now)}`;
  return [
    ...part(
      (hold) => hold === 'downgrade',
      () => 'REFUSED',
    ),
    ...part(
      (hold) => hold !== 'downgrade' && !isRoutine(hold),
      () => 'HELD',
    ),
    ...part(
      (hold) => hold === 'window',
      (isOne, times) => waitFor(isOne, windows(times)),
    ),
    ...part(
      (hold) => hold === 'wave',
      (isOne) => waitFor(isOne, 'an earlier wave'),
    ),
  ];
}

/** Such as `Saturday 21:00 UTC`, with the date where the day alone could be another week's. */
export function describeTime(time: Date, now: Date): string {
  const day = WEEKDAYS[time.getUTCDay()];
  const iso = time.toISOString();
  return `${day} ${time.getTime() - now.getTime() < 6 * DAY ? '' : `${iso.slice(0, 10)} `}${iso.slice(11, 16)} UTC`;
}

function highlightLine({ topic, text }: Highlight, { longestHighlight }: Brevity): [string, string] {
  const label = topic === 'crd' || topic === 'data' ? topic.toUpperCase() : topic;
  return [label, text.length > longestHighlight ? `${text.slice(0, longestHighlight)}…` : text];
}

function shorten(details: Section['details'], { linesPerLabel }: Brevity): Section['details'] {
  const byLabel = new Map<string, string[]>();
  for (const [label, text] of details) append(byLabel, label, text);
  return [...byLabel].flatMap(([label, texts]) => {
    const rest = texts.length - linesPerLabel;
    const more = (index: number): string =>
      rest > 0 && index === linesPerLabel - 1 ? ` (+${rest} more in -o json)` : '';
    return texts.slice(0, linesPerLabel).map((text, index): [string, string] => [label, text + more(index)]);
  });
}

function clusterSection({ change, clusters, objects }: ClusterChange): Section {
  const titles = {
    new: 'First render',
    renamed: 'New name',
    base: 'Agent, policies or namespaces change',
    delivery: 'Sync objects change',
    kyma: 'Labels or spec of the Kyma CR change',
    paused: 'Pause',
    resumed: 'Resume',
  };
  const isSample = clusters.length > 1 && (change === 'delivery' || change === 'kyma');
  return {
    title: titles[change] + (isSample ? `, as on ${clusters[0]}` : ''),
    headline: `${titles[change]} on ${count(clusters.length, 'cluster')}`,
    details: [['now', nameSome(clusters)]],
    objects,
  };
}

export function nameSome(clusters: readonly string[]): string {
  if (clusters.length <= MOST_NAMED) return clusters.join(', ');
  return `${clusters.slice(0, MOST_NAMED - 1).join(', ')} and ${clusters.length - MOST_NAMED + 1} more`;
}
