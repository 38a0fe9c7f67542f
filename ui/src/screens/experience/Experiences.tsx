import { Navigate, useNavigate } from '@tanstack/react-router';
import { Lightbulb } from 'lucide-react';
import { useRef, useState } from 'react';

import { api, http, live, useListing } from '@/api';
import { useCommands } from '@/commands';
import { Empty, Loaded, LoadMore, Page, SearchInput, Tabs } from '@/design';
import { useFormat } from '@/i18n';
import { Conflicts } from '@/knowledge/Conflicts';
import { useKnowledgeWords } from '@/knowledge/words';
import { usePathParam, useSearchParam, useSettled } from '@/shell/screen';

import { Detail } from './Detail';
import { useWords } from './words';

const STATES = ['active', 'review', 'stale', 'one_off', 'retired'] as const;

export default function Experiences() {
  const [words, { conflicts }, format, navigate] = [useWords(), useKnowledgeWords(), useFormat(), useNavigate()];
  const view = useSearchParam('view')[0];
  const state = STATES.find((name) => name === view) ?? 'active';
  const [typed, setTyped] = useState('');
  const search = useRef<HTMLInputElement>(null);
  const q = useSettled(typed.trim()) || undefined;
  const counts = api.useQuery('get', '/v1/experiences/counts', {}, live('experience')).data;
  useCommands([{ label: words.search, keys: '/', run: () => search.current?.select() }]);
  const tabs = STATES.map((value) => ({
    value,
    label: words.states[value],
    count: counts && format.number(counts[value]),
  }));
  return (
    <Page
      flush={view !== 'conflicts'}
      title={words.title}
      tabs={
        <Tabs
          label={words.title}
          value={view === 'conflicts' ? view : state}
          onChange={(next) => void navigate({ to: '/experience', search: { view: next } })}
          options={[...tabs, { value: 'conflicts', label: conflicts }]}
        />
      }
      actions={
        view !== 'conflicts' && (
          <SearchInput
            ref={search}
            label={words.search}
            className="w-56"
            value={typed}
            onChange={(event) => setTyped(event.target.value)}
          />
        )
      }
    >
      {view === 'conflicts' ? <Conflicts only="experiences" /> : <Shelf state={state} q={q} />}
    </Page>
  );
}

function Shelf({ state, q }: { state: (typeof STATES)[number]; q?: string }) {
  const [words, navigate] = [useWords(), useNavigate()];
  const query = useListing('experience', { state, q }, (cursor) =>
    http.GET('/v1/experiences', { params: { query: { state, q, cursor: cursor ? Number(cursor) : undefined } } }),
  );
  const [rows, selected] = [query.data ?? [], usePathParam('experienceId')];
  // The address holds the choice, so that a newcomer at the top never takes the place of what is being read.
  const first = selected || query.isPlaceholderData || query.isFetching ? undefined : rows[0]?.id;
  const index = rows.findIndex(({ id }) => id === selected);
  const open = (id?: string) => id && void navigate({ to: `/experience/${id}`, search: true, replace: true });
  useCommands([
    { label: words.next, keys: 'j', repeats: true, run: () => open(rows[index + 1]?.id) },
    { label: words.previous, keys: 'k', repeats: true, run: () => open(rows[index - 1]?.id) },
  ]);
  return (
    <>
      <div
        className={selected || rows.length > 0 ? 'flex w-96 shrink-0 flex-col overflow-y-auto border-r' : 'flex flex-1'}
      >
        <Loaded query={query}>
          {() =>
            rows.length === 0 ? (
              <Empty icon={Lightbulb} title={q ? words.noMatch : words.empty[state]}>
                {!q && words.emptyHints[state]}
              </Empty>
            ) : (
              <ul aria-label={words.experiences}>
                {rows.map(({ id, summary, uses, saved }) => (
                  <li key={id} ref={id === selected ? reveal : undefined}>
                    <button
                      type="button"
                      aria-current={id === selected}
                      onClick={() => open(id)}
                      className="flex w-full flex-col gap-0.5 border-b px-4 py-2.5 text-left *:w-full *:truncate hover:bg-canvas aria-[current=true]:chosen-row"
                    >
                      <span className="font-medium">{summary.question}</span>
                      <span className="text-muted">{summary.conclusion}</span>
                      {uses > 0 && <span className="text-sm text-muted">{words.tally(uses, saved)}</span>}
                    </button>
                  </li>
                ))}
              </ul>
            )
          }
        </Loaded>
        <LoadMore query={query} />
      </div>
      {first && <Navigate to={`/experience/${first}`} search replace />}
      {selected && <Detail key={selected} id={selected} />}
    </>
  );
}

function reveal(row: HTMLElement | null) {
  row?.scrollIntoView({ block: 'nearest' });
}
