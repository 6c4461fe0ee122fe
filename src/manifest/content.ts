import { Memo } from '../memo/memo.js';
import type { OcmSettings } from '../model/settings/ocm.js';
import { blobDigest } from '../ocm/blob-digest.js';
import { type ComponentDescriptor, describeComponent, RAW_MANIFEST, type Resource } from '../ocm/descriptor.js';
import { isGzip, isTar } from '../ocm/files.js';
import { formatComponentAddress, tagOfVersion } from '../ocm/location.js';
import { parseDescriptor } from '../ocm/read-descriptor.js';
import { recordedDigest } from '../ocm/signing/digests.js';
import { placedAt } from '../problem/placed.js';
import { fail, type Position, type Problem, ProblemError, problemsOf } from '../problem/problem.js';
import { redactUrls } from '../problem/redact.js';
import { canonicalJson } from '../record/digest.js';
import type { KubeObject } from '../record/object.js';
import { FreeObject } from '../schema/schema.js';
import { validate } from '../schema/validate.js';
import { resolveLink, type Tree } from '../source/tree.js';
import { decodeText } from '../yaml/decode.js';
import { locate, type Origin, within } from '../yaml/origin.js';
import { readYaml } from '../yaml/read.js';
import type { ComponentBlobs } from './component-content.js';
import {
  componentSourceOf,
  type ContentSource,
  covers,
  hasPackedManifest,
  type Link,
  resourceNamed,
} from './content-source.js';
import { withDeclaredImages } from './declared.js';
import type { Expanded, ExpandOptions } from './expand.js';
import { namespaceToCreate, type ObjectDocument, readObjects, requireObjects } from './objects.js';
import {
  blobPath,
  componentLockPath,
  isUrl,
  readBlob,
  readLock,
  readPins,
  RUN_VENDOR,
  urlLockPath,
} from './vendored.js';

export interface ModuleContent extends Expanded {
  /** As in the `ContentSource`, or else from the component. */
  defaultCR?: KubeObject;
  /** The images of its descriptor, and where mirrored images come from. */
  declared: Resource[];
  /** By the index of each trust rule that covers the module: why it does not pass, which is empty if it does. */
  distrust?: ReadonlyMap<number, Problem[]>;
  /** Digests for mirrored images. */
  pins?: ReadonlyMap<string, string>;
}

/** A linked file's content, or else the path of a linked folder. */
type Linked = { path: string; content?: Buffer };

/**
 * Reads modules from the source and its `vendor/` folder. It never uses the network.
 * Archives, charts and signatures are imported on demand, since most fleets have none and start sooner without.
 */
export class ContentLoader {
  private readonly components = new Memo<string, Promise<Expanded>>();
  private pins?: Map<string, string>;

  constructor(
    private readonly tree: Tree,
    private readonly settings: OcmSettings & { origin: Origin },
    private readonly now = new Date(),
  ) {}

  load(source: ContentSource): Promise<ModuleContent> {
    return placedAt(
      () => locate(source.origin),
      () => this.loadContent(source),
    );
  }

  private async loadContent(source: ContentSource): Promise<ModuleContent> {
    const linked = source.link && this.readLink(source.link);
    const { blobs, distrust } = await this.checkedComponent(source);
    // What no rule would let through must not reach helm or kustomize.
    const [refusal] = [...distrust].filter(([rule, { length }]) => length && !this.settings.trust?.[rule]?.selector);
    if (refusal) throw new ProblemError(...refusal[1]);

    const { values, origin } = this.valuesOf(source);
    const options = { ...this.settings.helm, name: source.module, namespace: source.targetNamespace, values };
    const fromComponent = async (component: ComponentBlobs): Promise<Expanded> => {
      const { expandComponent } = await import('./component-content.js');
      const key = canonicalJson([component.descriptor.component, options]);
      return this.components.get(key, () => expandComponent(component, options, origin));
    };

    let { defaultCR } = source;
    let expanded: Expanded;
    if (linked) {
      expanded = await this.expandLink(linked, options);
      const passed = [...distrust].filter(([, problems]) => problems.length === 0);
      if (blobs && passed.length > 0) {
        const problems = await attempt(source, () => requireSignedLink(linked, expanded, blobs, fromComponent));
        for (const [rule] of passed) distrust.set(rule, problems);
      }
    } else if (blobs) {
      expanded = await fromComponent(blobs);
      defaultCR ??= (await import('./component-content.js')).defaultCROf(blobs);
    } else throw new Error('A template without a link has a component.');

    this.pins ??= readPins(this.tree);
    const documents = [...namespaceOf(source), ...expanded.documents];
    const content = { ...expanded, documents, defaultCR, declared: [], distrust, pins: this.pins };
    return withDeclaredImages(content, blobs?.descriptor.component.resources ?? []);
  }

