import type { TObject } from '@sinclair/typebox';
import { DOCUMENT_SCHEMAS } from '../model/kyma-schema.js';
import { SettingsDocument } from '../model/settings/settings.js';

/** The schemas that validate the source, as JSON Schema, by file name. */
export function editorSchemas(): Map<string, string> {
  const kinds = Object.entries<TObject>(DOCUMENT_SCHEMAS).map(([kind, schema]): [string, object] => [
    kind,
    { ...schema, properties: { ...schema.properties, kind: { const: kind } } },
  ]);
  return new Map(
    [['Settings', SettingsDocument] as const, ...kinds].map(([title, schema]) => {
      const json = JSON.stringify({ $schema: 'http://json-schema.org/draft-07/schema#', title, ...schema }, null, 2);
      // The name under which editors show the hint.
      return [`${title}.json`, `${json.replace(/^( *)"patternHint": "/gm, '$1"patternErrorMessage": "Use ')}\n`];
    }),
  );
}
