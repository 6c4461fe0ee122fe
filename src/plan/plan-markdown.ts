import { formatProblem, type Problem } from '../problem/problem.js';
import { redactUrls } from '../problem/redact.js';
import { diffLines } from './diff-lines.js';
import { fenced, inline } from './markdown.js';
import type { Plan } from './report.js';
import { overview, type Section, sectionsOf } from './wording.js';

/** A CI job finds its earlier comment by the first line. */
const TOP = ['<!-- kyma-gitops plan -->', '## Fleet plan'];
/** GitHub takes 65,536 characters in a comment. */
const MOST_BYTES = 60_000;
const LONGEST_LINE = 4000;
const MOST_PROBLEMS = 10;
const CUT = 'Some of this plan does not fit a comment. `kyma-gitops plan` prints all of it.';

/** Hands out the room in a comment, to whatever asks first. */
class Room {
  isCut = false;

  constructor(public left: number) {}

  take(text: string, limit = this.left): boolean {
    const size = Buffer.byteLength(text) + 2;
    if (size <= Math.min(limit, this.left)) this.left -= size;
    else return !(this.isCut = true);
    return true;
  }

  clip(text: string): string {
    this.isCut ||= text.length > LONGEST_LINE;
    return text.length > LONGEST_LINE ? `${text.slice(0, LONGEST_LINE)}…` : text;
  }
}

/** One pull request comment. Where room runs out, diffs go first, then details, and headlines last. */
export function planMarkdown(plan: Plan): string {
  const top = [...TOP, inline(overview(plan))];
  const room = new Room(MOST_BYTES - Buffer.byteLength([...top, CUT].join('\n\n')) - 1);
  const errors = problemList('Errors', plan.errors, room);
  const sections = sectionsOf(plan, { linesPerLabel: 10, longestHighlight: 500 }).filter(({ headline }) =>
    room.take(heading(headline)),
  );
  const details = sections.map((section) =>
    section.details
      .map(([label, text]) => `- **${label}** ${inline(room.clip(text))}`)
      .filter((line) => room.take(line)),
  );
  const warnings = problemList('Warnings', plan.warnings, room);
  const withDiffs = sections.filter(({ objects }) => objects.length > 0);
  const diffs = withDiffs.flatMap((section, index) => diffBlock(section, room, room.left / (withDiffs.length - index)));
  const summaries = sections.flatMap(({ headline }, index) => [heading(headline), details[index]?.join('\n') ?? '']);
  const blocks = [...top, ...errors, ...summaries, ...warnings, ...diffs, ...(room.isCut ? [CUT] : [])];
  return `${blocks.filter(Boolean).join('\n\n')}\n`;
}

/** The comment for a run that made no plan. Without it, the pull request would keep showing an earlier one. */
export function failureMarkdown(errors: readonly Problem[]): string {
  const list = problemList('Errors', errors, new Room(MOST_BYTES));
  return `${[...TOP, 'Nothing can be rendered.', ...list].join('\n\n')}\n`;
}

const heading = (text: string): string => `### ${inline(text)}`;

function problemList(title: string, problems: readonly Problem[], room: Room): string[] {
  if (problems.length === 0 || !room.take(heading(title))) return [];
  const texts = problems.slice(0, MOST_PROBLEMS).map((problem) => room.clip(redactUrls(formatProblem(problem))));
  if (problems.length > MOST_PROBLEMS) texts.push(`and ${problems.length - MOST_PROBLEMS} more`);
  const limit = room.left / (2 * MOST_PROBLEMS);
  const lines = texts.map((text) => `- ${inline(text)}`).filter((line) => room.take(line, limit));
  return [heading(title), lines.join('\n')];
}

/** Names every object that it can, and spends the rest of its share on the smallest diffs. */
function diffBlock({ title, objects }: Section, room: Room, share: number): string[] {
  // Titles hold only names and versions, which are no markup.
  const wrap = (lines: string[]): string =>
    `<details><summary>Diff: ${title}</summary>\n\n${fenced('diff', lines)}\n\n</details>`;
  const diffs = objects.map(diffLines);
  const own = new Room(share - Buffer.byteLength(wrap([])) - 100);
  const named = diffs.filter(([head = '']) => own.take(head));
  const bodyOf = (lines: string[]): string => lines.slice(1).join('\n');
  const whole = new Set(
    named
      .toSorted((a, b) => bodyOf(a).length - bodyOf(b).length)
      .filter((lines) => lines.length === 1 || own.take(bodyOf(lines))),
  );
  room.isCut ||= own.isCut;
  const block = wrap(named.flatMap((lines) => (whole.has(lines) ? lines : lines.slice(0, 1))));
  return named.length > 0 && room.take(block) ? [block] : [];
}
