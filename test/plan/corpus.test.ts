import { planMarkdown, planText } from '../../src/plan/index.js';
import { addCorpusModule, corpusModules } from '../support/corpus.js';
import { describeWith } from '../support/optional.js';
import { ReleasingFleet } from './fleets.js';

describeWith('corpus')('upstream upgrades', () => {
  async function upgrade(name, from, to) {
    const fleet = new ReleasingFleet().cluster('a', [name]);
    const release = (version) => {
      addCorpusModule(
        fleet,
        corpusModules().find((one) => one.name === name && one.version === version),
      );
      return fleet.channels(name, { regular: version });
    };
    await release(from).deliver();
    return release(to).plan();
  }

  test.each([
    ['keda', '1.2.0', '1.12.1', 'rights'],
    [
      'telemetry',
      '1.23.0',
      '1.69.0',
      'CustomResourceDefinition logparsers.telemetry.kyma-project.io, once it has no instances',
    ],
    ['istio', '1.8.3', '1.30.0', 'drops v1alpha1 from the CRD istios.operator.kyma-project.io'],
    ['api-gateway', '2.5.0', '3.10.0', 'moves storage to'],
    ['template-operator', '1.0.3', '1.0.6', 'deletes Deployment'],
    ['docker-registry', '0.11.0', '0.14.0', 'Default CR DockerRegistry'],
    ['nats', 'v1.0.2', '1.6.4', 'image'],
    ['serverless', '1.5.1', '1.13.0', 'image'],
    ['btp-operator', '1.1.17', '1.3.20', 'image'],
  ])('%s %s to %s', async (name, from, to, words) => {
    const plan = await upgrade(name, from, to);
    const text = planText(plan);
    expect([...plan.errors, ...plan.warnings]).toEqual([]);
    expect(text).toContain(words);
    expect(text.split('\n===')[0].split('\n').length).toBeLessThanOrEqual(48);
    expect(Buffer.byteLength(planMarkdown(plan))).toBeLessThanOrEqual(60_000);
  });
});
