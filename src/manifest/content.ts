import type { OcmSettings } from '../model/settings/ocm.js';
import { imageOf, type Resource } from '../ocm/descriptor.js';
import { readDescriptor } from '../ocm/read-descriptor.js';
import { fail, type Position } from '../problem/problem.js';
import { redactUrls } from '../problem/redact.js';
import { isRecord, type KubeObject } from '../record/object.js';
import { readText, resolveLink, type Tree } from '../source/tree.js';
import { blobPath, isUrl, readBlob, readLock, urlLockPath } from '../vendor/store.js';
import { decodeText } from '../yaml/decode.js';
import { locate, type Origin, within } from '../yaml/origin.js';
import type { SourceText } from '../yaml/syntax.js';
import { type ObjectDocument, readObjects, requireObjects } from './objects.js';

export interface ModuleContent {
  documents: ObjectDocument[];
  /** As in the `ContentSource`, or else from the component. */
  defaultCR?: KubeObject;
  /** The images of its descriptor, and where mirrored images come from. */
  declared: Resource[];
}

/** What a ModuleTemplate says about its content. */
export interface ContentSource {
  origin: Origin;
  link?: { target: string; origin: Origin };
  descriptor?: unknown;
  component: string;
  version: string;
  /** The template's `spec.data`, whose images are localized with the rest. */
  defaultCR?: KubeObject;
  values?: Record<string, unknown>;
}

/** Reads modules from the source and its `vendor/` folder. It never uses the network. */
export class ContentLoader {
  constructor(
    private readonly tree: Tree,
    private readonly settings: OcmSettings,
  ) {}

  async load({ origin, link, descriptor, defaultCR }: ContentSource): Promise<ModuleContent> {
    if (!link) fail('no-manifest', 'This template has no rawManifest link. Add one.', locate(origin));
    const source = await Promise.resolve(this.readLink(link.target, origin, () => locate(link.origin)));
    const inline =
      isRecord(descriptor) && Object.keys(descriptor).length > 0
        ? readDescriptor({ value: descriptor, origin: within(origin, 'spec', 'descriptor') })
        : undefined;
    return {
      documents: requireObjects(readObjects(source), source.file),
      defaultCR,
      declared: inline?.component.resources.filter(imageOf) ?? [],
    };
  }

  private readLink(target: string, origin: Origin, position: () => Position): SourceText {
    if (!isUrl(target)) {
      const path = resolveLink(this.tree, origin.source.file, target, position);
      return readText(this.tree, path) ?? fail('no-manifest', `There is no ${path}. Correct the link.`, position());
    }
    const path = urlLockPath(target);
    const { digest } =
      readLock(this.tree, path) ??
      fail('not-vendored', `${redactUrls(target)} is not in vendor/. Run "kyma-gitops vendor".`, position());
    return decodeText(blobPath(digest), readBlob(this.tree, digest, path));
  }
}
