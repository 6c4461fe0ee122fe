import type { KubeClient, LiveObject } from '../../kube/client.js';
import { CONTROL_LABEL, intentName } from '../../record/control.js';
import type { ModuleExpectation } from '../../record/expectation.js';
import { EXPECT_ANNOTATION } from '../../record/names.js';
import { findOverlaps } from '../../record/overlap.js';
import { CONFIG_MAPS, type ControlState, KYMAS } from '../cluster/control-state.js';
import { Waiting } from '../module/finding.js';

/** What a reconcile decided on. */
interface Orders {
  kyma: LiveObject;
  control: ControlState;
  expected: ModuleExpectation;
}

/** Watches can lag, so each write first reads the Kyma CRs, the intents and the records from the API server. */
export async function confirmOrders(
  client: KubeClient,
  { kyma, control, expected }: Orders,
  mayAct: () => boolean,
): Promise<void> {
  const [kymas, maps] = await Promise.all([
    client.list(KYMAS),
    client.list({ ...CONFIG_MAPS, labelSelector: CONTROL_LABEL }, { metadataOnly: true }),
  ]);
  const own = kymas.find(({ metadata }) => metadata.uid === kyma.metadata.uid);
  const others = kymas.filter((other) => other !== own);
  const known = new Map(control.maps.map(({ name, written }) => [name, written]));
  const standing =
    own?.metadata.annotations?.[EXPECT_ANNOTATION] === kyma.metadata.annotations?.[EXPECT_ANNOTATION] &&
    (expected.intent === 'release' || findOverlaps([expected.name], others).length === 0) &&
    maps.some(({ metadata }) => metadata.name === intentName(expected.name)) &&
    maps.every(({ metadata }) => known.get(metadata.name) === Number(metadata.resourceVersion));
  if (!standing) throw new Waiting('The engine is applying a change.');
  if (!mayAct()) throw new Waiting('This agent no longer leads.');
}
