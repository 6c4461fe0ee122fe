import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { hasMovingTag } from '../../src/author/verify/image-checks.js';
import { verifyModules } from '../../src/author/verify/verify.js';
import { writeTemplate } from '../../src/author/write-template.js';
import { OPTIONAL_CHECKS } from '../../src/model/settings/checks.js';
import { writeFiles } from '../ocm/support.js';
import { deployment, TestFleet } from '../support/fleet.js';
import { freePort } from '../support/ports.js';
import { run } from '../support/process.js';
import { moduleConfig, resultOf, startImages, trivyReport } from './support.js';

const IMAGE = 'registry.example.com/team/greeter:1.0.0';
const DIGEST = `sha256:${'ab'.repeat(32)}`;

async function fleetWith(image, verify = {}) {
  const fleet = new TestFleet({ verify }, { inGit: false });
  await writeTemplate(moduleConfig('greeter', '1.0.0', [deployment('greeter', image)]), { to: fleet.source });
  return fleet;
}

/** Runs only the checks named, and tells of the last. */
async function check(fleet, checks, options = {}) {
  const skip = OPTIONAL_CHECKS.filter((name) => !checks.includes(name));
  const verification = await verifyModules({ source: fleet.source, skip, ...options });
  const result = resultOf(verification, checks.at(-1));
  expect(verification.passed).toBe(result.startsWith('passed'));
  return result;
}

describe('declared', () => {
  test.each([
    ['another image', (text) => `${text}---\n${JSON.stringify(deployment('extra', 'example.com/extra:1.0.0'))}`],
    ['another tag', (text) => text.replace('greeter:1.0.0', 'greeter:1.0.1')],
    ['another digest', (text) => text.replace('greeter:1.0.0', `greeter:1.0.0@${DIGEST}`)],
  ])('fails once the manifest has %s', async (_, edit) => {
    const fleet = await fleetWith(IMAGE);
    expect(await check(fleet, ['declared'])).toBe('passed: ');
    const manifest = 'modules/greeter/greeter-1.0.0-manifest.yaml';
    fleet.write(manifest, edit(fleet.read(manifest)));
    expect(await check(fleet, ['declared'])).toMatch(/^failed: \S+ is not in the descriptor/);
  });

  test('fails for a template with no descriptor', async () => {
    expect(await check(new TestFleet().module('greeter', '1.0.0'), ['declared'])).toMatch(/^failed/);
  });
});

describe('tags', () => {
  const moving = ['', ':latest', ':main', ':stable', ':1', ':v1.25', ':1.25-alpine', ':1.2.3-SNAPSHOT', ':defaced'];
  test.each(moving)('nginx%s moves', (tag) => expect(hasMovingTag(`nginx${tag}`)).toBe(true));
  const fixed = [':1.2.3', ':v1.2.3-alpine', ':v20240102-9f2c1ab0', ':9f2c1ab', ':sha-9f2c1ab', `:latest@${DIGEST}`];
  test.each(fixed)('nginx%s stays', (tag) => expect(hasMovingTag(`nginx${tag}`)).toBe(false));

  test('a moving one fails the gate', async () => {
    expect(await check(await fleetWith('example.com/greeter:main'), ['tags'])).toMatch(/^failed: \S+:main has a tag/);
  });
});

