import type { Labels } from './object.js';

export interface Requirement {
  key: string;
  operator: 'In' | 'NotIn' | 'Exists' | 'DoesNotExist';
  values?: string[];
}

export interface LabelSelector {
  matchLabels?: Labels;
  matchExpressions?: Requirement[];
}

/** Kubernetes' rules, under which an empty selector matches everything. */
export function matchesSelector({ matchLabels = {}, matchExpressions = [] }: LabelSelector, labels: Labels): boolean {
  for (const key in matchLabels) if (labels[key] !== matchLabels[key]) return false;
  return matchExpressions.every((requirement) => meets(requirement, labels));
}

function meets({ key, operator, values = [] }: Requirement, labels: Labels): boolean {
  const value = Object.hasOwn(labels, key) ? labels[key] : undefined;
  switch (operator) {
    case 'Exists':
      return value !== undefined;
    case 'DoesNotExist':
      return value === undefined;
    case 'In':
      return value !== undefined && isAmong(value, values);
    case 'NotIn':
      return value === undefined || !isAmong(value, values);
  }
}

const valueSets = new WeakMap<string[], Set<string>>();

// A list may name thousands of clusters, and is asked about each.
function isAmong(value: string, values: string[]): boolean {
  const set = valueSets.get(values) ?? new Set(values);
  valueSets.set(values, set);
  return set.has(value);
}
