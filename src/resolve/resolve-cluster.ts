import type { CatalogModule } from '../model/catalog.js';
import type { ModuleEntry } from '../model/cluster.js';
import { fail, type Problem, ProblemError, problemsOf } from '../problem/problem.js';
import { suggest } from '../problem/suggest.js';
import type { ModuleExpectation } from '../record/expectation.js';
import { locate, within } from '../yaml/origin.js';
import { spentApprovals } from './approvals.js';
import type { Decision } from './decision.js';
import { decideInstall, type InstallContext } from './install.js';
import { decideAbsent, type LastEntry } from './removal.js';

export interface ClusterContext extends InstallContext {
  mandatory: readonly string[];
  lastEntry: (module: string) => LastEntry;
}

/** One decision for each module that is wanted or was rendered, by name. Throws all of the cluster's problems at once. */
export function resolveCluster(previousModules: readonly ModuleExpectation[], context: ClusterContext): Decision[] {
  const entries = context.cluster.modules ?? [];
  const names = new Set([...entries, ...previousModules].map(({ name }) => name).concat(context.mandatory));
  const decisions: Decision[] = [];
  const problems: Problem[] = [];
  for (const name of [...names].sort()) {
    const named = (item: { name: string }): boolean => item.name === name;
    try {
      decisions.push(decide(name, entries.find(named), previousModules.find(named), context));
    } catch (error) {
      problems.push(...problemsOf(error));
    }
  }
  if (problems.length > 0) throw new ProblemError(...problems);
  return decisions;
}

function decide(
  name: string,
  entry: ModuleEntry | undefined,
  previous: ModuleExpectation | undefined,
  context: ClusterContext,
): Decision {
  const module = context.source.catalog.get(name);
  if (!entry && !module?.mandatory && previous) {
    // Its invalid objects may be what made it mandatory.
    if (previous.chosenBy === 'mandate' && previous.intent === 'install' && module) requireValid(module);
    return decideAbsent(previous, context.lastEntry(name), context);
  }
  // Even an unmanaged entry must name something known: a typo in it would remove the module that was meant.
  if (entry && !entry.managed && (module ?? previous)) return decideRelease(entry, previous, context);
  if (!module) {
    const message = `No ModuleTemplate is for a module "${name}". Add one, or correct the name. ${suggest(name, context.source.catalog.keys())}`;
    fail('unknown-module', message, entry && locate(entry.origin, 'name'));
  }
  requireValid(module);
  return decideInstall(module, entry, previous, context);
}

function requireValid({ problems }: CatalogModule): void {
  if (problems.length > 0) throw new ProblemError(...problems);
}

function decideRelease(
  { name, policy, origin }: ModuleEntry,
  previous: ModuleExpectation | undefined,
  context: ClusterContext,
): Decision {
  return {
    previous,
    next: {
      name,
      intent: 'release',
      version: previous?.version,
      channel: previous?.channel,
      policy,
      spentApprovals: spentApprovals(name, previous, context),
    },
    reasons: [{ text: `The spec leaves ${name} unmanaged.`, origin: within(origin, 'managed') }],
  };
}
