import { posix } from 'node:path';
import { ContentLoader, type ModuleContent } from '../../manifest/content.js';
import { findImages } from '../../manifest/images.js';
import { isUrl, urlLockPath } from '../../manifest/vendored.js';
import type { Source } from '../../model/source.js';
import type { Template } from '../../model/template.js';
import { imageOf } from '../../ocm/descriptor.js';
import { parseImage } from '../../ocm/image-reference.js';
import { problemsOf } from '../../problem/problem.js';
import { digestOf } from '../../record/digest.js';
import { isOutside } from '../../source/tree.js';

/** A template, with the revision of the source that it is in. */
export class Release {
  private loading?: Promise<ModuleContent>;

  constructor(
    readonly source: Source,
    readonly template: Template,
  ) {}

  content(): Promise<ModuleContent> {
    return (this.loading ??= new ContentLoader(this.source.tree, this.source.settings).load(this.template));
  }

  /** Also those that only the descriptor names: an operator may start them. */
  async images(): Promise<string[]> {
    const declared = (await this.content()).declared.flatMap((resource) => imageOf(resource) ?? []);
    return [...new Set([...(await this.installedImages()), ...declared.filter(parseImage)])];
  }

  async installedImages(): Promise<string[]> {
    const { documents, defaultCR } = await this.content();
    return findImages(
      documents.map(({ object }) => object),
      defaultCR,
    );
  }

  /** Whether both install the same. One that cannot be read equals nothing, so that it is verified and fails. */
  async equals(other: Release): Promise<boolean> {
    if (this.specDigest() !== other.specDigest()) return false;
    try {
      // Most templates did not change, and bytes compare far quicker than manifests parse.
      const [ours, theirs] = [this.linkedFile(), other.linkedFile()];
      if (ours && theirs?.equals(ours)) return true;
      return (await this.contentDigest()) === (await other.contentDigest());
    } catch (error) {
      problemsOf(error);
      return false;
    }
  }

  private specDigest(): string {
    const { origin, link, valuesLink, ...spec } = this.template;
    return digestOf(spec);
  }

  private async contentDigest(): Promise<string> {
    const { documents, ...rest } = await this.content();
    return digestOf([documents.map(({ object }) => object), rest.defaultCR, rest.declared]);
  }

  private linkedFile(): Buffer | undefined {
    const { link, valuesLink, origin } = this.template;
    const { tree } = this.source;
    if (!link || valuesLink) return undefined;
    if (isUrl(link.target)) return tree.read(urlLockPath(link.target));
    const path = posix.join(posix.dirname(origin.source.file), link.target);
    return isOutside(path) ? undefined : tree.read(tree.follow(path));
  }
}
