import { formatProblem, ProblemError } from '../../problem/problem.js';
import { withTempFolder } from '../../tool/temp-folder.js';
import { type CheckOptions, Checks } from './checks.js';
import type { Release } from './release.js';
import { failed, type Section, stopsGate, type Verification } from './result.js';
import { openSources, policyNotes, type SourcesOptions } from './sources.js';
import { findSubmissions, type Submission } from './submissions.js';

export interface VerifyOptions extends SourcesOptions, CheckOptions {
  /** Only these modules. */
  modules?: string[];
}

/** The submission gate. It passes only if every check that is not turned off ran and passed. */
export async function verifyModules(options: VerifyOptions): Promise<Verification> {
  const { source, base } = await openSources(options);
  const { submissions, problems } = await findSubmissions(source, base, options.modules);
  const sections: Section[] = [];
  if (problems.length > 0) {
    sections.push({ title: 'The source', checks: [{ check: 'source', ...failed(...problems.map(formatProblem)) }] });
  }
  await withTempFolder(async (scratch) => {
    const checks = new Checks(source, scratch, options);
    try {
      for (const submission of submissions) {
        sections.push({ title: titleOf(submission), checks: await checks.run(submission) });
      }
    } finally {
      await checks.close();
    }
  });
  const passed = !sections.some(({ checks }) => checks.some(stopsGate));
  return { passed, sections, notes: base ? policyNotes(source, base) : [] };
}

/** The modules that `verifyModules` would check. */
export async function modulesToVerify(options: VerifyOptions): Promise<string[]> {
  return [...new Set((await releasesToVerify(options)).map(({ template }) => template.module))];
}

/** The images that `verifyModules` needs reports of. */
export async function imagesToScan(options: VerifyOptions): Promise<string[]> {
  const images = new Set<string>();
  for (const release of await releasesToVerify(options)) for (const image of await release.images()) images.add(image);
  return [...images].sort();
}

async function releasesToVerify(options: VerifyOptions): Promise<Release[]> {
  const { source, base } = await openSources(options);
  const { submissions, problems } = await findSubmissions(source, base, options.modules);
  if (problems.length > 0) throw new ProblemError(...problems);
  return submissions.map(({ release }) => release);
}

function titleOf({ release: { template }, channels }: Submission): string {
  return `${template.module} ${template.version} (${channels.join(', ') || 'in no channel'})`;
}
