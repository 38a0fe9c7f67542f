import { ListTree } from 'lucide-react';

import { api, http, liveFor, type TaskRow, useListing } from '@/api';
import { Badge, type Column, Empty, Loaded, LoadMore, Section, Table } from '@/design';
import { useFormat } from '@/i18n';
import { useSearchParam } from '@/shell/screen';

import { Board } from './Board';
import { useMemoryWords } from './words';

/** Every task, and beside them the board of the one that is chosen. */
export function TaskBoards() {
  const [words, format] = [useMemoryWords(), useFormat()];
  const tasks = useListing('task', {}, (cursor) => http.GET('/v1/tasks', { params: { query: { cursor } } }));
  const [named, select] = useSearchParam('task');
  const selected = named ?? tasks.data?.[0]?.key;
  const columns: Column<TaskRow>[] = [
    { header: words.task, cell: (task) => task.task_id ?? words.ofSession, className: 'wrap-anywhere' },
    {
      header: words.kinds.goal,
      cell: (task) => <span className="line-clamp-2 wrap-anywhere">{task.goal ?? '—'}</span>,
    },
    { header: words.agent, cell: (task) => task.agent },
    {
      header: words.sends.state,
      cell: ({ state }) => <Badge tone={state === 'open' ? 'accent' : 'neutral'}>{words.states[state]}</Badge>,
    },
    { header: words.changed, cell: (task) => format.instant(task.changed_at), className: 'whitespace-nowrap' },
  ];
  return (
    <Loaded query={tasks}>
      {(rows) =>
        selected && rows.length > 0 ? (
          <div className="flex w-full items-start gap-4">
            <div className="flex min-w-0 flex-3 flex-col">
              <Table
                label={words.tasks}
                columns={columns}
                rows={rows}
                rowKey={(task) => task.key}
                onRowClick={(task) => select(task.key)}
                isSelected={(task) => task.key === selected}
              />
              <LoadMore query={tasks} />
            </div>
            <Chosen taskKey={selected} />
          </div>
        ) : (
          <Empty icon={ListTree} title={words.noTask}>
            {words.noTaskHint}
          </Empty>
        )
      }
    </Loaded>
  );
}

function Chosen({ taskKey: key }: { taskKey: string }) {
  const query = api.useQuery('get', '/v1/tasks/{key}', { params: { path: { key } } }, liveFor({ task: key }));
  return (
    <Section title={useMemoryWords().board} className="sticky top-0 flex-2">
      <Loaded query={query}>{(board) => <Board board={board} />}</Loaded>
    </Section>
  );
}