describe('vulnerabilities', () => {
  const scan = async (reports, { image = IMAGE, now = '2027-03-01T23:59:00Z', ...policy } = {}) => {
    const folder = writeFiles(Object.fromEntries(reports.map((text, index) => [`${index}.json`, text])));
    return check(await fleetWith(image, policy), ['vulnerabilities'], { reports: [folder], now: new Date(now) });
  };
  const high = trivyReport(IMAGE, { 'CVE-2026-1': 'HIGH', 'CVE-2026-2': 'MEDIUM' });
  const grype = (target, severity = 'Critical', type = 'image') =>
    JSON.stringify({
      source: { type, target },
      matches: [
        {
          vulnerability: { id: 'GHSA-xxxx', severity, fix: { versions: [] } },
          relatedVulnerabilities: [{ id: 'CVE-2026-1' }],
          artifact: { name: 'stdlib' },
        },
      ],
    });

  test('only what is above the set severity fails', async () => {
    expect(await scan([high])).toMatch(/^failed: \S+ has CVE-2026-1 \(high\) in openssl, fixed in 3.0.9[^\n]*$/);
    expect(await scan([high], { maxSeverity: 'high' })).toBe('passed: ');
    expect(await scan([high], { maxSeverity: 'low' })).toMatch(/^failed: .*CVE-2026-1.*\n.*CVE-2026-2/);
    expect(await scan([grype({ userInput: IMAGE }, 'Unknown')], { maxSeverity: 'low' })).toMatch(/^failed/);
    expect(await scan([grype({ userInput: IMAGE }, 'Negligible')], { maxSeverity: 'low' })).toMatch(/^passed/);
  });

  test('a clean report does not hide a finding in another', async () => {
    expect(await scan([trivyReport(IMAGE), grype({ userInput: `registry:${IMAGE}` })])).toMatch(/^failed: .*GHSA/);
  });

  test('an exception holds through its last day, for its images, under any id of the fault', async () => {
    const exceptions = [{ id: 'CVE-2026-1', image: 'registry.example.com/team', expires: '2027-03-01' }];
    expect(await scan([high], { exceptions })).toMatch(/^passed: .* accepted until 2027-03-01/);
    expect(await scan([grype({ userInput: IMAGE })], { exceptions })).toMatch(/^passed/);
    expect(await scan([high], { exceptions, now: '2027-03-02T00:00:00Z' })).toMatch(
      /^failed: .* expired on 2027-03-01/,
    );
    const elsewhere = [{ ...exceptions[0], image: 'registry.example.com/tea' }];
    expect(await scan([high], { exceptions: elsewhere })).toMatch(/^failed/);
  });

  test.each([
    ['no report', []],
    ['another tag', [trivyReport(IMAGE.replace('1.0.0', '0.9.0'))]],
    ['another repository', [trivyReport(IMAGE.replace('team', 'other'))]],
    ['a folder of that name', [grype(IMAGE, 'Low', 'directory')]],
    ['a report that is cut short', [trivyReport(IMAGE), high.slice(0, -9)]],
    ['an empty file', [trivyReport(IMAGE), '']],
    ['SARIF', ['{"version": "2.1.0", "runs": []}']],
  ])('with %s it is not run', async (_, reports) => expect(await scan(reports)).toMatch(/^not run/));

  test("a digest needs a report of that digest, and Docker Hub's names are one", async () => {
    const image = `${IMAGE}@${DIGEST}`;
    expect(await scan([trivyReport(IMAGE)], { image })).toMatch(/^not run/);
    const RepoDigests = [`registry.example.com/team/greeter@${DIGEST}`];
    expect(await scan([trivyReport(IMAGE, {}, { RepoDigests })], { image })).toMatch(/^passed/);
    const hub = `\ufeff${trivyReport('index.docker.io/library/nginx:1.2.3')}`;
    expect(await scan([hub], { image: 'nginx:1.2.3' })).toMatch(/^passed/);
  });
});

