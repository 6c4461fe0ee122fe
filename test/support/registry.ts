import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { tempDir } from './cleanup.js';
import { freePort } from './ports.js';
import { start } from './process.js';

const username = 'tester';
const password = 'registry-test-password';
const BCRYPT_OF_PASSWORD = '$2y$04$kymagitopstestsaltvalut/P8IRuZf9x5I9OL3lfq3DSY/.wRoIW';

/**
 * An OCI registry over plain HTTP on loopback. With `auth` it demands basic authentication, and `dockerConfig`
 * is a folder for DOCKER_CONFIG that holds the credentials. That needs `describeWith('docker-registry')`.
 */
export async function startRegistry({ auth = false } = {}) {
  const host = `127.0.0.1:${await freePort()}`;
  const folder = tempDir();
  const server = auth ? startDistribution(host, folder) : start('crane', ['registry', 'serve', '--address', host]);
  await server.until(() => fetch(`http://${host}/v2/`));
  const auths = auth ? { [host]: { auth: btoa(`${username}:${password}`) } } : {};
  writeFileSync(join(folder, 'config.json'), JSON.stringify({ auths }));
  return { host, username, password, dockerConfig: folder, stop: server.stop };
}

function startDistribution(host: string, folder: string) {
  const [configFile, passwordFile] = [join(folder, 'registry.yaml'), join(folder, 'htpasswd')];
  const config = {
    version: 0.1,
    http: { addr: host },
    storage: { filesystem: { rootdirectory: join(folder, 'storage') } },
    auth: { htpasswd: { realm: 'test', path: passwordFile } },
  };
  writeFileSync(passwordFile, `${username}:${BCRYPT_OF_PASSWORD}\n`);
  writeFileSync(configFile, JSON.stringify(config));
  return start('docker-registry', ['serve', configFile]);
}
