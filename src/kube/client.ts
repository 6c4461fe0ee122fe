import type { KubeObject, ObjectMeta } from '../record/object.js';
import type { ObjectAddress } from '../record/record.js';
import { Discovery } from './discovery.js';
import { ifNotFound, KubeError } from './error.js';
import { type Call, type ConnectOptions, joined, Transport } from './transport.js';

const PAGE_SIZE = 500;
const WATCH_SECONDS = 300;

export interface OwnerReference {
  apiVersion: string;
  kind: string;
  name: string;
  uid: string;
}

/** An object as the API server returns it. */
export interface LiveObject extends KubeObject {
  metadata: ObjectMeta & {
    uid: string;
    resourceVersion: string;
    creationTimestamp: string;
    generation?: number;
    deletionTimestamp?: string;
    finalizers?: string[];
    ownerReferences?: OwnerReference[];
  };
}

/** The objects of a kind: in one namespace or all, and with one name or any. */
export interface Collection {
  apiVersion: string;
  plural: string;
  namespace?: string;
  name?: string;
  labelSelector?: string;
}

export interface ReadOptions {
  /** Leaves out all but `metadata`. */
  metadataOnly?: boolean;
  signal?: AbortSignal;
}

export interface ApplyOptions {
  fieldManager: string;
  force?: boolean;
  dryRun?: boolean;
}

export interface Page {
  items: LiveObject[];
  resourceVersion: string;
}

export interface WatchEvent {
  type: 'ADDED' | 'MODIFIED' | 'DELETED' | 'BOOKMARK';
  object: LiveObject;
}

interface ListBody {
  apiVersion: string;
  kind: string;
  metadata: { resourceVersion: string; continue?: string };
  items: LiveObject[] | null;
}

/** A Kubernetes client that passes objects through unchanged. Every failure is a `KubeError`. */
export class KubeClient {
  readonly discovery = new Discovery((path) => this.request('GET', path));
  readonly context: string;
  private readonly transport: Transport;

  constructor(options: ConnectOptions = {}) {
    this.transport = new Transport(options);
    this.context = this.transport.context;
  }

  async request<T = LiveObject>(method: string, path: string, call: Call = {}): Promise<T> {
    return parse(await joined(this.transport.stream(method, path, call))) as T;
  }

  /** Gives `undefined` for a 404, which also comes from an API version that is not served. */
  get(address: ObjectAddress, { metadataOnly, signal }: ReadOptions = {}): Promise<LiveObject | undefined> {
    return this.request('GET', pathOf(address), { accept: accepting(metadataOnly), signal }).catch(ifNotFound);
  }

  /** Throws on a 404: a kind that is not served can still have instances. */
  async *pages(collection: Collection, { metadataOnly, signal }: ReadOptions = {}): AsyncGenerator<Page> {
    let next: string | undefined;
    do {
      const { apiVersion, kind, metadata, items } = await this.request<ListBody>('GET', collectionPathOf(collection), {
        query: { ...selectorsOf(collection), limit: PAGE_SIZE, continue: next },
        accept: accepting(metadataOnly, 'List'),
        signal,
      });
      // The items of a built-in kind come without their type.
      const type = { apiVersion, kind: kind.replace(/List$/, '') };
      yield {
        items: (items ?? []).map((item) => Object.assign(item, type)),
        resourceVersion: metadata.resourceVersion,
      };
      next = metadata.continue;
    } while (next);
  }

  async list(collection: Collection, options?: ReadOptions): Promise<LiveObject[]> {
    const objects: LiveObject[] = [];
    for await (const { items } of this.pages(collection, options)) objects.push(...items);
    return objects;
  }

