import { init } from '../../src/init/init.js';
import { snapshotOf } from '../rollout/snapshots.js';
import { tempDir } from '../support/cleanup.js';
import { startCluster } from '../support/cluster.js';
import { addCorpusModule, corpusModules } from '../support/corpus.js';
import { cli, configMap, git, TestFleet } from '../support/fleet.js';
import { describeWith } from '../support/optional.js';
import { run } from '../support/process.js';
import { startForge } from './forge.js';

/** A repository as `init` makes it, whose `out` is a checkout of what the jobs pushed. */
async function newRepository(provider) {
  const forge = await startForge(provider);
  const fleet = new TestFleet({}, { inGit: false }).remove('kyma-gitops.yaml');
  const args = ['init', fleet.source, '--ci', provider, '--url', forge.sshUrl, '--agent-image', forge.agentImage];
  expect(await cli(args)).toMatchObject({ code: 0 });
  const push = (branch = 'main') =>
    fleet.commit().git('push', '--quiet', '--force', forge.bare, `HEAD:refs/heads/${branch}`);
  async function renderJob(now?: string) {
    const result = await forge.runJob('render', { now });
    if (!git(forge.bare, 'branch', '--list', 'rendered')) throw new Error(result.log);
    fleet.out = tempDir();
    git(fleet.out, 'clone', '--quiet', '--branch=rendered', forge.bare, '.');
    return result;
  }
  return { forge, fleet, push, renderJob };
}

const CLUSTERS = ['dev', 'stage', 'prod'];
const WAVES = `
maintenancePolicy: policy.yaml
waves:
  - { name: canary, selector: { matchLabels: { tier: dev } }, soak: 1h }
  - { name: stage, selector: { matchLabels: { tier: stage } }, soak: 2h }
  - { name: prod }
`;

describeWith('corpus')('a new user', () => {
  test('takes a channel bump through three waves and a window with the CI job alone', async () => {
    const { forge, fleet, push, renderJob } = await newRepository('github');
    const [old, next] = ['1.2.0', '1.12.1'];
    for (const module of corpusModules().filter(({ name }) => name === 'keda')) addCorpusModule(fleet, module);
    const template = `modules/keda/template-${next}.yaml`;
    fleet.write(template, `${fleet.read(template)}  requiresDowntime: true\n`).channels('keda', { regular: old });
    for (const tier of CLUSTERS) fleet.cluster(tier, [], { labels: { tier }, skipMaintenanceWindows: tier !== 'prod' });
    fleet.write('policy.yaml', { default: { days: ['Sat'], begin: '21:00:00Z', end: '23:00:00Z' } });
    fleet.write('kyma-gitops.yaml', fleet.read('kyma-gitops.yaml') + WAVES);
    await fleet.cli('module', 'enable', 'keda', '--all');

    async function statesAt(now) {
      expect(await renderJob(now)).toMatchObject({ code: 0 });
      return CLUSTERS.map((name) => fleet.entry(name, 'keda')).map(({ hold, version }) => hold ?? version);
    }
    function reportReady(clusters, since, at) {
      fleet.write('status/fleet.json', snapshotOf(fleet, clusters, { since, at }));
      push();
      return statesAt(at);
    }

    push();
    expect(await statesAt('2027-01-08T09:00:00Z')).toEqual([old, old, old]);
    expect(await run('crane', ['digest', forge.agentImage])).toMatch(/^sha256:/);

    fleet.channels('keda', { regular: next });
    push('bump');
    const plan = await forge.runJob('plan', { request: { branch: 'bump' }, now: '2027-01-08T10:00:00Z' });
    expect(plan).toMatchObject({ code: 0 });
    expect(forge.comments).toMatchObject([{ body: expect.stringMatching(/keda.*1\.2\.0 → 1\.12\.1/) }]);

    push();
    expect(await statesAt('2027-01-08T10:00:00Z')).toEqual([next, 'wave', 'wave']);
    expect(await reportReady(['dev'], '2027-01-08T10:05:00Z', '2027-01-08T10:30:00Z')).toEqual([next, 'wave', 'wave']);
    expect(await reportReady(['dev'], '2027-01-08T10:05:00Z', '2027-01-08T11:10:00Z')).toEqual([next, next, 'wave']);
    const soaked = [['dev', 'stage'], '2027-01-08T11:15:00Z', '2027-01-09T20:30:00Z'];
    expect(await reportReady(...soaked)).toEqual([next, next, 'window']);
    // The schedule's run, with no commit.
    expect(await statesAt('2027-01-09T21:07:00Z')).toEqual([next, next, next]);
  }, 300_000);
});