  private async checkedComponent(
    source: ContentSource,
  ): Promise<{ blobs?: ComponentBlobs; distrust: Map<number, Problem[]> }> {
    const read = (digest: string): Buffer => readBlob(this.tree, digest, () => locate(source.origin));
    const descriptor = this.descriptorOf(source);
    const distrust = new Map<number, Problem[]>();
    for (const [index, rule] of (this.settings.trust ?? []).entries()) {
      if (!covers(rule, source.component)) continue;
      const { readTrust, requireTrusted } = await import('./trust.js');
      const problems = await attempt(source, () => {
        const trust = readTrust(this.tree, rule, within(this.settings.origin, 'trust', index), this.now);
        if (descriptor?.component.name === source.component) return requireTrusted(descriptor, trust);
        const remedy = "Give it its signed component, or list it under the trust rule's except.";
        fail('unsigned', `${source.component} must be signed, but this template has no descriptor of it. ${remedy}`);
      });
      distrust.set(index, problems);
    }
    return { blobs: descriptor && { descriptor, read }, distrust };
  }

  private descriptorOf(source: ContentSource): ComponentDescriptor | undefined {
    const component = componentSourceOf(source, this.settings);
    if (!component?.lookup) return component?.inline;
    const { id, inline } = component;
    const { repository, isOptional } = component.lookup;
    const address = formatComponentAddress(repository, id);
    const lock = readLock(this.tree, componentLockPath(repository, id));
    if (!lock) return isOptional ? inline : fail('not-vendored', `${address} is not vendored. ${RUN_VENDOR}`);
    const text = readBlob(this.tree, lock.digest, () => locate(source.origin));
    const descriptor = parseDescriptor(blobPath(lock.digest), text);
    const { name, version } = descriptor.component;
    if (name === id.name && tagOfVersion(version) === tagOfVersion(id.version)) return descriptor;
    const fault = `The lock of ${address} leads to ${describeComponent(descriptor.component)}`;
    return fail('wrong-component', `${fault}. Run \`kyma-gitops vendor --update\`.`);
  }

  private readLink({ target, origin }: Link): Linked {
    const position = (): Position => locate(origin);
    if (isUrl(target)) {
      const { digest } =
        readLock(this.tree, urlLockPath(target)) ??
        fail('not-vendored', `${redactUrls(target)} is not vendored. ${RUN_VENDOR}`, position());
      return { path: blobPath(digest), content: readBlob(this.tree, digest, position) };
    }
    if (/^\w+:\/\//.test(target)) fail('no-manifest', 'A link is a relative path, or an http(s) URL.', position());
    const path = resolveLink(this.tree, origin.source.file, target, position);
    const content = this.tree.read(path);
    if (content ?? this.tree.list(path).length > 0) return { path, content };
    return fail('no-manifest', `There is no ${path}. Add it, or correct the link.`, position());
  }

  private async expandLink({ path, content }: Linked, options: ExpandOptions): Promise<Expanded> {
    const isArchive = content && (isGzip(content) || isTar(content));
    if (content && !isArchive && !options.values) {
      return { documents: requireObjects(readObjects(decodeText(path, content)), path), namespace: options.namespace };
    }
    const { expand, expandFiles } = await import('./expand.js');
    if (!content) return expand(this.tree, path, options);
    const { unpackFiles } = await import('../ocm/tar.js');
    return expandFiles(unpackFiles(content, path, 'manifest.yaml'), { ...options, prefix: `${path}/` });
  }

  private valuesOf({ values, valuesLink, origin }: ContentSource): Pick<ContentSource, 'values' | 'origin'> {
    if (!valuesLink) return { values, origin: within(origin, 'values') };
    const { path, content } = this.readLink(valuesLink);
    if (!content) fail('no-manifest', `${path} is a folder. Link to a file of values.`, locate(valuesLink.origin));
    const [document] = readYaml(decodeText(path, content));
    return { values: document && validate(FreeObject, document), origin: document?.origin ?? origin };
  }
}

/** A link is only another way to the signed `raw-manifest`. */
async function requireSignedLink(
  { path, content }: Linked,
  linked: Expanded,
  blobs: ComponentBlobs,
  fromComponent: (blobs: ComponentBlobs) => Promise<Expanded>,
): Promise<void> {
  const resource = resourceNamed(blobs.descriptor, RAW_MANIFEST);
  // Git may have converted the file's line ends.
  const forms = content ? [content, content.toString().replaceAll('\r\n', '\n')] : [];
  if (resource && forms.some((form) => recordedDigest(resource) === blobDigest(form))) return;
  const objectsOf = ({ documents }: Expanded): string => canonicalJson(documents.map(({ object }) => object));
  if (hasPackedManifest(blobs.descriptor) && objectsOf(await fromComponent(blobs)) === objectsOf(linked)) return;
  const fault = `${path} is not the signed ${RAW_MANIFEST} of ${describeComponent(blobs.descriptor.component)}`;
  fail('digest-mismatch', `${fault}. Restore it, or remove the link so that the component's own is used.`);
}

async function attempt({ origin }: ContentSource, check: () => Promise<void> | void): Promise<Problem[]> {
  return placedAt(() => locate(origin), check).then(() => [], problemsOf);
}

function namespaceOf({ targetNamespace: name, origin }: ContentSource): ObjectDocument[] {
  return name === undefined ? [] : namespaceToCreate(name).map((object) => ({ object, origin }));
}
