import { inline } from '../../plan/markdown.js';
import { redactUrls } from '../../problem/redact.js';
import { type CheckResult, type Outcome, type Section, stopsGate, type Verification } from './result.js';

// One image can have thousands of findings, and GitHub drops a job summary of over 1 MiB.
const MOST_MARKDOWN_DETAILS = 30;

export const REPORTS = {
  text: (verification: Verification): string => redactUrls(asText(verification)),
  markdown: asMarkdown,
  junit: asJunit,
};
export type ReportFormat = keyof typeof REPORTS;

function summaryOf({ passed, sections }: Verification): string {
  if (sections.length === 0) return 'The gate passed: no template is new or changed.';
  const checks = sections.flatMap(({ checks }) => checks);
  const counts = (['failed', 'not run', 'passed', 'off'] as const)
    .filter((outcome) => countOf(checks, outcome) > 0)
    .map((outcome) => `${countOf(checks, outcome)} ${outcome}`);
  return `The gate ${passed ? 'passed' : 'failed'}. Checks: ${counts.join(', ')}.`;
}

function countOf(checks: readonly CheckResult[], wanted: Outcome): number {
  return checks.filter(({ outcome }) => outcome === wanted).length;
}

function asText(verification: Verification): string {
  const linesOf = ({ check, outcome, details }: CheckResult): string[] => [
    `  ${outcome.padEnd(8)} ${check}`,
    ...details.flatMap((detail) => detail.split('\n')).map((line) => `           ${line}`),
  ];
  const sections = verification.sections.map(({ title, checks }) => [title, ...checks.flatMap(linesOf)].join('\n'));
  return `${[...sections, ...verification.notes, summaryOf(verification)].join('\n\n')}\n`;
}

function asMarkdown(verification: Verification): string {
  const safe = (text: string): string => inline(redactUrls(text));
  const itemOf = (result: CheckResult): string[] => {
    const { check, outcome, details } = result;
    const hidden = details.length - MOST_MARKDOWN_DETAILS;
    return [
      `- ${check}: ${stopsGate(result) ? `**${outcome}**` : outcome}`,
      ...details.slice(0, MOST_MARKDOWN_DETAILS).map((detail) => `  - ${safe(detail)}`),
      ...(hidden > 0 ? [`  - The text report has ${hidden} more.`] : []),
    ];
  };
  return `${[
    '## Module verification',
    `**${summaryOf(verification)}**`,
    ...verification.notes.map((note) => `> ${safe(note)}`),
    ...verification.sections.flatMap(({ title, checks }) => [`### ${safe(title)}`, checks.flatMap(itemOf).join('\n')]),
  ].join('\n\n')}\n`;
}

function asJunit({ sections }: Verification): string {
  // A check that could not run is an error: viewers show a skipped one as fine.
  const elements = { failed: 'failure', 'not run': 'error', off: 'skipped', passed: 'system-out' };
  const totals = (checks: CheckResult[]): string =>
    `tests="${checks.length}" failures="${countOf(checks, 'failed')}" errors="${countOf(checks, 'not run')}" skipped="${countOf(checks, 'off')}"`;
  const suiteOf = ({ title, checks }: Section): string[] => [
    `  <testsuite name="${xml(title)}" ${totals(checks)}>`,
    ...checks.map(({ check, outcome, details }) => {
      const message = outcome === 'passed' ? '' : ` message="${xml([outcome, ...details.slice(0, 1)].join(': '))}"`;
      const body = `<${elements[outcome]}${message}>${xml(details.join('\n'))}</${elements[outcome]}>`;
      return `    <testcase classname="${xml(title)}" name="${check}">${body}</testcase>`;
    }),
    '  </testsuite>',
  ];
  return [
    '<?xml version="1.0" encoding="UTF-8"?>',
    `<testsuites name="module verify" ${totals(sections.flatMap(({ checks }) => checks))}>`,
    ...sections.flatMap(suiteOf),
    '</testsuites>\n',
  ].join('\n');
}

function xml(text: string): string {
  return redactUrls(text)
    .replace(/(?![\n\t])[\p{Cc}\p{Cs}\ufffe\uffff]/gu, '\ufffd')
    .replace(/[<>&"]/g, (character) => `&#${character.charCodeAt(0)};`);
}