let cluster;
const throwaway = () => (cluster ??= startCluster({ controllers: true }));

describe.each(['github', 'gitlab'] as const)('the jobs for %s', (provider) => {
  test('keep one comment current, and push the good clusters before they fail for a bad one', async () => {
    const { forge, fleet, push, renderJob } = await newRepository(provider);
    const others = Array.from({ length: 120 }, () => ({ user: {}, author: {}, body: '<!-- kyma-gitops plan -->' }));
    forge.comments.push(...structuredClone(others));
    const planJob = () => (push('change'), forge.runJob('plan', { request: { branch: 'change' } }));
    push();
    fleet.cluster('good', ['hello']);
    expect(await planJob()).toMatchObject({ code: 0 });
    fleet.cluster('bad', ['helo']);
    expect(await planJob()).toMatchObject({ code: 1 });
    expect(forge.comments).toMatchObject([...others, { body: expect.stringContaining('Did you mean') }]);

    push();
    expect(await renderJob()).toMatchObject({ code: 1, log: expect.stringContaining('clusters/bad.yaml:') });
    expect(fleet.entry('good', 'hello').version).toBe('1.0.0');
  }, 300_000);

  test('gate a module on the compliance box and on its images, and let other changes pass', async () => {
    const { forge, fleet, push } = await newRepository(provider);
    await init(fleet.source, { ci: provider, owners: ['@example/platform'] });
    const template = fleet.read(
      provider === 'github' ? '.github/pull_request_template.md' : '.gitlab/merge_request_templates/Default.md',
    );
    const ticked = template.replace('[ ]', '[x]').replaceAll('\n', '\r\n');
    // There is no Docker here. The scanner's stand-in fails, which must fail the job; kind's gives a real API server.
    const scanner = 'echo "scanning $*" >&2; exit 3';
    const kind = `mkdir -p ~/.kube; sed 's/"test"/"kind-verify"/g' '${(await throwaway()).kubeconfig}' > "\${KUBECONFIG:-$HOME/.kube/config}"`;
    const verifyJob = (description) =>
      forge.runJob('verify', {
        request: { branch: 'change', description },
        programs: { docker: scanner, grype: scanner, kind },
      });
    push();
    fleet.cluster('other', ['hello']);
    push('change');
    expect(await verifyJob(template)).toMatchObject({ code: 0 });

    fleet.module('greeter', '1.0.0');
    push('change');
    for (const description of [template, `<!--\n${ticked.replace('-->', '')}`]) {
      expect(await verifyJob(description)).toMatchObject({ code: 1, log: expect.stringContaining('- [x] I confirm') });
    }
    const { code, log } = await verifyJob(`${ticked}'"\n$(echo ran >&2) \`echo ran >&2\``);
    expect({ code, log }).toMatchObject({
      code: 3,
      log: expect.stringContaining('registry:registry.example.com/greeter:1.0.0'),
    });
    expect(log).not.toMatch(/^ran$/m);

    fleet.module('greeter', '1.0.0', { objects: [configMap('greeter')] });
    push('change');
    expect(await verifyJob(ticked)).toMatchObject({ code: 0, log: expect.stringMatching(/greeter[^]*install/) });
  }, 300_000);
});
