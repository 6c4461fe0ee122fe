import { Memo } from '../../memo/memo.js';
import { fail } from '../../problem/problem.js';
import type { ImageReference } from '../image-reference.js';
import type { Outcome } from '../store/publish.js';
import { copyArtifact, referenceTo } from '../store/registry.js';
import type { Place } from '../store/store.js';
import { archiveTagOf, type Attachments, attachmentsOf, platformsOf } from './referrers.js';

export interface CopyOptions {
  /** Replace tags and component versions that have other content. */
  overwrite?: boolean;
  /** Unless this is false, each registry's referrers API is asked for signatures too. That needs cosign. */
  referrers?: boolean;
}

export interface Copied {
  digest: string;
  outcome: Outcome;
}

/** Copies images with their signatures. Copies to one tag must not run at the same time. */
export class ImageCopier {
  private readonly tags = new Memo<string, Promise<string[]>>();
  /** Tags that this run has settled. Not even `overwrite` lets a second image take one. */
  private readonly settled = new Set<string>();

  constructor(private readonly options: CopyOptions) {}

  async copy(image: ImageReference, from: Place, to: Place): Promise<Copied> {
    const tag = image.tag ?? (image.digest ? undefined : 'latest');
    const resolving = Promise.resolve(image.digest ?? from.store.resolve(from.repository, tag ?? ''));
    // Looking for signatures takes as long as a small copy, so both run at once.
    const finding = resolving.then((digest) => (digest ? this.attachmentsUnder(from, digest) : []));
    finding.catch(() => undefined);
    const copied = await this.copyOne(from, to, tag, image.digest, resolving);
    const results = [copied];
    for (const { subject, tags, referrers } of await finding) {
      results.push(...(await Promise.all(tags.map((other) => this.copyOne(from, to, other)))));
      // One at a time: where the target has no referrers API, crane adds each to the same index.
      for (const referrer of referrers) {
        const archiveTag = to.store.craneOptions ? undefined : archiveTagOf(subject, referrer);
        results.push(await this.copyOne(from, to, archiveTag, referrer));
      }
    }
    return { ...copied, outcome: results.some(({ outcome }) => outcome === 'copied') ? 'copied' : 'present' };
  }

  private async attachmentsUnder(from: Place, digest: string): Promise<(Attachments & { subject: string })[]> {
    const tags = await this.tags.get(from.repository, () => from.store.tags(from.repository));
    const found = [];
    // The set grows while it is walked: a platform's image, or an SBOM, can have signatures of its own.
    const subjects = new Set([digest]);
    for (const subject of subjects) {
      const [attached, platforms] = await Promise.all([
        attachmentsOf(from, subject, tags, this.options.referrers ?? true),
        platformsOf(from, subject),
      ]);
      found.push({ ...attached, subject });
      for (const below of [...platforms, ...attached.referrers]) subjects.add(below);
    }
    return found;
  }

  private async copyOne(
    from: Place,
    to: Place,
    tag: string | undefined,
    pinned?: string,
    resolving?: Promise<string | undefined>,
  ): Promise<Copied> {
    const version = tag ?? pinned ?? '';
    const target = referenceTo(to.repository, version);
    const [digest, present] = await Promise.all([
      pinned ?? resolving ?? from.store.resolve(from.repository, version),
      to.store.occupant(to.repository, version),
    ]);
    if (!digest) fail('not-found', `There is no ${referenceTo(from.repository, version)}. Check the reference.`);
    const mayReplace = this.options.overwrite && !this.settled.has(target);
    this.settled.add(target);
    if (present === digest) return { digest, outcome: 'present' };
    // A reference with a digest does not depend on its tag, which can stay with whoever has it.
    if (present && pinned && tag) return this.copyOne(from, to, undefined, pinned);
    if (present && !mayReplace) {
      const fault = `${target} is already ${present}, but ${referenceTo(from.repository, version)} is ${digest}`;
      const remedy = this.options.overwrite
        ? 'Give each registry a mirror of its own.'
        : 'To replace it, add --overwrite.';
      fail('conflict', `${fault}. ${remedy}`);
    }
    await copyArtifact(from, digest, to, tag);
    return { digest, outcome: 'copied' };
  }
}
