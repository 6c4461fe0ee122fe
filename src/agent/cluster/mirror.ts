import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import type { Collection, KubeClient, LiveObject } from '../../kube/client.js';
import { hasStatus, KubeError } from '../../kube/error.js';
import { backoff } from '../controller/backoff.js';
import type { View } from './reader.js';

const FIRST_LIST_WAIT = 5000;
const LONGEST_PAUSE = 8000;
const SHORTEST_WATCH = 1000;
// An API server that has just started refuses requests for a moment. That should not show in the status.
const TOLERATED_REFUSAL = 5000;

interface Entry<T> {
  version: number;
  item: T;
}

/** A copy of a collection that a watch keeps current. */
export class Mirror<T> {
  private entries?: Map<string, Entry<T>>;
  private failure?: Error;
  private refusedSince?: number;
  private readonly stopping = new AbortController();
  private readonly firstOutcome: Promise<void>;
  private haveOutcome = (): void => {};

  constructor(
    private readonly client: KubeClient,
    readonly collection: Collection,
    private readonly view: View<T>,
    private readonly onChange: () => void,
  ) {
    this.firstOutcome = new Promise((resolve) => {
      this.haveOutcome = resolve;
      setTimeout(resolve, FIRST_LIST_WAIT).unref();
    });
    void this.follow();
  }

  async items(): Promise<T[]> {
    await this.firstOutcome;
    if (this.failure) throw this.failure;
    if (this.entries) return Array.from(this.entries.values(), ({ item }) => item);
    throw (this.failure = new KubeError(`The list of ${this.collection.plural} is slow to arrive.`, 504));
  }

  /** Takes in a watch event, or the result of the agent's own write, whichever comes first. */
  put(object: LiveObject): void {
    const key = keyOf(object.metadata);
    const [known, entry] = [this.entries?.get(key), this.toEntry(object)];
    if (known && known.version >= entry.version) return;
    this.entries?.set(key, entry);
    const { significant = (item: T): unknown => item } = this.view;
    if (!known || !isDeepStrictEqual(significant(known.item), significant(entry.item))) this.onChange();
  }

  drop(identity: { namespace?: string; name: string }): void {
    if (this.entries?.delete(keyOf(identity))) this.onChange();
  }

  stop(): void {
    this.stopping.abort();
    this.haveOutcome();
  }

  private async follow(): Promise<void> {
    const { signal } = this.stopping;
    for (let failures = 0; !signal.aborted;) {
      try {
        let version = await this.relist();
        for (;;) {
          const started = performance.now();
          version = await this.watchFrom(version);
          if (performance.now() - started > SHORTEST_WATCH) failures = 0;
          else await sleep(backoff(++failures, LONGEST_PAUSE), undefined, { signal });
        }
      } catch (error) {
        if (!signal.aborted) this.note(error as Error);
        await sleep(backoff(++failures, LONGEST_PAUSE), undefined, { signal }).catch(() => {});
      }
    }
  }

  private async relist(): Promise<string> {
    const entries = new Map<string, Entry<T>>();
    let version = '';
    const options = { metadataOnly: this.view.metadataOnly, signal: this.stopping.signal };
    for await (const { items, resourceVersion } of this.client.pages(this.collection, options)) {
      for (const object of items) entries.set(keyOf(object.metadata), this.toEntry(object));
      version = resourceVersion;
    }
    const awaited = !this.entries && !this.failure;
    [this.entries, this.failure, this.refusedSince] = [entries, undefined, undefined];
    this.haveOutcome();
    if (!awaited) this.onChange();
    return version;
  }

  private async watchFrom(version: string): Promise<string> {
    const options = { metadataOnly: this.view.metadataOnly, signal: this.stopping.signal };
    for await (const { type, object } of this.client.watch(this.collection, version, options)) {
      version = object.metadata.resourceVersion;
      if (type === 'DELETED') this.drop(object.metadata);
      else if (type !== 'BOOKMARK') this.put(object);
    }
    return version;
  }

  /** Through an outage or an expired watch the copy stays in use. Nothing is deleted on its word alone. */
  private note(error: Error): void {
    const refused = error instanceof KubeError && error.status !== undefined && error.status !== 410;
    this.refusedSince = refused ? (this.refusedSince ?? performance.now()) : undefined;
    const lasting = this.refusedSince !== undefined && performance.now() - this.refusedSince > TOLERATED_REFUSAL;
    if (this.entries && !lasting && !hasStatus(error, 404)) return;
    const isNews = this.failure?.message !== error.message;
    this.failure = error;
    this.haveOutcome();
    if (isNews) this.onChange();
  }

  private toEntry(object: LiveObject): Entry<T> {
    return { version: Number(object.metadata.resourceVersion), item: this.view.project(object) };
  }
}

function keyOf({ namespace, name }: { namespace?: string; name: string }): string {
  return `${namespace ?? ''}/${name}`;
}
