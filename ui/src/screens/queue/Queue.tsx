import { useNavigate } from '@tanstack/react-router';
import clsx from 'clsx';
import { ListFilter, MousePointerClick } from 'lucide-react';
import { useEffect, useRef, useState } from 'react';

import { queryClient, type TicketRow, useMay } from '@/api';
import { useCommands } from '@/commands';
import { Button, Empty, Loaded, Page, SearchInput, Tabs } from '@/design';
import { useFormat } from '@/i18n';
import { useHandler, usePathParam, useSearchParam, useSettled } from '@/shell/screen';
import { type TicketFilter, ticketQuery, useCounts } from '@/tickets/queries';

import { Bulk } from './list/Bulk';
import { Filters } from './list/Filters';
import { List } from './list/List';
import { Newest } from './list/Newest';
import { awaitsWork, useRows } from './list/rows';
import { TicketPane } from './ticket/TicketPane';
import { useWords } from './words';

const VIEWS = ['mine', 'unclaimed', 'approvals', 'all', 'resolved', 'overdue', 'undelivered'] as const;

export default function Queue() {
  const [words, format, navigate, counts] = [useWords().list, useFormat(), useNavigate(), useCounts().data];
  const [selected, supervises] = [usePathParam('ticketId'), useMay('supervise')];
  const viewParam = useSearchParam('view')[0];
  const view = VIEWS.find((name) => name === viewParam) ?? 'all';
  const [typed, setTyped] = useState('');
  const [filter, setFilter] = useState<TicketFilter>();
  const [pointed, setPointed] = useState<string>();
  const [checked, setChecked] = useState<TicketRow[]>([]);
  const search = useRef<HTMLInputElement>(null);
  const q = useSettled(typed.trim()) || undefined;
  // Someone who searches All is looking for a ticket, whether or not it is resolved.
  const { query, rows, drop } = useRows(
    { ...filter, q, view: q && view === 'all' ? undefined : view },
    selected,
    pointed,
  );

  const open = (id?: string, replace = true) =>
    void navigate({ to: id ? `/tickets/${id}` : '/tickets', search: { view: viewParam }, replace });
  const show = (next: string) => void navigate({ to: '/tickets', search: { view: next } });
  const index = rows.findIndex((row) => row.id === selected);
  const present = (some: typeof rows) => some.filter((row) => !row.gone);
  const [before, after] = [present(rows.slice(0, Math.max(index, 0))), present(rows.slice(index + 1))];
  const toWork = [...after, ...before].filter(awaitsWork);
  const nextToWork = toWork[0]?.id;
  // From a finished ticket at the foot of the list, the way on is back to the top.
  const [previous, next] = [before.at(-1)?.id, after[0]?.id ?? (rows[index]?.gone ? nextToWork : undefined)];
  const move = (id?: string) => {
    setPointed(undefined);
    if (id) open(id);
  };
  const check = (row: TicketRow) =>
    setChecked(checked.some(({ id }) => id === row.id) ? checked.filter(({ id }) => id !== row.id) : [...checked, row]);
  const moveOn = useHandler((from: string, finished: string[]) => {
    const following = toWork.find((row) => !finished.includes(row.id));
    drop(finished);
    // The person may have moved on by themselves while the engine answered.
    if (!location.pathname.endsWith(from)) return;
    setPointed(undefined);
    open(following?.id);
  });

  const first = selected || query.isPlaceholderData ? undefined : (nextToWork ?? next);
  useEffect(() => {
    if (first) void navigate({ to: `/tickets/${first}`, search: { view: viewParam }, replace: true });
  }, [first, navigate, viewParam]);
  useEffect(() => {
    afterPaint(() => {
      // A failure shows if that ticket is opened.
      for (const id of [next, previous, nextToWork, pointed])
        if (id) queryClient.query(ticketQuery(id)).catch(() => undefined);
    });
  }, [next, previous, nextToWork, pointed]);

  // The last two are alarms, which need no tab while all is well.
  const views = VIEWS.filter(
    (name) => name === view || (name !== 'overdue' && name !== 'undelivered') || (supervises && counts?.[name]),
  );
  const current = rows[index];
  useCommands([
    { label: words.next, keys: 'j', repeats: true, run: () => move(next) },
    { label: words.previous, keys: 'k', repeats: true, run: () => move(previous) },
    { label: words.search, keys: '/', run: () => search.current?.select() },
    { label: words.filters, keys: 'f', run: () => setFilter(filter ? undefined : {}) },
    {
      label: words.check,
      keys: 'v',
      enabled: current?.allowed.includes('reassign') ?? false,
      run: () => current && check(current),
    },
    ...views.map((name, place) => ({
      label: words.show(words.views[name]),
      keys: String(place + 1),
      run: () => show(name),
    })),
  ]);

  const narrowed = Boolean(q) || Object.values(filter ?? {}).some(Boolean);
  const vacant = rows.length === 0 && !selected && !filter && !query.isPending;
  return (
    <Page
      flush
      title={words.title}
      tabs={
        <Tabs
          label={words.title}
          value={view}
          onChange={show}
          options={views.map((name) => ({
            value: name,
            label: words.views[name],
            count: counts && name !== 'resolved' ? format.number(counts[name]) : undefined,
          }))}
        />
      }
      actions={
        <>
          <SearchInput
            ref={search}
            label={words.search}
            className="w-56"
            value={typed}
            onChange={(event) => setTyped(event.target.value)}
            onKeyDown={(event) => {
              if (event.key === 'Enter') open(present(rows)[0]?.id);
              if (event.key === 'Escape') setTyped('');
              if (event.key === 'Enter' || event.key === 'Escape') event.currentTarget.blur();
            }}
          />
          <Button
            icon={ListFilter}
            aria-pressed={Boolean(filter)}
            className="aria-pressed:bg-raised"
            onClick={() => setFilter(filter ? undefined : {})}
          >
            {words.filters}
          </Button>
        </>
      }
    >
      <div className={clsx('flex shrink-0 flex-col', vacant ? 'flex-1' : 'w-80 border-r 2xl:w-96')}>
        {filter && <Filters filter={filter} onChange={setFilter} queues={counts?.queues ?? []} />}
        <Loaded query={query}>
          {() =>
            rows.length === 0 ? (
              <Empty title={narrowed ? words.noMatch : words.empty[view]}>
                {narrowed ? words.noMatchHint : view === 'all' && words.emptyHint}
              </Empty>
            ) : (
              <List
                rows={rows}
                selected={selected}
                checked={checked}
                onOpen={(id) => open(id, false)}
                onCheck={check}
                onPoint={setPointed}
                onEnd={query.hasNextPage && !query.isFetching && !query.isError ? query.fetchNextPage : undefined}
              />
            )
          }
        </Loaded>
        {query.hasNextPage && !narrowed && (view === 'all' || view === 'unclaimed') && (
          <Newest rows={rows} onOpen={open} />
        )}
        {checked.length > 0 && (
          <Bulk
            tickets={checked}
            onChange={setChecked}
            onCheckAll={() => setChecked(present(rows).filter((row) => row.allowed.includes('reassign')))}
          />
        )}
      </div>
      {selected ? (
        <TicketPane id={selected} onDone={moveOn} />
      ) : (
        query.isSuccess &&
        !vacant && (
          <Empty icon={MousePointerClick} title={words.noneOpen}>
            {words.noneOpenHint}
          </Empty>
        )
      )}
    </Page>
  );
}

/** The effects of a keystroke run before its frame is painted, and would hold it up. */
function afterPaint(work: () => void) {
  requestAnimationFrame(() => setTimeout(work));
}
