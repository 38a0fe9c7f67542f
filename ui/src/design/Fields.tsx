import clsx from 'clsx';
import { Fragment, type ReactNode, useState } from 'react';

import { isRecord, parseJson, stringifyJson } from '@/api';
import { labelOf, useFailure, useFormat, useSharedWords } from '@/i18n';

import { Button } from './Button';

const ROWS_AT_FIRST = 30;
/** Without an offset, nobody knows which clock a time is on. */
const INSTANT = /^\d{4}-\d\d-\d\dT[\d:.]+(Z|[+-]\d\d:\d\d)$/;

/** Labels beside their values. A row whose value is missing is left out. */
export function Details({ rows }: { rows: readonly (readonly [label: string, value: ReactNode])[] }) {
  return (
    <dl className="grid grid-cols-[fit-content(40%)_minmax(0,1fr)] gap-x-3 gap-y-1">
      {rows
        .filter(([, value]) => value != null)
        .map(([label, value], index) => (
          <Fragment key={index}>
            <dt className="wrap-break-word text-muted has-[+dd_dl]:col-span-2">{label}</dt>
            <dd className="wrap-anywhere has-[dl]:col-span-2 has-[dl]:border-l has-[dl]:pl-3">{value}</dd>
          </Fragment>
        ))}
    </dl>
  );
}

/** Any JSON as labelled fields. `raw` keeps the keys as they are spelt, for developers. */
export function Fields({ value, raw }: { value: unknown; raw?: boolean }) {
  const [words, format] = [useSharedWords(), useFormat()];
  const [whole, setWhole] = useState(false);
  if (typeof value === 'boolean' && !raw) return value ? words.yes : words.no;
  if (value == null || value === '') return <span className="text-muted">—</span>;
  if (!raw && typeof value === 'string' && INSTANT.test(value) && Date.parse(value))
    return <time title={value}>{format.instant(value)}</time>;
  if (!isNested(value)) {
    return <span className="whitespace-pre-wrap">{typeof value === 'string' ? value : stringifyJson(value)}</span>;
  }
  const entries: [string, unknown][] = Object.entries(value);
  if (entries.length === 0) return <span className="text-muted">{words.none}</span>;
  // An order's status must not come after a screenful of its items.
  if (!raw && isRecord(value)) entries.sort(([, one], [, other]) => Number(isNested(one)) - Number(isNested(other)));
  const shown = whole ? entries : entries.slice(0, ROWS_AT_FIRST);
  return (
    <>
      {Array.isArray(value) ? (
        <ul className="divide-y">
          {shown.map(([key, item]) => (
            <li key={key} className="py-1 first:pt-0 last:pb-0">
              <Fields value={item} raw={raw} />
            </li>
          ))}
        </ul>
      ) : (
        <Details rows={shown.map(([key, item]) => [raw ? key : labelOf(key), <Fields value={item} raw={raw} />])} />
      )}
      {shown.length < entries.length && (
        <Button size="sm" variant="ghost" onClick={() => setWhole(true)}>
          {words.showAll(entries.length)}
        </Button>
      )}
    </>
  );
}

/** Why a call failed. A service's own complaint often ends it, as JSON. */
export function Problem({ code, children, className }: { code?: string | null; children: string; className?: string }) {
  const plainly = useFailure(code);
  // Under our own words, the engine's English adds only the status.
  const detail = plainly ? children.replace(/^the service answered (?=\d)/, 'HTTP ') : children;
  const [, sentence = detail, json = ''] = /^([^{]*): (\{.*\})$/s.exec(detail) ?? [];
  const complaint = readOrNothing(json);
  return (
    <div className={clsx('wrap-anywhere', className)}>
      {plainly && <p className="font-medium">{plainly}</p>}
      <p className={clsx('first-letter:uppercase', plainly && 'text-sm text-muted')}>{complaint ? sentence : detail}</p>
      {complaint && <Fields value={complaint} />}
    </div>
  );
}

function readOrNothing(json: string) {
  try {
    return parseJson(json) as object;
  } catch {
    return undefined;
  }
}

function isNested(value: unknown): value is object {
  return isRecord(value) || Array.isArray(value);
}
