import { diffLines } from './diff-lines.js';
import type { Plan } from './report.js';
import { overview, sectionsOf } from './wording.js';

/** The summary, then the diffs. Errors and warnings are for stderr, and are not in it. */
export function planText(plan: Plan): string {
  const sections = sectionsOf(plan);
  const summaries = sections.map(({ headline, details }) => [
    headline,
    ...details.map(([label, text], index) => `  ${(details[index - 1]?.[0] === label ? '' : label).padEnd(8)}${text}`),
  ]);
  const diffs = sections
    .filter(({ objects }) => objects.length > 0)
    .map(({ title, objects }) => [`=== ${title} ===`, ...objects.flatMap(diffLines)]);
  return [[overview(plan)], ...summaries, ...diffs].map((lines) => `${lines.join('\n')}\n`).join('\n');
}
