import { useQuery } from '@tanstack/react-query';
import clsx from 'clsx';
import { Check, CircleHelp, MessageSquare, ShieldCheck } from 'lucide-react';
import { memo, useEffect } from 'react';

import type { TicketRow } from '@/api';
import { useSharedWords } from '@/i18n';
import { useHandler } from '@/shell/screen';
import { Owner, PriorityBadge, TicketTimer } from '@/tickets/marks';
import { ticketQuery } from '@/tickets/queries';
import { useTicketWords } from '@/tickets/words';

import { useWords } from '../words';
import type { Placed } from './order';
import { ROW_HEIGHT, useViewport } from './viewport';

interface ListProps {
  rows: Placed<TicketRow>[];
  selected?: string;
  checked: TicketRow[];
  onOpen: (id: string) => void;
  onCheck: (row: TicketRow) => void;
  onPoint: (id: string | undefined) => void;
  /** Loads more, when the end comes near. */
  onEnd?: () => unknown;
}

export function List({ rows, selected, checked, onOpen, onCheck, onPoint, onEnd }: ListProps) {
  const words = useWords().list;
  const { scroller, onScroll, from, to } = useViewport(rows.findIndex((row) => row.id === selected));
  const handlers = { onOpen: useHandler(onOpen), onCheck: useHandler(onCheck), onPoint };
  const nearEnd = to > rows.length - 15;
  useEffect(() => {
    if (nearEnd) onEnd?.();
  }, [nearEnd, onEnd]);
  return (
    <div
      ref={scroller}
      className="min-h-0 flex-1 overflow-y-auto contain-strict"
      onScroll={onScroll}
      onPointerLeave={() => onPoint(undefined)}
    >
      <ul aria-label={words.tickets} className="relative" style={{ height: rows.length * ROW_HEIGHT }}>
        {rows.slice(from, to).map((row, place) => (
          <Item
            key={row.id}
            row={row}
            place={from + place}
            isSelected={row.id === selected}
            isChecked={checked.some(({ id }) => id === row.id)}
            {...handlers}
          />
        ))}
      </ul>
    </div>
  );
}

interface ItemProps extends Pick<ListProps, 'onOpen' | 'onCheck' | 'onPoint'> {
  row: Placed<TicketRow>;
  place: number;
  isSelected: boolean;
  isChecked: boolean;
}

const Item = memo(function Item({ row, place, isSelected, isChecked, onOpen, onCheck, onPoint }: ItemProps) {
  const words = useWords().list;
  const checkable = row.allowed.includes('reassign') && !row.gone;
  const Icon =
    row.status === 'resolved'
      ? Check
      : row.kind === 'conversation'
        ? MessageSquare
        : row.reason === 'unknown_write'
          ? CircleHelp
          : ShieldCheck;
  return (
    <li
      style={{ top: place * ROW_HEIGHT, height: ROW_HEIGHT }}
      onPointerMove={() => onPoint(row.id)}
      className={clsx('group absolute inset-x-0 border-b', isSelected ? 'chosen-row' : 'hover:bg-canvas')}
    >
      <button
        type="button"
        aria-current={isSelected}
        onClick={() => onOpen(row.id)}
        className="flex size-full flex-col justify-center gap-0.5 pr-3 pl-9 text-left"
      >
        {row.gone ? <GoneRow row={row} /> : <Row row={row} />}
      </button>
      {checkable && (
        <input
          type="checkbox"
          aria-label={words.checkOne(row.number)}
          checked={isChecked}
          onChange={() => onCheck(row)}
          className="peer absolute top-3 left-3 size-3.5 opacity-0 group-hover:opacity-100 checked:opacity-100 focus-visible:opacity-100"
        />
      )}
      <Icon
        className={clsx(
          'pointer-events-none absolute top-3 left-3 size-3.5 text-muted peer-checked:hidden peer-focus-visible:hidden',
          checkable && 'group-hover:hidden',
        )}
      />
    </li>
  );
});

function Row({ row, gone }: { row: TicketRow; gone?: boolean }) {
  const [words, shared] = [useTicketWords(), useSharedWords()];
  return (
    <>
      <span className="flex w-full items-center gap-2">
        <span
          title={row.headline}
          className={clsx('flex-1 truncate', gone ? 'text-muted' : row.status === 'open' && 'font-medium')}
        >
          {row.headline}
        </span>
        <PriorityBadge ticket={row} />
        <TicketTimer ticket={row} className="text-sm" />
      </span>
      <span className="flex h-5 w-full items-center gap-1.5 text-sm text-muted">
        <span className="flex-1 truncate">
          {words.reasons[row.reason]} · {shared.role[row.tier]}
        </span>
        <Owner ticket={row} />
      </span>
    </>
  );
}

/** The list no longer reports on it, so it asks for itself. */
function GoneRow({ row }: { row: TicketRow }) {
  return <Row gone row={useQuery(ticketQuery(row.id)).data ?? row} />;
}
