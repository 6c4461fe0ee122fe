import { formatProblem, type Problem } from '../problem/problem.js';
import type { Progress } from '../problem/progress.js';
import { redactUrls } from '../problem/redact.js';

/** Users' text must not steer the terminal. */
export function printable(text: string): string {
  return text.replace(/(?![\n\t])\p{Cc}/gu, '\ufffd');
}

/** A result, on stdout. */
export function print(text: string): void {
  process.stdout.write(text === '' || text.endsWith('\n') ? text : `${text}\n`);
}

export function printJson(value: unknown): void {
  print(JSON.stringify(value, (_, field: unknown) => (typeof field === 'bigint' ? field.toString() : field), 2));
}

export function printTable(header: string[], rows: string[][]): void {
  const lines = [header, ...rows].map((row) => row.map((cell) => printable(cell).replaceAll('\n', ' ')));
  const widths = header.map((_, column) =>
    lines.reduce((widest, row) => Math.max(widest, row[column]?.length ?? 0), 0),
  );
  print(
    lines
      .map((row) =>
        row
          .map((cell, column) => cell.padEnd(widths[column] ?? 0))
          .join('   ')
          .trimEnd(),
      )
      .join('\n'),
  );
}

/** A message, on stderr. */
export function tell(message: string): void {
  process.stderr.write(`${printable(redactUrls(message))}\n`);
}

export function reportWarnings(warnings: readonly Problem[]): void {
  for (const { position, message } of warnings) tell(formatProblem({ position, message: `warning: ${message}` }));
}

/** Any problem makes the exit code 1. */
export function reportProblems(problems: readonly Problem[]): void {
  for (const { position, message } of problems) tell(formatProblem({ position, message: `error: ${message}` }));
  if (problems.length > 0) process.exitCode = 1;
}

const QUIET_MILLISECONDS = 2000;

/** Silent for quick work, then a line every two seconds, which suits CI logs too. */
export function progressLines(): Progress {
  let lastShown = performance.now();
  return (task, done, total) => {
    if (performance.now() - lastShown < QUIET_MILLISECONDS) return;
    lastShown = performance.now();
    tell(`${task}: ${done} of ${total}`);
  };
}
