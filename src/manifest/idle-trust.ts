import { picks } from '../model/settings/settings.js';
import { modulesIn, type Source } from '../model/source.js';
import type { Problem } from '../problem/problem.js';
import { suggest } from '../problem/suggest.js';
import { locate, type Path } from '../yaml/origin.js';
import { covers } from './content-source.js';

/** A typo in a trust rule would otherwise turn its checks off in silence. */
export function idleTrustRules(source: Source): Problem[] {
  const { trust = [], origin } = source.settings;
  if (trust.length === 0) return [];
  const known = [...new Set(modulesIn(source).flatMap(({ templates }) => templates.map(({ component }) => component)))];
  const clusters = [...source.clusters.values()];
  return trust.flatMap((rule, index) => {
    const warning = (message: string, ...path: Path): Problem[] => [
      { code: 'idle-trust', message, position: locate(origin, 'trust', index, ...path) },
    ];
    if (rule.selector && !clusters.some(({ labels }) => picks(rule, labels))) {
      return warning('This trust rule picks no cluster, so it checks nothing. Check its selector.', 'selector');
    }
    return (rule.components ?? []).flatMap((prefix, item) =>
      known.some((name) => covers({ components: [prefix] }, name))
        ? []
        : warning(
            `No component is under ${prefix}, so it checks nothing. ${suggest(prefix, known)}`,
            'components',
            item,
          ),
    );
  });
}
