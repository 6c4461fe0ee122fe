import { cli } from '../support/fleet.js';
import { installed, SATURDAY_NIGHTS } from './fleets.js';
import { named, scaler } from './objects.js';

let fleet;
beforeAll(async () => {
  const data = scaler({});
  fleet = await installed(undefined, {}, { data });
  await fleet.cluster('broken', ['keda']).cluster('gone', ['keda']).cluster('bare', []).deliver();
  fleet.release('keda', '2.0.0', undefined, { data, requiresDowntime: true }).write('policy.json', SATURDAY_NIGHTS);
  fleet.cluster('broken', ['keda', 'nope']).remove('clusters/gone.yaml');
  fleet.settings({
    maintenancePolicy: 'policy.json',
    pins: [
      {
        module: 'keda',
        version: '1.0.0',
        selector: named('b'),
        owner: 'team-b',
        expires: '2027-06-30',
        reason: 'Audit',
      },
    ],
    patches: [
      {
        module: 'keda',
        selector: named('a'),
        target: { kind: 'Deployment' },
        patch: '- {op: add, path: /spec/replicas, value: 2}',
      },
    ],
    moduleCRs: [{ module: 'keda', selector: named('a'), settings: { spec: { password: 'hunter2' } } }],
  });
});

function lineAt(source) {
  const [file, line] = source.split(':');
  return fleet.read(file).split('\n')[line - 1].trim();
}

test('gives each rule with its source line, and the end of the hold', async () => {
  const { stdout } = await fleet.run('explain', 'a', 'keda', '-o', 'json');
  const explanation = JSON.parse(stdout);
  expect(explanation).toMatchObject({
    rendered: { version: '1.0.0' },
    next: { version: '1.0.0' },
    hold: { kind: 'window', wanted: '2.0.0', until: '2027-01-09T21:00:00.000Z' },
  });
  expect(explanation.reasons.map(({ text, source }) => [text, lineAt(source)])).toEqual([
    ['The cluster follows channel regular.', 'channel: regular'],
    ['Channel regular gives keda 2.0.0.', expect.stringMatching(/regular|2\.0\.0/)],
    ['The settings patch its objects.', '- module: keda'],
    ['The settings configure the module CR.', '- module: keda'],
    [expect.stringContaining('waits for the maintenance window'), SATURDAY_NIGHTS],
  ]);
  expect(stdout).not.toContain('hunter2');
  expect((await fleet.run('explain', 'a', 'keda')).stdout).toMatch(/hold ends +Saturday 21:00 UTC/);
  expect((await fleet.run('explain', 'a', 'keda', '-o', 'markdown')).stdout).toContain(
    '- **hold ends** Saturday 21:00 UTC',
  );
});

test("reads the source from --source, and tells a pin's terms", async () => {
  const { stdout } = await cli(['explain', 'b', 'keda', '--source', fleet.source, '--out', fleet.out]);
  expect(stdout).toMatch(/next render +1\.0\.0 /);
  expect(stdout).toContain('The settings pin keda to 1.0.0 (owner team-b, expires 2027-06-30, "Audit").');
});

test.each([
  ['bare', 'keda', 0, 'The spec does not list keda'],
  ['gone', 'keda', 0, 'No Kyma spec names this cluster'],
  ['broken', 'keda', 1, 'The cluster has errors'],
  ['a', 'kead', 1, 'Did you mean "keda"?'],
  ['borken', 'keda', 1, 'Did you mean "broken"?'],
])('%s %s', async (cluster, module, expected, words) => {
  const { code, stdout, stderr } = await fleet.run('explain', cluster, module);
  expect([code, stdout + stderr]).toEqual([expected, expect.stringContaining(words)]);
});
