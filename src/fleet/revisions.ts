import pLimit from 'p-limit';
import { ContentLoader, type ModuleContent } from '../manifest/content.js';
import { localizationFor, localize } from '../manifest/localize.js';
import { Memo } from '../memo/memo.js';
import type { Cluster } from '../model/cluster.js';
import { describeException, type Exception, exceptionsIn } from '../model/exceptions.js';
import type { Source } from '../model/source.js';
import type { Template } from '../model/template.js';
import { readRevision } from '../output/read-revision.js';
import { type Problem, problemsOf } from '../problem/problem.js';
import type { Progress } from '../problem/progress.js';
import type { ModuleExpectation } from '../record/expectation.js';
import type { KubeObject, ObjectIdentity } from '../record/object.js';
import { buildRevision, type Revision } from '../render/revision.js';
import { type ClusterPlan, failed, isRendered, type RenderPlan } from '../resolve/cluster-plan.js';
import { type Reason, withReasons } from '../resolve/decision.js';
import { replacementIn } from '../resolve/module-crs.js';
import type { RevisionLookup } from '../resolve/revision-lookup.js';
import type { Tree } from '../source/tree.js';

const MOST_AT_ONCE = 4;

type Patches = Exception<'patches'>[];

/** One build of a template, shared by all clusters with the same mirrors, patches and name for the module CR. */
interface Variant {
  build: () => Promise<Revision>;
  reasons: Reason[];
  revision?: Revision;
  problems?: Problem[];
}

/** The revisions of one run: those that it builds, and those of the previous output. */
export class Revisions implements RevisionLookup {
  private readonly loader: ContentLoader;
  private readonly contents = new Memo<Template, Memo<string, Promise<ModuleContent>>>();
  private readonly unpatched = new Map<Template, ModuleContent>();
  private readonly variants = new Memo<Template, Memo<string, Variant>>();
  private readonly built = new Map<string, Revision>();
  private readonly stored = new Memo<string, Revision>();
  private readonly storedObjects = new Memo<string, KubeObject[]>();
  private readonly asked = new Memo<string, Map<string, Variant>>();

  constructor(
    private readonly source: Source,
    private readonly previous: Tree,
    now?: Date,
  ) {
    this.loader = new ContentLoader(source.tree, source.settings, now);
  }

  /** Throws a `ProblemError` if the revision should be in the previous output, and is not. */
  of({ name, revision }: Pick<ModuleExpectation, 'name' | 'revision'>): Revision | undefined {
    if (revision === undefined) return undefined;
    return (
      this.built.get(revision) ??
      this.stored.get(revision, () => readRevision(this.previous, name, revision, this.storedObjects))
    );
  }

  ifIntact(module: Pick<ModuleExpectation, 'name' | 'revision'>): Revision | undefined {
    try {
      return this.of(module);
    } catch (error) {
      problemsOf(error);
      return undefined;
    }
  }

  ships(template: Template, { kind, name }: Pick<ObjectIdentity, 'kind' | 'name'>): boolean {
    const documents = this.unpatched.get(template)?.documents ?? [];
    return documents.some(({ object }) => object.kind === kind && object.metadata.name === name);
  }

  askedBy(cluster: string, module: string): Revision | undefined {
    return this.askersOf(module).get(cluster)?.revision;
  }

  /** Gives each decision that has a template its revision. A cluster for which one cannot be built fails. */
  async attachTo(plans: readonly ClusterPlan[], progress?: Progress): Promise<ClusterPlan[]> {
    const wanted = new Map(plans.filter(isRendered).map((plan) => [plan, this.variantsOf(plan)]));
    const distinct = [...new Set([...wanted.values()].flat())].filter((variant) => variant !== undefined);
    let done = 0;
    // Several at once, so that one is parsed while kustomize or helm works on another. Those go first.
    const limit = pLimit(MOST_AT_ONCE);
    const build = async (variant: Variant): Promise<void> => {
      progress?.('Building module revisions', done++, distinct.length);
      try {
        variant.revision ??= await variant.build();
        this.built.set(variant.revision.id, variant.revision);
      } catch (error) {
        variant.problems = problemsOf(error);
      }
    };
    await Promise.all(
      distinct.sort((a, b) => b.reasons.length - a.reasons.length).map((variant) => limit(build, variant)),
    );
    return plans.map((plan) => (isRendered(plan) ? withRevisions(plan, wanted.get(plan) ?? []) : plan));
  }

  private askersOf(module: string): Map<string, Variant> {
    return this.asked.get(module, () => new Map());
  }

  private variantsOf({ cluster, decisions }: RenderPlan): (Variant | undefined)[] {
    const { settings } = this.source;
    const localizationKey = JSON.stringify(localizationFor(settings, cluster.labels));
    const exceptions = exceptionsIn(settings);
    return decisions.map(({ template }) => {
      if (!template) return undefined;
      const { module, version } = template;
      const patches = exceptions.find('patches', module, cluster.labels, version);
      // The agent's grant names the CR, and that is all that a replacement changes in a revision.
      const cr = replacementIn(exceptions.find('moduleCRs', module, cluster.labels, version));
      const address = cr ? [cr.apiVersion, cr.kind, cr.metadata.namespace, cr.metadata.name].join() : '';
      const variant = this.variants
        .get(template, () => new Memo())
        .get(localizationKey + keyOf(patches) + address, () => ({
          build: () => this.build(template, cluster, patches, cr),
          reasons: patches.map((patch) => ({
            text: describeException('The settings patch its objects', patch),
            origin: patch.origin,
          })),
        }));
      this.askersOf(module).set(cluster.name, variant);
      return variant;
    });
  }

  private async build(template: Template, { labels }: Cluster, patches: Patches, cr?: KubeObject): Promise<Revision> {
    const { settings } = this.source;
    // Patches come first, so that an image which one brings in is mirrored too.
    const content = localize(await this.contentOf(template, patches), localizationFor(settings, labels));
    return buildRevision(template, content, { ...settings, extraCRs: cr && [cr] });
  }

  private contentOf(template: Template, patches: Patches): Promise<ModuleContent> {
    return this.contents
      .get(template, () => new Memo())
      .get(keyOf(patches), async () => {
        if (patches.length === 0) {
          const loaded = await this.loader.load(template);
          this.unpatched.set(template, loaded);
          return loaded;
        }
        const content = await this.contentOf(template, []);
        const { applyPatches } = await import('../manifest/patches.js');
        const what = `${template.module} ${template.version}`;
        return { ...content, documents: await applyPatches(content.documents, patches, this.source.tree, what) };
      });
  }
}

const keyOf = (patches: Patches): string => patches.map(({ index }) => `${index} `).join('');

function withRevisions(plan: RenderPlan, variants: (Variant | undefined)[]): ClusterPlan {
  const problems = variants.flatMap((variant) => variant?.problems ?? []);
  if (problems.length > 0) return failed(plan, problems);
  const decisions = plan.decisions.map((decision, index) => {
    const { revision, reasons = [] } = variants[index] ?? {};
    return revision
      ? withReasons({ ...decision, next: { ...decision.next, revision: revision.id } }, reasons)
      : decision;
  });
  return { ...plan, decisions };
}
