/** Works each value out once. Most of a fleet's clusters are alike, so this is what keeps rendering quick. */
export class Memo<K, V> {
  private readonly outcomes = new Map<K, { value: V } | { error: unknown }>();

  /** A failure is remembered too, and thrown again. */
  get(key: K, compute: () => V): V {
    let outcome = this.outcomes.get(key);
    if (!outcome) {
      try {
        outcome = { value: compute() };
      } catch (error) {
        outcome = { error };
      }
      this.outcomes.set(key, outcome);
    }
    if ('error' in outcome) throw outcome.error;
    return outcome.value;
  }
}

export function append<K, V>(groups: Map<K, V[]>, key: K, ...values: V[]): void {
  const group = groups.get(key);
  if (group) group.push(...values);
  else groups.set(key, values);
}
