import { formatProblem } from '../problem/problem.js';
import { redactUrls } from '../problem/redact.js';
import { formatInstant } from '../schema/time.js';
import type { Explanation, ModuleState } from './explain.js';
import { inline } from './markdown.js';
import { describeTime } from './wording.js';

/** Errors are for stderr, and are not in it. */
export function explanationText(explanation: Explanation): string {
  const { cluster, module, reasons } = explanation;
  return [
    `${module} on ${cluster}`,
    ...factsOf(explanation).map(([label, text]) => `  ${label.padEnd(13)}${text}`),
    '',
    'Why',
    ...reasons.map(({ text, source }, index) => `  ${index + 1}. ${text}${source ? `\n     ${source}` : ''}`),
  ].join('\n');
}

export function explanationMarkdown(explanation: Explanation): string {
  const { cluster, module, reasons, errors } = explanation;
  return [
    `### ${inline(`${module} on ${cluster}`)}`,
    factsOf(explanation).map(([label, text]) => `- **${label}** ${inline(text)}`),
    reasons.map(({ text, source }, index) => `${index + 1}. ${inline(source ? `${text} ${source}` : text)}`),
    errors.map((error) => `- **error** ${inline(redactUrls(formatProblem(error)))}`),
  ]
    .map((block) => [block].flat().join('\n'))
    .filter(Boolean)
    .join('\n\n');
}

function factsOf({ rendered, next, hold, now }: Explanation): [label: string, text: string][] {
  const [before, after] = [describeState(rendered), describeState(next)];
  const facts: [string, string][] = [
    ['rendered', before],
    ['next render', before === after ? 'no change' : after],
  ];
  if (!hold) return facts;
  const ends = describeEnd(hold, new Date(now));
  return [...facts, ['wanted', hold.wanted ?? 'uninstalled'], ['hold', hold.kind], ['hold ends', ends]];
}

function describeEnd({ kind, until }: NonNullable<Explanation['hold']>, now: Date): string {
  const day = until && describeTime(new Date(until), now);
  if (kind === 'wave') return `when a snapshot shows the earlier waves Ready${day ? `, and not before ${day}` : ''}`;
  return until
    ? `${day}, at the first render from ${formatInstant(Date.parse(until))}`
    : 'not by itself: see the last reason';
}

function describeState(state: ModuleState | undefined): string {
  if (!state) return 'not installed';
  const { intent, version, revision, channel } = state;
  if (intent === 'install') return `${version}${channel ? ` from channel ${channel}` : ''} (revision ${revision})`;
  return `${intent === 'remove' ? 'uninstalled' : 'unmanaged'}${version ? `, last at ${version}` : ''}`;
}
