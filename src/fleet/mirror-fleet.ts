import { existsSync } from 'node:fs';
import { join } from 'node:path';
import pLimit from 'p-limit';
import { componentSourceOf } from '../manifest/content-source.js';
import { templateFor } from '../model/catalog.js';
import { SETTINGS_FILE } from '../model/settings/settings.js';
import type { Source } from '../model/source.js';
import type { Template } from '../model/template.js';
import { imageOf } from '../ocm/descriptor.js';
import { originOf } from '../ocm/image-resource.js';
import { formatComponentAddress } from '../ocm/location.js';
import { type Cargo, cargoAt, type WantedImage } from '../ocm/mirror/cargo.js';
import { DEFAULT_JOBS, mirror, type MirrorOptions, type MirrorResult } from '../ocm/mirror/mirror.js';
import { getComponent, type StoredComponent } from '../ocm/store/component.js';
import { withWorkspace, type Workspace } from '../ocm/store/repository.js';
import { RenderedFleet } from '../output/rendered-fleet.js';
import { fail, type Problem, problemsOf } from '../problem/problem.js';
import { addPins } from '../vendor/pins.js';
import { type ClusterSelection, selectClusters } from './decide.js';
import { loadSource } from './source-checkout.js';

export interface FleetMirrorOptions extends MirrorOptions, ClusterSelection {
  /** A component's address or an archive, to copy in place of what the clusters need. */
  from?: string;
  source?: string;
  out?: string;
  /** Record each image's digest in the source, for `render` to use. */
  pin?: boolean;
}

export interface FleetMirrorResult extends MirrorResult {
  warnings: Problem[];
}

/** Copies what rendered clusters need: the images of their resource lists, and the components they came from. */
export function mirrorFleet(options: FleetMirrorOptions): Promise<FleetMirrorResult> {
  const { from, to, source: folder = '.', out = 'out', pin } = options;
  const hasSource = existsSync(join(folder, SETTINGS_FILE));
  if (!hasSource && (pin || options.selector !== undefined)) {
    fail('no-settings', `${folder} has no ${SETTINGS_FILE}. Name the fleet's folder with --source.`);
  }
  return withWorkspace(async (workspace) => {
    const warnings: Problem[] = [];
    const problems: Problem[] = [];
    let cargo: Cargo;
    if (from === undefined) {
      const fleet = new RenderedFleet(out);
      const source = hasSource ? await loadSource({ source: folder, out }) : undefined;
      const all = fleet.clusters.map((name) => ({ name, cluster: source?.clusters.get(name) }));
      const clusters = selectClusters(all, options).map(({ name }) => name);
      if (!options.clusters) problems.push(...fleet.problems);
      if (!source && to !== undefined) {
        const message = `${folder} has no ${SETTINGS_FILE}, so only images are copied. For components too, give --source.`;
        warnings.push({ code: 'no-settings', message });
      }
      const templates = source && to !== undefined ? templatesOf(fleet, clusters, source) : [];
      const components = source ? await componentsOf(templates, source, folder, workspace, problems) : [];
      cargo = { images: imagesOf(fleet, clusters), components };
    } else cargo = await cargoAt(workspace, from);

    const result = await mirror(workspace, cargo, options);
    if (to === undefined && result.mirrored.length + result.errors.length === 0) {
      fail('no-target', 'No mirror in the settings covers these images. Add one and render, or give --to.');
    }
    if (pin) addPins(folder, cargo.images, result.mirrored);
    for (const image of result.uncovered) {
      warnings.push({ code: 'not-mirrored', message: `No mirror covers ${image}, so it was not copied.` });
    }
    return { ...result, errors: [...problems, ...result.errors], warnings };
  });
}

function imagesOf(fleet: RenderedFleet, clusters: readonly string[]): WantedImage[] {
  // Clusters with one base and the same revisions have the same images, and a list takes long to read.
  const kinds = new Map(
    clusters.map((name) => {
      const { base, modules } = fleet.expectation(name);
      return [[base, ...modules.map(({ revision }) => revision)].join(), name];
    }),
  );
  return [...kinds.values()]
    .flatMap((name) => fleet.resources(name))
    .flatMap((resource) => {
      const [image, origin] = [imageOf(resource), originOf(resource)];
      return image === undefined ? [] : [origin === undefined ? { origin: image } : { origin, rendered: image }];
    });
}

function templatesOf(fleet: RenderedFleet, clusters: readonly string[], source: Source): Template[] {
  const templates = clusters.flatMap((cluster) =>
    fleet.expectation(cluster).modules.flatMap(({ name, version, channel, revision }) => {
      const module = (source.clusters.get(cluster)?.catalog ?? source.catalog).get(name);
      return (revision && module && version && templateFor(module, version, channel)) || [];
    }),
  );
  return [...new Set(templates)];
}

/** A linked manifest is in git already, and needs no component. */
async function componentsOf(
  templates: readonly Template[],
  { settings }: Source,
  base: string,
  workspace: Workspace,
  problems: Problem[],
): Promise<StoredComponent[]> {
  const wanted = new Map(
    templates.flatMap((template) => {
      const { id, repository } = (template.link ? undefined : componentSourceOf(template, settings)) ?? {};
      return id && repository ? [[formatComponentAddress(repository, id), { id, repository }] as const] : [];
    }),
  );
  const limit = pLimit(DEFAULT_JOBS);
  const fetched = [...wanted.values()].map(({ id, repository }) =>
    limit(async () => getComponent(await workspace.open(repository, { base }), id)).catch((error) => {
      problems.push(...problemsOf(error));
      return [];
    }),
  );
  return (await Promise.all(fetched)).flat();
}
