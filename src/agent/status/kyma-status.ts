import type { KymaStatus } from '../../model/kyma-schema.js';
import { recordName } from '../../record/control.js';
import { canonicalJson, digestOf } from '../../record/digest.js';
import { listAt, textAt } from '../../record/fields.js';
import { AGENT_NAMESPACE, EXPECT_ANNOTATION, KYMA_API_VERSION } from '../../record/names.js';
import type { ObjectIdentity } from '../../record/object.js';
import { describeOverlap } from '../../record/overlap.js';
import {
  type Condition,
  HEALTHY_BUT_HELD,
  HEARTBEAT_CONDITION,
  type ModuleStatus,
  OBSERVED_CONDITION,
  type State,
} from '../../record/status.js';
import { type Finding, worstOf } from '../module/finding.js';
import type { ModuleResult, Observation } from './observation.js';

export const SPEC_CONDITION = 'SpecFromGit';
const EDITED =
  'The spec was edited in the cluster. Such an edit has no effect, and the engine reverts it. Make it in git.';
const UNREADABLE = `The annotation ${EXPECT_ANNOTATION} cannot be read, so nothing is changed. Let the engine restore it, or upgrade the agent.`;
const LONGEST_MESSAGE = 2000;

export function previousStatus({ kyma }: Pick<Observation, 'kyma'>): KymaStatus {
  return kyma.status ?? {};
}

/** The status for an observation, with a heartbeat at `now`. */
export function statusOf(observation: Observation, now: string): KymaStatus {
  const { kyma, expectation } = observation;
  const previous = previousStatus(observation);
  const listed = new Set(listAt(kyma.spec, 'modules').map((entry) => textAt(entry, 'name')));
  const modules = observation.modules
    .filter(({ name, state }) => state !== 'Unmanaged' || listed.has(name))
    .map((result) => moduleStatus(result, observation))
    .sort((a, b) => (a.name < b.name ? -1 : 1));
  // Under upstream's CRD, server-side apply removes the list along with its last entry.
  const spec = { ...(kyma.spec as object), modules: listAt(kyma.spec, 'modules') };
  const edited = expectation !== undefined && digestOf(spec) !== expectation.specDigest;
  const { state, message = 'All modules are ready.' } = worstOf([
    ...(expectation ? [] : [{ state: 'Error', message: UNREADABLE } as const]),
    ...(expectation?.notice ? [expectation.notice] : []),
    ...(edited ? [{ state: 'Warning', message: EDITED } as const] : []),
    { state: 'Ready' },
    ...modules.map(contribution),
  ]);
  const healthy = modules.every((module) => module.state === 'Ready' || module.state === 'Unmanaged');
  const condition = (type: string, holds: boolean, text: string): Condition => {
    const status = holds ? 'True' : 'False';
    const earlier = previous.conditions?.find((one) => one.type === type && one.status === status);
    const lastTransitionTime = type === HEARTBEAT_CONDITION ? now : (earlier?.lastTransitionTime ?? now);
    // lifecycle-manager gives every condition this reason.
    return {
      type,
      status,
      reason: 'Ready',
      message: text,
      lastTransitionTime,
      observedGeneration: kyma.metadata.generation,
    };
  };
  const status: KymaStatus = {
    state,
    activeChannel:
      ['Ready', 'Warning'].includes(state) && !edited ? textAt(kyma.spec, 'channel') : previous.activeChannel,
    lastOperation: {
      operation: shortened(expectation?.paused ? `Paused by skip-reconciliation. ${message}` : message),
    },
    conditions: [
      condition(
        'Modules',
        healthy && !!expectation,
        healthy && expectation ? 'All modules are ready.' : 'Not all modules are ready.',
      ),
      condition(SPEC_CONDITION, !edited, edited ? EDITED : 'The spec is as rendered from git.'),
      condition(
        OBSERVED_CONDITION,
        !!expectation,
        expectation ? `This status answers expectation ${digestOf(expectation)}.` : UNREADABLE,
      ),
      condition(HEARTBEAT_CONDITION, true, 'The agent was alive at lastTransitionTime.'),
    ],
    modules,
  };
  const lastUpdateTime = (isSameReport(status, previous) && previous.lastOperation?.lastUpdateTime) || now;
  return { ...status, lastOperation: { operation: status.lastOperation?.operation ?? '', lastUpdateTime } };
}

/** Whether two statuses differ in their times at most. */
export function isSameReport(a: KymaStatus, b: KymaStatus): boolean {
  const timeless = ({ lastOperation, conditions = [], modules = [], ...rest }: KymaStatus): string =>
    canonicalJson([
      rest,
      lastOperation?.operation,
      modules,
      conditions.map(({ lastTransitionTime, ...condition }) => condition),
    ]);
  return timeless(a) === timeless(b);
}

/** As in lifecycle-manager, a module that is being deleted makes the Kyma CR Processing. */
function contribution({ name, state, message }: ModuleStatus): Finding {
  if (state === 'Ready' || state === 'Unmanaged') return { state: 'Ready' };
  return { state: state === 'Deleting' ? 'Processing' : (state as State), message: `${name}: ${message ?? state}` };
}

function moduleStatus(result: ModuleResult, observation: Observation): ModuleStatus {
  const { name, expected, observed, moduleCR } = result;
  const { state, message } = qualified(result, observation);
  const reference = ({ apiVersion, kind, namespace, name }: ObjectIdentity): ModuleStatus['manifest'] => ({
    apiVersion,
    kind,
    metadata: { name, namespace },
  });
  return {
    name,
    state,
    message: message && shortened(message),
    version: observed?.version ?? expected?.version,
    channel: expected?.channel,
    maintenance: expected?.hold === 'window',
    resource: moduleCR && reference(moduleCR),
    ...(observed && {
      fqdn: observed.component,
      ocmComponentName: observed.component,
      template: reference({ apiVersion: KYMA_API_VERSION, kind: 'ModuleTemplate', ...observed.template }),
      manifest: reference({
        apiVersion: 'v1',
        kind: 'ConfigMap',
        namespace: AGENT_NAMESPACE,
        name: recordName(name, observed.revision),
      }),
    }),
  };
}

/** Adds the renderer's hold, and any overlap, to what the agent saw. */
function qualified({ name, state, message, expected }: ModuleResult, { overlaps }: Observation): Finding {
  const overlap = overlaps.find(({ module }) => module === name);
  const held = expected?.hold !== undefined && expected.hold !== 'window' && expected.hold !== 'wave';
  const sentences = [
    ...(overlap ? [describeOverlap(overlap)] : held && state === 'Ready' ? [HEALTHY_BUT_HELD] : []),
    ...(state === 'Ready' ? [expected?.message, message] : [message, expected?.message]),
  ];
  const warns = overlap !== undefined || (held && state !== 'Deleting');
  return {
    state: warns && state !== 'Error' ? 'Warning' : state,
    message: sentences.filter(Boolean).join(' ') || undefined,
  };
}

export function shortened(message: string, longest = LONGEST_MESSAGE): string {
  // Cutting a surrogate pair would leave text that the API server stores differently, and a write on every reconcile.
  return message.length > longest ? `${message.slice(0, longest - 3).replace(/[\ud800-\udbff]$/, '')}...` : message;
}