  /** Changes after a resource version, for some minutes. Throws status 410 where that version has expired. */
  async *watch(collection: Collection, resourceVersion: string, options: ReadOptions = {}): AsyncGenerator<WatchEvent> {
    // Spread out, so that the watches do not all reconnect at once.
    const timeoutSeconds = Math.round(WATCH_SECONDS * (1 + Math.random()));
    const chunks = this.transport.stream('GET', collectionPathOf(collection), {
      query: { ...selectorsOf(collection), watch: true, allowWatchBookmarks: true, resourceVersion, timeoutSeconds },
      accept: accepting(options.metadataOnly),
      timeout: (timeoutSeconds + 30) * 1000,
      signal: options.signal,
    });
    let unfinished = '';
    for await (const chunk of chunks) {
      const lines = chunk.split('\n');
      lines[0] = unfinished + lines[0];
      unfinished = lines.pop() ?? '';
      for (const line of lines) {
        const event = parse(line) as WatchEvent | { type: 'ERROR'; object: { code: number; message: string } };
        if (event.type === 'ERROR') throw new KubeError(event.object.message, event.object.code);
        yield event;
      }
    }
  }

  create(collection: Collection, object: object): Promise<LiveObject> {
    return this.request('POST', collectionPathOf(collection), { body: object });
  }

  /** Fails with status 409 unless the object's `resourceVersion` is current. */
  replace(address: ObjectAddress, object: KubeObject, { dryRun }: { dryRun?: boolean } = {}): Promise<LiveObject> {
    return this.request('PUT', pathOf(address), { query: { dryRun: dryRun ? 'All' : undefined }, body: object });
  }

  /** A JSON merge patch, or a JSON patch where `patch` is a list. */
  patch(
    address: ObjectAddress,
    patch: object,
    options: { subresource?: 'status'; dryRun?: boolean } = {},
  ): Promise<LiveObject> {
    return this.request('PATCH', pathOf(address) + (options.subresource ? `/${options.subresource}` : ''), {
      query: { dryRun: options.dryRun ? 'All' : undefined },
      body: patch,
      contentType: Array.isArray(patch) ? 'application/json-patch+json' : 'application/merge-patch+json',
    });
  }

  /** Server-side apply. Gives the object as it is, or would be, afterwards. */
  async apply(object: KubeObject, { fieldManager, force, dryRun }: ApplyOptions): Promise<LiveObject> {
    const address = await this.discovery.addressOf({
      ...object.metadata,
      apiVersion: object.apiVersion,
      kind: object.kind,
    });
    return this.request('PATCH', pathOf(address), {
      query: { fieldManager, force, dryRun: dryRun ? 'All' : undefined },
      body: object,
      contentType: 'application/apply-patch+yaml',
    });
  }

  /** Given a UID, deletes no other object of that name. One that is already gone is no error. */
  async delete(address: ObjectAddress, uid: string | undefined): Promise<void> {
    const body = { propagationPolicy: 'Background', preconditions: { uid } };
    await this.request('DELETE', pathOf(address), { body }).catch(ifNotFound);
  }

  /** Ends every open request. A process can exit without it. */
  close(): void {
    this.transport.close();
  }
}

function parse(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    throw new KubeError('The answer is not JSON. Check that the kubeconfig names a Kubernetes API server.');
  }
}

function collectionPathOf({ apiVersion, plural, namespace }: Collection): string {
  const root = apiVersion.includes('/') ? 'apis' : 'api';
  return toPath(root, ...apiVersion.split('/'), ...(namespace ? ['namespaces', namespace] : []), plural);
}

function pathOf(address: ObjectAddress): string {
  return collectionPathOf(address) + toPath(address.name);
}

function toPath(...segments: string[]): string {
  // Such a name would address the collection or the namespace in place of an object.
  if (segments.some((segment) => !segment || /^\.\.?$/.test(segment))) {
    throw new KubeError('A name in Kubernetes cannot be empty, "." or "..". Correct it.', 400);
  }
  return segments.map((segment) => `/${encodeURIComponent(segment)}`).join('');
}

function selectorsOf({ name, labelSelector }: Collection): Call['query'] {
  return { labelSelector, fieldSelector: name && `metadata.name=${name.replace(/[\\,=]/g, '\\$&')}` };
}

function accepting(metadataOnly: boolean | undefined, suffix = ''): string | undefined {
  return metadataOnly
    ? `application/json;as=PartialObjectMetadata${suffix};g=meta.k8s.io;v=v1,application/json`
    : undefined;
}
