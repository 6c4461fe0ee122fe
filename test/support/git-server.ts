import { spawn } from 'node:child_process';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { tempDir } from './cleanup.js';
import { serveHttp } from './ports.js';
import { run } from './process.js';

/**
 * Git's smart HTTP protocol on loopback, for fetch and push. `credentials` is `user:password`.
 * It answers from the test's own process, so a synchronous git call to it would never return.
 */
export async function startGitServer({ credentials = '' } = {}) {
  const root = tempDir();
  let bytesSent = 0;
  const url = await serveHttp(async (request, response) => {
    if (credentials && request.headers.authorization !== `Basic ${btoa(credentials)}`) {
      response.writeHead(401, { 'www-authenticate': 'Basic realm="git"' }).end();
      return;
    }
    const sent = await answer(root, request, response);
    bytesSent += sent;
  });
  return {
    /** A new bare repository, whose default branch is `main`. */
    async createRepository(name: string) {
      const folder = join(root, `${name}.git`);
      await run('git', ['init', '--bare', '--initial-branch=main', folder]);
      await run('git', ['config', 'http.receivepack', 'true'], { cwd: folder });
      return { url: `${url}/${name}.git`, folder };
    },
    bytesSent: () => bytesSent,
  };
}

async function answer(root: string, request: IncomingMessage, response: ServerResponse) {
  const [path, query = ''] = request.url.split('?');
  const backend = spawn('git', ['http-backend'], {
    stdio: ['pipe', 'pipe', 'ignore'],
    env: {
      PATH: process.env.PATH,
      GIT_PROJECT_ROOT: root,
      GIT_HTTP_EXPORT_ALL: '1',
      GIT_PROTOCOL: request.headers['git-protocol'] as string,
      PATH_INFO: path,
      QUERY_STRING: query,
      REQUEST_METHOD: request.method,
      CONTENT_TYPE: request.headers['content-type'],
      HTTP_CONTENT_ENCODING: request.headers['content-encoding'],
    },
  });
  // A client that goes away must not leave the backend waiting for the rest of its request.
  response.on('close', () => backend.kill());
  request.pipe(backend.stdin).on('error', () => {});

  const output = await buffer(backend.stdout);
  const end = output.indexOf('\r\n\r\n');
  const lines = output.toString('latin1', 0, end).split('\r\n').filter(Boolean);
  const { Status = '200', ...headers } = Object.fromEntries(lines.map((line) => line.split(': ')));
  const body = output.subarray(end + 4);
  response.writeHead(parseInt(Status), headers).end(body);
  return body.length;
}
