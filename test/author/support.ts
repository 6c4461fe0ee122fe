import { join } from 'node:path';
import { writeFiles } from '../ocm/support.js';
import { run } from '../support/process.js';
import { startRegistry } from '../support/registry.js';

/** The path of a new module config, with these objects as its manifest. */
export function moduleConfig(name, version, objects, config = {}, files = {}) {
  const fields = { name: `example.com/module/${name}`, version, manifest: 'manifest.yaml', ...config };
  return join(writeFiles({ 'module-config.yaml': fields, 'manifest.yaml': objects, ...files }), 'module-config.yaml');
}

/** One check of a verification's only template. */
export function resultOf({ sections }, check) {
  expect(sections).toHaveLength(1);
  const { outcome, details } = sections[0].checks.find((result) => result.check === check);
  return `${outcome}: ${details.join('\n')}`;
}

export const trivyReport = (image, findings = {}, metadata = {}) =>
  JSON.stringify({
    SchemaVersion: 2,
    ArtifactName: image,
    ArtifactType: 'container_image',
    Metadata: metadata,
    Results: [
      {
        Target: image,
        Vulnerabilities: Object.entries(findings).map(([id, severity]) => ({
          VulnerabilityID: id,
          PkgName: 'openssl',
          FixedVersion: '3.0.9',
          Severity: severity,
        })),
      },
    ],
  });

// With these, cosign asks no service of Sigstore's.
const OFFLINE = ['--yes', '--use-signing-config=false', '--tlog-upload=false'];

/** A registry on loopback, with real cosign to sign what is in it. Key files are in `folder`. */
export async function startImages() {
  const { host } = await startRegistry();
  const folder = writeFiles({ 'predicate.json': '{}' });
  const options = { cwd: folder, env: { COSIGN_PASSWORD: '' } };
  const cosign = (...args) => run('cosign', args, options);
  let builds = 0;
  return {
    host,
    folder,
    cosign,
    newKey: (name) => cosign('generate-key-pair', `--output-key-prefix=${name}`),
    sign: (image, key, ...args) => cosign('sign', ...OFFLINE, `--key=${key}.key`, ...args, image),
    attest: (image, key) =>
      cosign('attest', ...OFFLINE, `--key=${key}.key`, '--predicate=predicate.json', '--type=custom', image),
    /** Each call makes another build. */
    async push(name) {
      writeFiles({ build: String(builds++) }, folder);
      await run('tar', ['-cf', 'layer.tar', 'build'], options);
      const image = `${host}/${name}`;
      const pushed = await run('crane', ['append', '--oci-empty-base', '-f', 'layer.tar', '-t', image], options);
      return { image, digest: pushed.trim().split('@')[1] };
    },
  };
}
