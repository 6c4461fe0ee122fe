import pLimit from 'p-limit';
import { append } from '../../memo/memo.js';
import { type Problem, problemsOf } from '../../problem/problem.js';
import type { Progress } from '../../problem/progress.js';
import { describeComponent } from '../descriptor.js';
import { isUnder, moveImage, qualify, qualifyPrefix, repositoryOf } from '../image-reference.js';
import { formatComponentAddress } from '../location.js';
import { withReferences } from '../store/component.js';
import { Ctf } from '../store/ctf.js';
import type { Outcome } from '../store/publish.js';
import { registries } from '../store/registry.js';
import { placeIn, type Repository, type Workspace } from '../store/repository.js';
import type { Place } from '../store/store.js';
import {
  addToImageList,
  artifactsOf,
  type Cargo,
  nameInArchive,
  requireImage,
  sourceOf,
  type WantedImage,
} from './cargo.js';
import { copyComponent } from './copy-component.js';
import { type CopyOptions, ImageCopier } from './copy-image.js';
import { requireReferrersTool } from './referrers.js';

export const DEFAULT_JOBS = 8;

export interface MirrorOptions extends CopyOptions {
  /** A registry or an archive. Without it, images go where the rendered output expects them. */
  to?: string;
  jobs?: number;
  progress?: Progress;
}

export interface Mirrored {
  kind: 'image' | 'component';
  source: string;
  target: string;
  /** Of an image. */
  digest?: string;
  outcome: Outcome;
}

export interface MirrorResult {
  mirrored: Mirrored[];
  /** Images that no mirror covers, where there was no `to` either. */
  uncovered: string[];
  errors: Problem[];
}

/** One failure stops neither the other images nor a later run, which copies only what is missing. */
export async function mirror(workspace: Workspace, cargo: Cargo, options: MirrorOptions): Promise<MirrorResult> {
  const { jobs = DEFAULT_JOBS, overwrite = false, progress } = options;
  const target = options.to === undefined ? undefined : await workspace.open(options.to, { create: true });
  const components = target ? await withReferences(cargo.components) : [];
  const result: MirrorResult = { mirrored: [], uncovered: [], errors: [] };

  const queues = new Map<string, { wanted: WantedImage; to: Place }[]>();
  const all = [...cargo.images, ...artifactsOf(components, cargo.images)];
  const distinct = new Map(all.map((wanted) => [`${wanted.origin} ${wanted.rendered}`, wanted]));
  // An image that depends on its tag gets it before one that has a digest.
  const ordered = [...distinct.values()].sort(
    (a, b) => Number(a.origin.includes('@')) - Number(b.origin.includes('@')),
  );
  for (const wanted of ordered) {
    const to = destinationOf(wanted, target);
    const { tag = 'latest' } = requireImage(wanted.origin);
    if (to) append(queues, `${to.repository}:${tag}`, { wanted, to });
    else result.uncovered.push(wanted.origin);
  }

  if (options.referrers !== false && !cargo.archive && queues.size > 0) await requireReferrersTool();

  const total = ordered.length - result.uncovered.length + components.length;
  let done = 0;
  const attempt = async (title: string, step: () => Promise<Mirrored>): Promise<void> => {
    try {
      result.mirrored.push(await step());
    } catch (error) {
      result.errors.push(
        ...problemsOf(error).map((problem) => ({ ...problem, message: `${title}: ${problem.message}` })),
      );
    }
    progress?.('Mirroring', ++done, total);
  };

  const limit = pLimit(jobs);
  const copier = new ImageCopier(options);
  const copyImage = async ({ origin }: WantedImage, to: Place): Promise<Mirrored> => {
    const image = requireImage(origin);
    const copied = await copier.copy(image, sourceOf(image, cargo.archive), to);
    const where = target?.store instanceof Ctf ? target.title : moveImage(image, to.repository);
    return { kind: 'image', source: origin, target: where, ...copied };
  };
  const copyQueue = async (queue: { wanted: WantedImage; to: Place }[]): Promise<void> => {
    for (const { wanted, to } of queue) await attempt(wanted.origin, () => copyImage(wanted, to));
  };
  await Promise.all([...queues.values()].map((queue) => limit(copyQueue, queue)));
  // Images that failed are listed too: the far side must hear of them, and not get a fleet with holes.
  if (target?.store instanceof Ctf && target.store.entries().length > 0) addToImageList(target.store, ordered);

  // A descriptor must not point at an image that has not arrived.
  if (target && result.errors.length === 0) {
    const moves = new Map(
      [...queues.values()].flat().map(({ wanted, to }) => [repositoryOf(requireImage(wanted.origin)), to.repository]),
    );
    for (const stored of components) {
      const { component } = stored.descriptor;
      const source = describeComponent(component);
      await attempt(source, async () => {
        const outcome = await copyComponent(stored, target, { workspace, moves, copier, overwrite });
        return { kind: 'component', source, target: formatComponentAddress(target.title, component), outcome };
      });
    }
  }
  const lines = new Map(
    result.mirrored.toReversed().map((item) => [`${item.kind} ${item.source} ${item.target}`, item]),
  );
  return { ...result, mirrored: [...lines].sort(([a], [b]) => (a < b ? -1 : 1)).map(([, item]) => item) };
}

/** In a registry: where the output expects the image if that is inside it, or else under the image's own path. */
function destinationOf({ origin, rendered }: WantedImage, target: Repository | undefined): Place | undefined {
  const image = requireImage(origin);
  if (target && target.prefix === undefined) return placeIn(target, nameInArchive(image));
  const expected = rendered && repositoryOf(requireImage(rendered));
  if (!target) return expected ? { store: registries(), repository: expected } : undefined;
  const prefix = qualifyPrefix(target.prefix ?? '');
  const repository = [expected, repositoryOf(image)].find((name) => name && isUnder(name, prefix));
  return repository ? { store: target.store, repository } : placeIn(target, qualify(image).path);
}