describe('signatures', () => {
  const OLD_FORMAT = '--new-bundle-format=false';
  let images;
  beforeAll(async () => {
    images = await startImages();
    for (const name of ['release', 'spare', 'stranger']) await images.newKey(name);
  });
  const pem = (file) => readFileSync(join(images.folder, file), 'utf8');
  const signedFleet = async (image) =>
    (await fleetWith(image, { keys: ['spare.pub', 'release.pub'] }))
      .write('spare.pub', pem('spare.pub'))
      .write('release.pub', pem('release.pub').replaceAll('\n', '\r\n'));
  const verdict = async (image) => check(await signedFleet(image), ['signatures']);

  test.each([[[]], [[OLD_FORMAT]]])('an approved key passes and another fails, signed with %j', async (format) => {
    const { image } = await images.push('keyed:1.0.0');
    await images.sign(image, 'stranger', ...format);
    expect(await verdict(image)).toMatch(/^failed: \S+ is not signed by an approved key/);
    await images.sign(image, 'release', ...format);
    expect(await verdict(image)).toBe('passed: ');
  });

  test('an attestation is no signature, and hides none of the older format', async () => {
    const { image } = await images.push('attested:1.0.0');
    expect(await verdict(image)).toMatch(/^failed: .*no signatures found/);
    await images.attest(image, 'release');
    expect(await verdict(image)).toMatch(/^failed: .*only an attestation/);
    await images.sign(image, 'release', OLD_FORMAT);
    expect(await verdict(image)).toBe('passed: ');
  });

  test('a report of what the tag named before is not taken', async () => {
    const old = await images.push('rebuilt:1.0.0');
    const { image, digest } = await images.push('rebuilt:1.0.0');
    await images.sign(image, 'release');
    const scan = async (scanned) => {
      const report = trivyReport(image, {}, { RepoDigests: [`${images.host}/rebuilt@${scanned}`] });
      const reports = [writeFiles({ 'report.json': report })];
      return check(await signedFleet(image), ['signatures', 'vulnerabilities'], { reports });
    };
    expect(await scan(old.digest)).toMatch(/^not run: \S+ is of another build/);
    expect(await scan(digest)).toBe('passed: ');
  });

  test('it is not run without a signer, a readable key or the registry', async () => {
    const image = `127.0.0.1:${await freePort()}/greeter:1.0.0`;
    expect(await check(await fleetWith(image), ['signatures'])).toMatch(/^not run: No signer is approved/);
    expect(await verdict(image)).toMatch(/^not run: cosign could not check .*connection refused/);
    const fleet = (await signedFleet(image)).write('spare.pub', pem('spare.key'));
    expect(await check(fleet, ['signatures'])).toMatch(/^not run: spare.pub:1:1: This is not a public key/);
    expect(await check(fleet.remove('spare.pub'), ['signatures'])).toMatch(/^not run: kyma-gitops.yaml:\d+:\d+: There/);
  });

  describe('by a CA', () => {
    const certify = (name, issuer, ...extensions) =>
      run(
        'openssl',
        [
          ...['req', '-x509', '-newkey', 'ec', '-pkeyopt', 'ec_paramgen_curve:P-256', '-nodes', '-subj', `/CN=${name}`],
          ...['-keyout', `${name}.secret`, '-out', `${name}.pem`],
          ...(issuer ? ['-CA', `${issuer}.pem`, '-CAkey', `${issuer}.secret`] : []),
          ...['extendedKeyUsage=codeSigning', ...extensions].flatMap((extension) => ['-addext', extension]),
        ],
        { cwd: images.folder },
      );
    beforeAll(async () => {
      for (const root of ['root', 'other']) await certify(root);
      await certify('issuing', 'root');
      const usage = ['basicConstraints=CA:FALSE', 'keyUsage=digitalSignature'];
      await certify('signer', 'issuing', 'subjectAltName=email:release@example.com', ...usage);
      await images.cosign('import-key-pair', '--yes', '--key=signer.secret', '--output-key-prefix=signer');
      writeFiles({ 'chain.pem': pem('issuing.pem') + pem('root.pem') }, images.folder);
    });

    test.each([[[]], [[OLD_FORMAT]]])('needs that CA and that identity, signed with %j', async (format) => {
      const { image } = await images.push('certified:1.0.0');
      await images.sign(image, 'signer', '--certificate=signer.pem', '--certificate-chain=chain.pem', ...format);
      const by = async (ca, identity) =>
        check((await fleetWith(image, { authorities: [{ ca: 'ca.pem', identity }] })).write('ca.pem', ca), [
          'signatures',
        ]);
      expect(await by(pem('other.pem') + pem('chain.pem'), 'release@example.com')).toBe('passed: ');
      expect(await by(pem('chain.pem'), 'other@example.com')).toMatch(/^failed/);
      expect(await by(pem('other.pem'), 'release@example.com')).toMatch(/^failed/);
    });
  });
});
