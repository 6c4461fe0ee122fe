import { readFileSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { REPORTS } from '../../src/author/verify/report.js';
import { openSources } from '../../src/author/verify/sources.js';
import { findSubmissions } from '../../src/author/verify/submissions.js';
import { OPTIONAL_CHECKS } from '../../src/model/settings/checks.js';
import { configMap, TestFleet } from '../support/fleet.js';

const ALL_OFF = OPTIONAL_CHECKS.flatMap((check) => ['--skip', check]);

function released() {
  const fleet = new TestFleet().module('greeter', '1.0.0').module('greeter', '1.1.0').module('other', '3.0.0');
  return fleet.channels('greeter', { regular: '1.0.0', fast: '1.1.0' }).commit();
}

async function submitted(fleet, revision = 'main') {
  const { source, base } = await openSources({ source: fleet.source, base: revision ?? undefined });
  return (await findSubmissions(source, base)).submissions.map(({ release: { template }, predecessors }) =>
    [`${template.module} ${template.version}`, ...predecessors.map((one) => one.template.version)].join(' from '),
  );
}

describe('what is verified', () => {
  test('nothing, where nothing changed but the way it is written', async () => {
    const fleet = released();
    const manifest = 'modules/greeter/manifest-1.0.0.yaml';
    fleet.write(manifest, `# A comment.\n${fleet.read(manifest)}`).cluster('dev', ['greeter']);
    expect(await submitted(fleet)).toEqual([]);
    expect(await fleet.cli('module', 'verify', '--base', 'main')).toMatchObject({
      code: 0,
      stdout: 'The gate passed: no template is new or changed.\n',
    });
  });

  test("a new version, from each of its channels' previous versions", async () => {
    const fleet = released().module('greeter', '1.2.0').channels('greeter', { regular: '1.2.0', fast: '1.2.0' });
    expect(await submitted(fleet)).toEqual(['greeter 1.2.0 from 1.0.0 from 1.1.0']);
    const list = async (flag) => (await fleet.cli('module', 'verify', '--base', 'main', flag)).stdout;
    expect(await list('--list-images')).toBe('registry.example.com/greeter:1.2.0\n');
    expect(await list('--list-modules')).toBe('greeter\n');
  });

  test('a promotion, in which no template changes', async () => {
    const fleet = released().channels('greeter', { regular: '1.1.0', fast: '1.1.0' });
    expect(await submitted(fleet)).toEqual(['greeter 1.1.0 from 1.0.0']);
  });

  test('a manifest that changes under its version', async () => {
    const fleet = released().write('modules/other/manifest-3.0.0.yaml', configMap('changed'));
    expect(await submitted(fleet)).toEqual(['other 3.0.0 from 3.0.0']);
  });

  test("a chart's file", async () => {
    const fleet = released().module('charted', '1.0.0', { resources: [{ name: 'rawManifest', link: 'chart' }] });
    fleet.write('modules/charted/chart/Chart.yaml', { apiVersion: 'v2', name: 'charted', version: '1.0.0' });
    fleet.write('modules/charted/chart/templates/map.yaml', configMap('before')).commit();
    expect(await submitted(fleet)).toEqual([]);
    fleet.write('modules/charted/chart/templates/map.yaml', configMap('after'));
    expect(await submitted(fleet)).toEqual(['charted 1.0.0 from 1.0.0']);
  });

  test('a version in no channel, which a cluster could pin', async () => {
    expect(await submitted(released().module('greeter', '1.0.5'))).toEqual(['greeter 1.0.5 from 1.0.0']);
  });

  test('a per-channel template that is replaced, and a mandate that moves', async () => {
    const fleet = new TestFleet().module('old', '1.0.0', { channel: 'fast' });
    fleet
      .module('all', '1.0.0')
      .module('all', '2.0.0')
      .channels('all', undefined, { mandatory: { version: '1.0.0' } });
    fleet.commit().remove('modules/old').module('old', '2.0.0', { channel: 'fast' });
    fleet.channels('all', undefined, { mandatory: { version: '2.0.0' } });
    expect(await submitted(fleet)).toEqual(['all 2.0.0 from 1.0.0', 'old 2.0.0 from 1.0.0']);
  });

  test('a template in a folder that is named like the output', async () => {
    const fleet = released().module('hidden', '1.0.0');
    renameSync(join(fleet.source, 'modules/hidden'), join(fleet.source, 'out'));
    expect((await fleet.cli('module', 'verify', '--base=main', '--list-modules')).stdout).toBe('hidden\n');
  });

  test('not what was merged since the branch began', async () => {
    const fleet = released();
    fleet.git('branch', 'mine');
    fleet.write('modules/other/manifest-3.0.0.yaml', configMap('theirs')).commit().git('switch', 'mine');
    expect(await submitted(fleet)).toEqual([]);
  });

  test('without a base, or before there was a fleet, every channel', async () => {
    const all = ['greeter 1.1.0 from 1.0.0', 'greeter 1.0.0', 'other 3.0.0'];
    expect(await submitted(released(), null)).toEqual(all);
    expect(await submitted(released().remove('kyma-gitops.yaml').commit().settings({}))).toEqual(all);
  });
});

describe('the gate fails', () => {
  test.each([
    [
      'a template that cannot be parsed',
      (fleet) => fleet.write('new.yaml', 'kind: ModuleTemplate\n  a: ['),
      'new.yaml:',
    ],
    ['a channel with no template', (fleet) => fleet.channels('greeter', { fast: '9.0.0' }), 'No ModuleTemplate has'],
    ['a manifest that is gone', (fleet) => fleet.remove('modules/other/manifest-3.0.0.yaml'), 'failed   render'],
  ])('for %s, even with every check off', async (_, change, message) => {
    const { code, stdout } = await change(released()).cli('module', 'verify', '--base', 'main', ...ALL_OFF);
    expect([code, stdout]).toEqual([1, expect.stringContaining(message)]);
  });

  test.each([
    [['--base', 'mian'], 1, 'no git revision "mian"'],
    [['--module', 'greter'], 1, 'Did you mean "greeter"?'],
    [['--skip', 'everything'], 2, 'Use one of'],
    [['--timeout', '5m'], 2, 'number of seconds'],
  ])('for %j', async (args, code, message) => {
    expect(await released().cli('module', 'verify', ...args)).toMatchObject({
      code,
      stderr: expect.stringContaining(message),
    });
  });
});

describe('reports', () => {
  test('each format tells a failed check from one that is not run or off', async () => {
    const fleet = released()
      .module('other', '3.1.0')
      .settings({ verify: { skip: ['upgrade'] } });
    const [markdown, junit] = [join(fleet.root, 'report.md'), join(fleet.root, 'report.xml')];
    const { code, stdout } = await fleet.cli(
      'module',
      'verify',
      '--base=main',
      '--markdown',
      markdown,
      '--junit',
      junit,
    );
    expect(code).toBe(1);
    expect(stdout).toMatch(/^ {2}not run {2}install\n +No cluster is named/m);
    expect(stdout).toContain("This change also edits the gate's own rules");
    expect(stdout).toContain('The gate failed. Checks: 1 failed, 3 not run, 2 passed, 1 off.');
    expect(readFileSync(markdown, 'utf8')).toMatch(
      /- declared: \*\*failed\*\*[^]*- install: \*\*not run\*\*[^]*- upgrade: off/,
    );
    const xml = readFileSync(junit, 'utf8');
    expect(xml).toContain('<testsuites name="module verify" tests="7" failures="1" errors="3" skipped="1">');
    expect(xml).toMatch(/name="declared"><failure [^]*name="install"><error [^]*name="upgrade"><skipped /);
  });

  test("a module's text adds no element to XML and no line to Markdown, and no token gets out", () => {
    const reportOf = (text) => ({
      passed: false,
      notes: [],
      sections: [{ title: `a${text}`, checks: [{ check: 'install', outcome: 'failed', details: [text] }] }],
    });
    const shape = (text) => [
      REPORTS.junit(reportOf(text)).replace(/&#\d+;|[^<>"&\0]/g, ''),
      REPORTS.markdown(reportOf(text)).split('\n').length,
    ];
    const pieces = fc.constantFrom('<', '>', '"', '&', '\n', '\r', '\0', '`', '# ', ']]>', '</failure>', 'a');
    fc.assert(
      fc.property(fc.string({ unit: pieces }), (text) => expect(shape(text)).toEqual(shape('plain'))),
      { seed: 6 },
    );
    for (const format of Object.values(REPORTS)) {
      expect(format(reportOf(' https://me:hunter2@example.com/a?token=hunter2'))).not.toContain('hunter2');
    }
  });
});
