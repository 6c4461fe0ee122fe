import { ContentLoader, type ModuleContent } from '../manifest/content.js';
import { localizationFor, localize } from '../manifest/localize.js';
import type { Cluster } from '../model/cluster.js';
import { Memo } from '../model/memo.js';
import type { Source } from '../model/source.js';
import type { Template } from '../model/template.js';
import { readRevision } from '../output/read-revision.js';
import { type Problem, problemsOf } from '../problem/problem.js';
import type { Progress } from '../problem/progress.js';
import type { ModuleExpectation } from '../record/expectation.js';
import { buildRevision, type Revision } from '../render/revision.js';
import { type ClusterPlan, failed, isRendered, type RenderPlan } from '../resolve/cluster-plan.js';
import type { Tree } from '../source/tree.js';

/** One build of a template, shared by all clusters that ask for the same. */
interface Variant {
  build: () => Promise<Revision>;
  revision?: Revision;
  problems?: Problem[];
}

/** The revisions of one run: those that it builds, and those of the previous output. */
export class Revisions {
  private readonly loader: ContentLoader;
  private readonly contents = new Memo<Template, Promise<ModuleContent>>();
  private readonly variants = new Memo<Template, Memo<string, Variant>>();
  private readonly built = new Map<string, Revision>();
  private readonly stored = new Memo<string, Revision>();
  private readonly asked = new Map<string, (Variant | undefined)[]>();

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
    return this.built.get(revision) ?? this.stored.get(revision, () => readRevision(this.previous, name, revision));
  }

  /** The revision that the source asks for. It stays known after a hold has put the previous one in its place. */
  askedBy(cluster: string, module: string): Revision | undefined {
    return this.asked.get(cluster)?.find((variant) => variant?.revision?.module === module)?.revision;
  }

  /** Gives each decision that has a template its revision. A cluster for which one cannot be built fails. */
  async attachTo(plans: readonly ClusterPlan[], progress?: Progress): Promise<ClusterPlan[]> {
    for (const plan of plans.filter(isRendered)) this.asked.set(plan.name, this.variantsOf(plan));
    const distinct = [...new Set([...this.asked.values()].flat())].filter((variant) => variant !== undefined);
    for (const [index, variant] of distinct.entries()) {
      progress?.('Building module revisions', index, distinct.length);
      try {
        variant.revision ??= await variant.build();
        this.built.set(variant.revision.id, variant.revision);
      } catch (error) {
        variant.problems = problemsOf(error);
      }
    }
    return plans.map((plan) => (isRendered(plan) ? withRevisions(plan, this.asked.get(plan.name) ?? []) : plan));
  }

  private variantsOf({ cluster, decisions }: RenderPlan): (Variant | undefined)[] {
    const localizationKey = JSON.stringify(localizationFor(this.source.settings, cluster.labels));
    return decisions.map(
      ({ template }) =>
        template &&
        this.variants
          .get(template, () => new Memo())
          .get(localizationKey, () => ({ build: () => this.build(template, cluster) })),
    );
  }

  private async build(template: Template, { labels }: Cluster): Promise<Revision> {
    const { settings } = this.source;
    const content = await this.contents.get(template, () => this.loader.load(template));
    return buildRevision(template, localize(content, localizationFor(settings, labels)), settings);
  }
}

function withRevisions(plan: RenderPlan, variants: (Variant | undefined)[]): ClusterPlan {
  const problems = variants.flatMap((variant) => variant?.problems ?? []);
  if (problems.length > 0) return failed(plan, problems);
  const decisions = plan.decisions.map((decision, index) => {
    const revision = variants[index]?.revision;
    return revision ? { ...decision, next: { ...decision.next, revision: revision.id } } : decision;
  });
  return { ...plan, decisions };
}
