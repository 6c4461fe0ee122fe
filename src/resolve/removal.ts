import type { Cluster } from '../model/cluster.js';
import { compareVersions } from '../model/version.js';
import type { CustomResourcePolicy, ModuleExpectation } from '../record/expectation.js';
import { within } from '../yaml/origin.js';
import { type Approval, approvalsFor } from './approvals.js';
import { chooseVersion } from './choose-version.js';
import { type Decision, hold, type Reason, remembered } from './decision.js';
import { closedGate } from './gates.js';
import type { InstallContext } from './install.js';

/** More removals than this in one run need approval. */
export const MOST_UNAPPROVED_REMOVALS = 10;

const LASTING_DOUBTS = {
  many: `one run would have removed more than ${MOST_UNAPPROVED_REMOVALS} modules`,
  'no-list': 'spec.modules went missing or null, which is not the same as "modules: []"',
};

/**
 * A vanished entry as the source last had it. `unchanged` if no commit since the last render touched it, and
 * `unknown` if that history is missing or unreadable.
 */
export type LastEntry = { managed: boolean; policy: CustomResourcePolicy } | 'unchanged' | 'unknown';

/** For a module that was rendered before, and that nothing asks for now. */
export function decideAbsent(previous: ModuleExpectation, last: LastEntry, context: InstallContext): Decision {
  const { source, cluster } = context;
  const { name } = previous;
  const origin = within(cluster.origin, 'spec', 'modules');
  const policy = typeof last === 'object' ? last.policy : previous.policy;
  const marker = { ...remembered(previous), revision: undefined, policy, spentApprovals: previous.spentApprovals };

  if (previous.intent === 'release' || (typeof last === 'object' && !last.managed)) {
    const text = `${name} was unmanaged when it left the spec, so it stays in the cluster.`;
    return { previous, next: { ...marker, intent: 'release' }, reasons: [{ text, origin }] };
  }

  const approvals = approvalsFor(source.settings, cluster, previous);
  const decision: Decision = {
    previous,
    next: { ...marker, intent: 'remove', deleteVolumes: approvals.some(({ rule }) => rule.deleteVolumes) || undefined },
    reasons: [
      { text: `The spec no longer lists ${name}.`, origin },
      ...approvals.map((approval) => ({ text: 'The settings approve its removal.', origin: approval.origin })),
    ],
  };
  if (previous.intent === 'remove') return withUpgrade(decision, approvals, context);

  if (source.unreadable.length > 0) {
    const held = hold(decision, 'source', {
      text: `${name} is not removed while a source file is unreadable. Fix that file.`,
      origin,
    });
    return { ...held, next: { ...held.next, needsApproval: previous.needsApproval } };
  }
  if (approvals.length > 0) return withUpgrade(decision, approvals, context);
  if (previous.needsApproval === 'many') return holdForApproval(decision, 'many', cluster);
  // A list that starts afresh with other modules says nothing about the lost ones. Only an empty one does.
  if (!cluster.modules || (previous.needsApproval === 'no-list' && cluster.modules.length > 0)) {
    return holdForApproval(decision, 'no-list', cluster);
  }
  const doubt = doubtAbout(previous, last, cluster);
  return doubt ? hold(decision, 'removal', heldRemoval(decision, doubt, cluster)) : decision;
}

/** Whether this run would start a removal that nobody approved. */
export function isUnapprovedRemoval(
  { previous, next }: Decision,
  { source, cluster }: Pick<InstallContext, 'source' | 'cluster'>,
): boolean {
  return (
    next.intent === 'remove' &&
    previous?.intent === 'install' &&
    approvalsFor(source.settings, cluster, previous).length === 0
  );
}

/** The mark makes the hold last: approving some of the removals must not let the rest through. */
export function holdForApproval(decision: Decision, cause: keyof typeof LASTING_DOUBTS, cluster: Cluster): Decision {
  const held = hold(decision, 'removal', heldRemoval(decision, LASTING_DOUBTS[cause], cluster));
  return { ...held, next: { ...held.next, needsApproval: cause } };
}

function doubtAbout(previous: ModuleExpectation, last: LastEntry, cluster: Cluster): string | undefined {
  if (previous.chosenBy === 'mandate') return 'it was mandatory';
  if (cluster.catalog) return 'a component leaves a landscape only with approval';
  if (last === 'unknown') {
    return 'the git history since the last render is missing or unreadable, and it may have been unmanaged there';
  }
  return undefined;
}

function heldRemoval({ next: { name, spentApprovals } }: Decision, doubt: string, cluster: Cluster): Reason {
  const entry = spentApprovals
    ? 'its entry under removals: is older than this install, so give that a new reason'
    : 'approve it under removals: in the settings';
  return {
    text: `${name} stays installed: ${doubt}. To remove it, run \`kyma-gitops module disable ${name} --cluster NAME\`, or ${entry}. To keep it, list it in the spec.`,
    origin: within(cluster.origin, 'spec', 'modules'),
  };
}

function withUpgrade(decision: Decision, approvals: Approval[], context: InstallContext): Decision {
  const approval = approvals.find(({ rule }) => rule.upgrade);
  if (!approval) return decision;
  const text = 'The removal is paused, so that the operator can be upgraded.';
  return pauseForUpgrade(decision, { text, origin: within(approval.origin, 'upgrade') }, context);
}

/** An engine that still applied the revision would restore whatever the agent deleted. So it is one or the other. */
export function pauseForUpgrade(
  decision: Decision,
  why: Reason,
  { source, cluster }: Pick<InstallContext, 'source' | 'cluster'>,
): Decision {
  const { next, previous, reasons } = decision;
  const module = (cluster.catalog ?? source.catalog).get(next.name);
  const paused = [...reasons, why];
  const stay = { ...decision, next: { ...next, revision: previous?.revision }, reasons: paused };
  if (!module || module.problems.length > 0) return stay;

  const entry = {
    name: next.name,
    channel: next.channel,
    managed: true,
    policy: next.policy,
    origin: why.origin ?? cluster.origin,
  };
  const { template, reasons: choice } = chooseVersion(module, cluster, entry);
  const isDowngrade = next.version !== undefined && compareVersions(template.version, next.version) < 0;
  if (isDowngrade || closedGate(module, template, cluster)) return stay;
  return { previous, template, next: { ...next, version: template.version }, reasons: [...paused, ...choice] };
}
