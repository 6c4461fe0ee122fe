import { type Agent, type IncomingMessage, request as httpRequest } from 'node:http';
import { request as httpsRequest, type RequestOptions } from 'node:https';
import { setTimeout as sleep } from 'node:timers/promises';
import { createSecureContext, type SecureContext } from 'node:tls';
import type { KubeConfig } from '@kubernetes/client-node/dist/config.js';
import { messageOf } from '../problem/problem.js';
import { redactUrls } from '../problem/redact.js';
import { canonicalJson } from '../record/digest.js';
import { textAt } from '../record/fields.js';
import { KubeError } from './error.js';
import { type KubeconfigChoice, loadKubeconfig } from './kubeconfig.js';

const DEFAULT_TIMEOUT = 30_000;
const MOST_ATTEMPTS = 6;
const LONGEST_RETRY_SECONDS = 10;
const KEEP_ALIVE_PROBE = 30_000;

export interface ConnectOptions extends KubeconfigChoice {
  /** Milliseconds for each request, from connecting to the last byte. */
  timeout?: number;
  /** From `loadContexts`, in place of a file and a context. */
  config?: KubeConfig;
  /** The user to act as. */
  impersonate?: string;
}

export interface Call {
  query?: Record<string, string | number | boolean | undefined>;
  body?: unknown;
  contentType?: string;
  accept?: string;
  timeout?: number;
  signal?: AbortSignal;
}

interface Pool {
  certificates: string;
  agent: Agent;
  secureContext: SecureContext;
}

/** Raw JSON over HTTP. client-node's own calls drop fields that its models lack, so it supplies only credentials. */
export class Transport {
  readonly context: string;
  readonly server: string;
  private config: KubeConfig;
  private pool?: Pool;
  private closed = false;

  constructor(private readonly options: ConnectOptions) {
    this.config = options.config ?? loadKubeconfig(options);
    this.context = this.config.currentContext;
    this.server = serverOf(this.config);
  }

  /** The body of a successful answer, as it arrives. */
  async *stream(method: string, path: string, call: Call): AsyncGenerator<string> {
    try {
      yield* (await this.open(method, path, call)) as AsyncIterable<string>;
    } catch (error) {
      if (error instanceof KubeError) throw error;
      const reason = messageOf(error) || textAt(error, 'code');
      throw new KubeError(
        `No answer from ${redactUrls(this.server)}: ${reason}. Check that the cluster is up and reachable.`,
      );
    }
  }

  close(): void {
    this.closed = true;
    this.pool?.agent.destroy();
  }

  private async open(method: string, path: string, call: Call): Promise<IncomingMessage> {
    for (let attempt = 1; ; attempt++) {
      const response = await this.send(method, path, call);
      const { statusCode = 0, headers } = response;
      if (statusCode < 300) return response;
      const refusal = refusalOf(statusCode, await joined(response), `${method} ${path}`);
      if (statusCode === 401 && attempt === 1 && !this.options.config) this.reloadCredentials();
      else if (statusCode === 429 && attempt < MOST_ATTEMPTS) {
        const seconds = Math.min(Number(headers['retry-after']) || attempt, LONGEST_RETRY_SECONDS);
        await sleep(seconds * 1000, undefined, { signal: call.signal });
      } else throw refusal;
    }
  }

  private async send(method: string, path: string, call: Call): Promise<IncomingMessage> {
    const { query = {}, body, contentType = 'application/json', accept = 'application/json', signal } = call;
    const { impersonate, timeout: usualTimeout = DEFAULT_TIMEOUT } = this.options;
    const timeout = call.timeout ?? usualTimeout;
    const url = new URL(this.server + path);
    for (const [name, value] of Object.entries(query))
      if (value !== undefined) url.searchParams.set(name, String(value));
    const payload = body === undefined ? undefined : canonicalJson(body);
    const headers = {
      accept,
      'user-agent': 'kyma-gitops',
      // Node gives a DELETE no length by itself, and the server would then ignore its preconditions.
      ...(payload && { 'content-type': contentType, 'content-length': Buffer.byteLength(payload) }),
      ...(impersonate && { 'Impersonate-User': impersonate }),
    };
    const options: RequestOptions = { method, headers, signal };
    await this.config.applyToHTTPSOptions(options);
    if (this.closed) throw new Error('the client is closed');
    const { agent, secureContext } = this.pooled(options);
    Object.assign(options, { agent, secureContext });
    return new Promise((resolve, reject) => {
      let answer: IncomingMessage | undefined;
      const request = (url.protocol === 'http:' ? httpRequest : httpsRequest)(url, options);
      const timer = setTimeout(
        () => (answer ?? request).destroy(new Error(`timed out after ${timeout / 1000} s`)),
        timeout,
      );
      request
        // A watch can be silent for minutes, so only probes reveal a dead peer.
        .on('socket', (socket) => socket.setKeepAlive(true, KEEP_ALIVE_PROBE))
        .on('response', (response) => resolve((answer = response.setEncoding('utf8'))))
        .on('close', () => clearTimeout(timer))
        .on('error', (error: NodeJS.ErrnoException) => {
          const idleSocketWasClosed = request.reusedSocket && error.code === 'ECONNRESET' && !answer;
          if (idleSocketWasClosed && method === 'GET') resolve(this.send(method, path, call));
          else reject(error);
        })
        .end(payload);
    });
  }

  /** client-node makes a new agent, and so a new TLS handshake, for each request. */
  private pooled({ agent, ca, cert, key }: RequestOptions): Pool {
    const certificates = String(ca) + String(cert);
    if (this.pool?.certificates !== certificates) {
      this.pool = {
        certificates,
        agent: Object.assign(agent as Agent, { keepAlive: true, maxFreeSockets: 8 }),
        // Otherwise each connection, and so each watch, holds its own copy.
        secureContext: createSecureContext({ ca, cert, key }),
      };
    }
    return this.pool;
  }

  /** Picks up a rotated token, but never sends another server's token to this one. */
  private reloadCredentials(): void {
    const reloaded = loadKubeconfig({ ...this.options, context: this.context });
    if (serverOf(reloaded) === this.server) this.config = reloaded;
  }
}

function serverOf(config: KubeConfig): string {
  return config.getCurrentCluster()?.server.replace(/\/+$/, '') ?? '';
}

export async function joined(chunks: AsyncIterable<string>): Promise<string> {
  let text = '';
  for await (const chunk of chunks) text += chunk;
  return text;
}

function refusalOf(status: number, body: string, call: string): KubeError {
  if (status === 401)
    return new KubeError('The cluster rejected the credentials. Log in again, or renew the kubeconfig.', status);
  let message: string | undefined;
  try {
    message = textAt(JSON.parse(body), 'message');
  } catch {
    // A proxy's error page, or the plain 404 of an API that is not served.
  }
  return new KubeError(message ?? `${call} failed with HTTP status ${status}.`, status);
}
