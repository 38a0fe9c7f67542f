import { objectIn } from '@/api/json';

/** A hand-off's note ends in its input, a paragraph for each field. Its reply's note ends in the result, as JSON. */
export function partsOf(text: string): { sentence: string; fields?: Record<string, unknown> } {
  const [request, input] = /^(→ .*?)((?:\n\n\w+: [^\n]*)+)$/s.exec(text)?.slice(1) ?? [];
  if (request && input) {
    const pairs = Array.from(input.matchAll(/^(\w+): (.*)$/gm), ([, name = '', value]) => [name, value] as const);
    return { sentence: request, fields: Object.fromEntries(pairs) };
  }
  const [, sentence = text, json] = /^(.*)\n(\{.*\})$/s.exec(text) ?? [];
  const fields = json ? objectIn(json) : undefined;
  return fields ? { sentence, fields } : { sentence: text };
}
