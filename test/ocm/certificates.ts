import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { run } from '../support/process.js';
import { keyPair, writeFiles } from './support.js';

/** A root CA, and a way to issue certificates that last 30 days. Each has the files `key` and `chain`. */
export async function certificates() {
  async function issue(name, issuer, { ca = false, usage = 'codeSigning', constraint = '' } = {}) {
    const { key } = keyPair();
    const extensions = ca
      ? `keyUsage=keyCertSign\nbasicConstraints=critical,CA:TRUE${constraint}`
      : `basicConstraints=CA:FALSE\nextendedKeyUsage=${usage}`;
    const cwd = writeFiles({ extensions });
    const request = await run('openssl', ['req', '-new', '-key', key, '-subj', `/O=Example/CN=${name}`]);
    const signer = issuer ? ['-CA', issuer.chain, '-CAkey', issuer.key, '-set_serial', '1'] : ['-signkey', key];
    const args = ['x509', '-req', '-days', '30', '-extfile', 'extensions', ...signer];
    const certificate = await run('openssl', args, { cwd, input: request });
    writeFileSync(join(cwd, 'chain'), certificate + (issuer ? readFileSync(issuer.chain, 'utf8') : ''));
    return { key, chain: join(cwd, 'chain') };
  }
  return { root: await issue('root', undefined, { ca: true }), issue };
}
