import { schemaProblems } from '../manifest/cr-schema.js';
import { identityOf } from '../manifest/kinds.js';
import { objectProblems } from '../manifest/object-rules.js';
import { completeModuleCR, kindsOf } from '../manifest/prepare.js';
import { Memo } from '../memo/memo.js';
import type { Cluster } from '../model/cluster.js';
import { describeException, type Exception, exceptionsIn } from '../model/exceptions.js';
import type { Settings } from '../model/settings/settings.js';
import { fail, type Problem, ProblemError, problemsOf } from '../problem/problem.js';
import { canonicalJson } from '../record/digest.js';
import type { ModuleCRConfig } from '../record/expectation.js';
import { identityKey, isRecord, type KubeObject, valueAt } from '../record/object.js';
import type { Revision } from '../render/revision.js';
import { locate, within } from '../yaml/origin.js';
import type { RenderPlan } from './cluster-plan.js';
import { type Decision, type Reason, withReasons } from './decision.js';
import type { RevisionLookup } from './revision-lookup.js';

// All of a cluster's modules share one annotation, and an object's annotations hold 256 KiB.
const MOST_BYTES = 16 * 1024;

type Entry = Exception<'moduleCRs'>;

/** The replacement among these entries, as it is written. */
export function replacementIn(entries: readonly Entry[]): KubeObject | undefined {
  const cr = entries.findLast(({ rule }) => rule.replacement)?.rule.replacement;
  return cr && { ...cr, metadata: { name: '', ...cr.metadata } };
}

/** Gives each module the CR settings and the replacement CR that pick its cluster. Comes after every hold. */
export class ModuleCRs {
  private readonly configs = new Memo<string, ModuleCRConfig>();

  constructor(
    private readonly settings: Settings,
    private readonly revisions: RevisionLookup,
  ) {}

  /** Throws a `ProblemError` for an entry that does not fit the revision which the source asks for. */
  configure(decision: Decision, { cluster }: RenderPlan): Decision {
    const { next, previous } = decision;
    if (next.intent !== 'install' || (!this.settings.moduleCRs && !previous?.moduleCR)) return decision;
    const asked = this.revisions.askedBy(cluster.name, next.name);
    // Also under a hold: a fault must show now, and not on the night of the window.
    const wanted = asked && this.configFor(asked, cluster);
    const moduleCR = asked?.id === next.revision ? wanted : this.whileHeld(decision, cluster);
    if (!moduleCR) return decision;

    const added = this.entriesFor(next.name, next.version, cluster).map((entry): Reason => {
      const what = entry.rule.replacement ? 'replace the default CR' : 'configure the module CR';
      return { text: describeException(`The settings ${what}`, entry), origin: entry.origin };
    });
    return withReasons({ ...decision, next: { ...next, moduleCR } }, added);
  }

  /** Settings take effect at once if they fit the revision that stays. Otherwise they wait with the upgrade. */
  private whileHeld({ next, previous }: Decision, cluster: Cluster): ModuleCRConfig | undefined {
    const revision = this.revisions.of(next);
    try {
      const config = revision && this.configFor(revision, cluster);
      if (!revision || !config?.replacement) return config;
      // The agent has rights only on the CRs that this revision was built for.
      const kinds = kindsOf(revision.objects, this.settings);
      const keyOf = (cr: KubeObject | undefined): unknown => cr && identityKey(identityOf(cr, kinds));
      const granted = [revision.defaultCR, previous?.moduleCR?.replacement].map(keyOf);
      if (granted.includes(keyOf(config.replacement))) return config;
    } catch (error) {
      problemsOf(error);
    }
    return previous?.moduleCR;
  }

  private entriesFor(module: string, version: string | undefined, { labels }: Cluster): Entry[] {
    return exceptionsIn(this.settings).find('moduleCRs', module, labels, version);
  }

  private configFor(revision: Revision, cluster: Cluster): ModuleCRConfig | undefined {
    const entries = this.entriesFor(revision.module, revision.version, cluster);
    if (entries.length === 0) return undefined;
    return this.configs.get(`${revision.id} ${entries.map(({ index }) => index).join()}`, () =>
      this.build(revision, entries),
    );
  }

  private build({ module, version, objects, defaultCR }: Revision, entries: Entry[]): ModuleCRConfig {
    const position = (): ReturnType<typeof locate> | undefined => entries[0] && locate(entries[0].origin);
    const given = replacementIn(entries);
    const replacement = given && completeModuleCR(given, kindsOf(objects, this.settings));
    const cr =
      replacement ??
      defaultCR ??
      fail(
        'no-module-cr',
        `${module} ${version} has no default CR for these settings. Give it a replacement.`,
        position(),
      );

    const replacing = entries.findLast(({ rule }) => rule.replacement);
    const problems = entries.flatMap((entry): Problem[] => {
      const { settings } = entry.rule;
      const check = (key: string, patch?: object): Problem[] => {
        const origin = within(entry.origin, key);
        const unfit = schemaProblems(cr, objects, origin, patch).map((problem) => ({
          ...problem,
          code: 'invalid-module-cr',
          message: `This does not fit the CRD of ${module} ${version}: ${problem.message}`,
        }));
        const object = merge(cr, patch ?? {}) as KubeObject;
        return [
          ...unfit,
          ...objectProblems({ object, origin }, this.settings.allowSecrets ?? []).filter(isAboutSecret),
        ];
      };
      return [...(entry === replacing ? check('replacement') : []), ...(settings ? check('settings', settings) : [])];
    });
    if (problems.length > 0) throw new ProblemError(...problems);

    const layers = entries.flatMap(({ rule }) => (rule.settings ? [rule.settings] : []));
    const config = { replacement, settings: layers.length > 0 ? layers.reduce(merge) : undefined };
    if (Buffer.byteLength(canonicalJson(config)) <= MOST_BYTES) return config;
    const message = `The CR configuration of ${module} is larger than ${MOST_BYTES / 1024} KiB. Put what all clusters share into the template's spec.data.`;
    return fail('too-large', message, position());
  }
}

// No engine applies a module CR, so their switches do no harm there.
const isAboutSecret = ({ code }: Problem): boolean => code === 'secret-data';

/** One merge patch after another. A null stays, so that it still removes the field from the CR. */
function merge(first: Record<string, unknown>, second: object): Record<string, unknown> {
  const merged = Object.entries(second).map(([key, value]: [string, unknown]) => {
    const old = valueAt(first, key);
    return [key, isRecord(old) && isRecord(value) ? merge(old, value) : value];
  });
  return { ...first, ...(Object.fromEntries(merged) as object) };
}
