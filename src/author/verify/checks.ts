import pLimit from 'p-limit';
import { Memo } from '../../memo/memo.js';
import { OPTIONAL_CHECKS, type OptionalCheck } from '../../model/settings/checks.js';
import type { Source } from '../../model/source.js';
import { compareVersions } from '../../model/version.js';
import { checkDeclared, checkTags } from './image-checks.js';
import type { Release } from './release.js';
import { type CheckResult, combined, detailsOf, failed, notRun, passed, type Verdict } from './result.js';
import { readScanReports, type ScanReport } from './scan-reports.js';
import { checkSignature, type SignatureVerdict } from './signatures.js';
import { prepareSigners, type Signer } from './signers.js';
import type { Submission } from './submissions.js';
import type { TrialCluster } from './trial-cluster.js';
import { TrialFleet } from './trial-fleet.js';
import { checkVulnerabilities } from './vulnerabilities.js';

const PARALLEL_IMAGES = 4;
const DEFAULT_TIMEOUT_SECONDS = 300;

export interface CheckOptions {
  /** The throwaway cluster. Without it, no cluster is touched. */
  context?: string;
  kubeconfig?: string;
  /** Trivy's or grype's JSON reports, or folders of them. */
  reports?: string[];
  skip?: OptionalCheck[];
  /** Seconds for a module to become Ready. */
  timeout?: number;
  /** The time by which exceptions expire. */
  now?: Date;
  /** Told what is going on. */
  onProgress?: (message: string) => void;
}

/** Runs the checks of one submission after another. What they share is set up once, when first needed. */
export class Checks {
  private readonly signatures = new Memo<string, Promise<SignatureVerdict>>();
  private readonly skipped: Set<OptionalCheck>;
  private signers?: Signer[];
  private reports?: ScanReport[];
  private cluster?: Promise<TrialCluster>;

  constructor(
    private readonly source: Source,
    private readonly scratch: string,
    private readonly options: CheckOptions,
  ) {
    this.skipped = new Set([...(source.settings.verify?.skip ?? []), ...(options.skip ?? [])]);
  }

  async run(submission: Submission): Promise<CheckResult[]> {
    const { module, version } = submission.release.template;
    const rendered = await TrialFleet.use((fleet) => fleet.render(submission.release)).then(
      () => passed(),
      (error) => failed(...detailsOf(error)),
    );
    const results: CheckResult[] = [{ check: 'render', ...rendered }];
    for (const check of OPTIONAL_CHECKS) {
      if (this.skipped.has(check)) results.push({ check, outcome: 'off', details: [] });
      else if (rendered.outcome !== 'passed') results.push({ check, ...notRun('The template does not render.') });
      else {
        this.options.onProgress?.(`${module} ${version}: ${check}`);
        results.push({ check, ...(await this.check(check, submission).catch((error) => notRun(...detailsOf(error)))) });
      }
    }
    return results;
  }

  async close(): Promise<void> {
    await (await this.cluster?.catch(() => undefined))?.close();
  }

  private async check(check: OptionalCheck, { release, predecessors }: Submission): Promise<Verdict> {
    switch (check) {
      case 'declared':
        return checkDeclared(await release.installedImages(), (await release.content()).declared);
      case 'tags':
        return checkTags(await release.images());
      case 'signatures':
        return eachImage(release, (image) => this.signature(image));
      case 'vulnerabilities':
        return eachImage(release, (image) => this.vulnerabilities(image));
      case 'install':
        return this.trial(release);
      case 'upgrade':
        return this.upgrades(release, predecessors);
    }
  }

  private signature(image: string): Promise<SignatureVerdict> {
    const signers = (this.signers ??= prepareSigners(this.source, this.scratch));
    return this.signatures.get(image, () =>
      checkSignature(image, signers).catch((error) => notRun(...detailsOf(error))),
    );
  }

  private async vulnerabilities(image: string): Promise<Verdict> {
    const { reports = [], now = new Date() } = this.options;
    this.reports ??= readScanReports(reports);
    const { digest } = this.signers ? await this.signature(image) : {};
    return checkVulnerabilities({ image, digest }, this.reports, this.source.settings.verify ?? {}, now);
  }

  private async upgrades(release: Release, predecessors: readonly Release[]): Promise<Verdict> {
    if (predecessors.length === 0) return passed('There is no earlier version.');
    const verdicts: Verdict[] = [];
    for (const before of predecessors) {
      const { version } = before.template;
      verdicts.push(
        compareVersions(version, release.template.version) > 0
          ? passed(`This is a step back from ${version}, where clusters stay until they allow the downgrade.`)
          : await this.trial(release, before).catch((error) =>
              notRun(...detailsOf(error).map((detail) => `From ${version}: ${detail}`)),
            ),
      );
    }
    return combined(verdicts);
  }

  private async trial(release: Release, before?: Release): Promise<Verdict> {
    const { context, kubeconfig, timeout = DEFAULT_TIMEOUT_SECONDS, onProgress } = this.options;
    if (!context) return notRun('No cluster is named. Name a throwaway one with --context.');
    const { TrialCluster } = await import('./trial-cluster.js');
    const { runTrial } = await import('./trial.js');
    this.cluster ??= TrialCluster.open({ context, kubeconfig, onWait: (message) => onProgress?.(`  ${message}`) });
    return runTrial(await this.cluster, timeout, release, before);
  }
}

async function eachImage(release: Release, check: (image: string) => Promise<Verdict>): Promise<Verdict> {
  const images = await release.images();
  if (images.length === 0) return passed('It has no images.');
  const limit = pLimit(PARALLEL_IMAGES);
  return combined(await Promise.all(images.map((image) => limit(check, image))));
}
