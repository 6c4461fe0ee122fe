import compare from 'semver/functions/compare.js';

/** A leading v makes no difference. Build metadata does, since it names another artefact. */
export function sameVersion(a: string, b: string): boolean {
  return a === b || a.replace(/^v/, '') === b.replace(/^v/, '');
}

/** Full semantic version order, in which a prerelease comes before its release. */
export function compareVersions(a: string, b: string): number {
  return a === b ? 0 : compare(a, b);
}
