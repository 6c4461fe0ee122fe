import { diffLines } from './diff-lines.js';
import type { Plan } from './report.js';
import { overview, type Section, sectionsOf } from './wording.js';

const TWO_SCREENS = 48;
const MOST_LINES_PER_LABEL = 5;

/** The summary, then the diffs. Errors and warnings are for stderr, and are not in it. */
export function planText(plan: Plan): string {
  const sections = briefSections(plan, MOST_LINES_PER_LABEL);
  const summaries = sections.map(({ headline, details }) => [
    headline,
    ...details.map(([label, text], index) => `  ${(details[index - 1]?.[0] === label ? '' : label).padEnd(8)}${text}`),
  ]);
  const diffs = sections
    .filter(({ objects }) => objects.length > 0)
    .map(({ title, objects }) => [`=== ${title} ===`, ...objects.flatMap(diffLines)]);
  return [[overview(plan)], ...summaries, ...diffs].map((lines) => `${lines.join('\n')}\n`).join('\n');
}

/** The more groups there are, the fewer details each one gets. */
function briefSections(plan: Plan, linesPerLabel: number): Section[] {
  const sections = sectionsOf(plan, { linesPerLabel, longestHighlight: 140 });
  const lines = sections.reduce((sum, { details }) => sum + details.length + 2, 1);
  return lines <= TWO_SCREENS || linesPerLabel === 1 ? sections : briefSections(plan, linesPerLabel - 1);
}
