import { SEVERITIES, type VerifyPolicy } from '../../model/settings/verify.js';
import { isUnder, qualifyPrefix, repositoryOf } from '../../ocm/image-reference.js';
import { referenceOf } from './image-checks.js';
import { combined, failed, notRun, passed, type Verdict } from './result.js';
import type { ScanReport, Vulnerability } from './scan-reports.js';

// What nobody has rated yet may be anything, so it does not count as harmless.
const RATED_AS: Record<string, string> = { negligible: 'low', unknown: 'medium' };

export interface ScannedImage {
  image: string;
  /** What its tag stands for in the registry, where that is known. */
  digest?: string;
}

export function checkVulnerabilities(
  { image, digest }: ScannedImage,
  reports: readonly ScanReport[],
  policy: VerifyPolicy,
  now: Date,
): Verdict {
  const covering = reports.filter((report) => covers(report, image, digest));
  if (covering.length === 0) {
    const stale = reports.find((report) => covers(report, image));
    const fault = stale ? `${stale.file} is of another build of ${image}` : `No report covers ${image}`;
    return notRun(`${fault}. Scan it with trivy or grype, and name the JSON report with --reports.`);
  }
  const allowed = rankOf(policy.maxSeverity ?? 'medium');
  return combined(
    covering
      .flatMap(({ vulnerabilities }) => vulnerabilities)
      .filter(({ severity }) => rankOf(severity) > allowed)
      .sort((a, b) => rankOf(b.severity) - rankOf(a.severity))
      .map((vulnerability) => judge(vulnerability, image, policy, now)),
  );
}

function rankOf(severity: string): number {
  const rank = (SEVERITIES as readonly string[]).indexOf(RATED_AS[severity] ?? severity);
  return rank < 0 ? SEVERITIES.length - 1 : rank;
}

function covers({ names }: ScanReport, image: string, registryDigest?: string): boolean {
  const wanted = referenceOf(image);
  const scanned = names.map(referenceOf);
  const digests = scanned.flatMap(({ digest }) => digest ?? []);
  if (wanted.digest) return digests.includes(wanted.digest);
  if (registryDigest && digests.length > 0) return digests.includes(registryDigest);
  const tagOf = ({ tag, digest }: typeof wanted): string | undefined => tag ?? (digest ? undefined : 'latest');
  return scanned.some((other) => repositoryOf(other) === repositoryOf(wanted) && tagOf(other) === tagOf(wanted));
}

function judge(vulnerability: Vulnerability, image: string, { exceptions = [] }: VerifyPolicy, now: Date): Verdict {
  const { id, aliases, severity, fixedIn } = vulnerability;
  const ids = [id, ...aliases].map((name) => name.toUpperCase());
  const repository = repositoryOf(referenceOf(image));
  const lastDay = exceptions
    .filter((exception) => ids.includes(exception.id.toUpperCase()))
    .filter((exception) => !exception.image || isUnder(repository, qualifyPrefix(exception.image)))
    .map(({ expires }) => expires)
    .sort()
    .at(-1);
  const finding = `${image} has ${id} (${severity}) in ${vulnerability.package}${fixedIn ? `, fixed in ${fixedIn}` : ''}.`;
  if (!lastDay) return failed(`${finding} Update the image, or add an entry to verify.exceptions.`);
  return now.toISOString().slice(0, 10) <= lastDay
    ? passed(`${finding} It is accepted until ${lastDay}.`)
    : failed(`${finding} Its exception expired on ${lastDay}. Update the image, or renew the exception.`);
}
