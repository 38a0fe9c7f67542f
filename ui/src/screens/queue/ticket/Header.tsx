import clsx from 'clsx';
import { ChevronRight, Ellipsis, Eye } from 'lucide-react';

import { type Ticket, useMe } from '@/api';
import { useCommands } from '@/commands';
import { Badge, Button, IconButton, Picker, toastError } from '@/design';
import { SaveCase } from '@/evaluation/SaveCase';
import { useFormat, useSharedWords } from '@/i18n';
import { useStateFor } from '@/store';
import { claim, useTicketCommand } from '@/tickets/command';
import { PriorityBadge, TicketTimer } from '@/tickets/marks';
import { type Verb, VerbDialog, VERBS } from '@/tickets/VerbDialog';
import { useTicketWords } from '@/tickets/words';

import { useWords } from '../words';

const KEYS: Partial<Record<Verb, string>> = {
  take_over: 'shift+c',
  escalate: 'e',
  reassign: 'a',
  release: 'u',
  snooze: 'h',
  close: 'shift+x',
};
/** After these, the ticket needs nothing more from this person for now. */
const MOVE_ON: Verb[] = ['escalate', 'reassign', 'release', 'snooze', 'close'];

export function Header({ ticket, onDone }: { ticket: Ticket; onDone: (finished: string[]) => void }) {
  const [words, { verbs }, format, me] = [useWords().ticket, useTicketWords(), useFormat(), useMe()];
  const command = useTicketCommand(ticket);
  const [asking, setAsking] = useStateFor<Verb | 'menu'>(ticket.id);
  const { name } = ticket.context.customer;
  const close = () => setAsking(undefined);
  // An assigned ticket is claimed too, to stop its response timer.
  const claimable = ticket.allowed.includes('claim') && ticket.timer?.kind !== 'idle';
  const claimIt = () => command.send(claim, { onError: toastError });
  const commands = VERBS.map((verb) => ({
    verb,
    label: verbs[verb],
    keys: KEYS[verb],
    enabled: ticket.allowed.includes(verb),
    run: () => setAsking(verb),
  }));
  useCommands([{ label: verbs.claim, keys: 'c', enabled: claimable && !command.busy, run: claimIt }, ...commands]);
  const offered = commands.filter(({ enabled }) => enabled);
  const main = offered.find(
    ({ verb }) => verb === 'reopen' || verb === 'escalate' || (verb === 'take_over' && !claimable),
  );
  return (
    <header className="flex flex-col gap-2 border-b px-4 py-2.5">
      <div className="flex h-8 items-center gap-2">
        <h2 className="truncate text-lg font-semibold">
          #{ticket.number} {typeof name === 'string' && <span className="ml-1">{name}</span>}
        </h2>
        {ticket.status === 'resolved' ? (
          <Badge tone="success">{words.resolved}</Badge>
        ) : (
          ticket.owner && (
            <Badge tone="accent">{ticket.owner === me.username ? words.yours : words.heldBy(ticket.owner)}</Badge>
          )
        )}
        <PriorityBadge ticket={ticket} />
        <span className="flex min-w-0 flex-1 items-center gap-1 text-sm text-muted">
          {ticket.viewers.length > 0 && (
            <>
              <Eye className="size-3.5" />
              <span className="truncate">{words.viewing(format.list(ticket.viewers))}</span>
            </>
          )}
        </span>
        <SaveCase source={{ ticket_id: ticket.id }} />
        {main && (
          <Button keys={main.keys} onClick={main.run}>
            {main.label}
          </Button>
        )}
        {claimable && (
          <Button
            variant={ticket.status === 'open' ? 'primary' : 'secondary'}
            keys="c"
            busy={command.busy}
            onClick={claimIt}
          >
            {ticket.status === 'open' ? verbs.claim : words.onIt}
          </Button>
        )}
        {offered.length > 0 && <IconButton icon={Ellipsis} label={words.more} onClick={() => setAsking('menu')} />}
      </div>
      {ticket.timer && <TierPath ticket={ticket} timer={ticket.timer} />}
      {asking === 'menu' && <Picker label={words.more} empty={words.noAction} picks={offered} onClose={close} />}
      {asking && asking !== 'menu' && (
        <VerbDialog
          ticket={ticket}
          verb={asking}
          onClose={close}
          onDone={MOVE_ON.includes(asking) ? () => onDone(asking === 'close' ? [ticket.id] : []) : undefined}
        />
      )}
    </header>
  );
}

function TierPath({ ticket, timer }: { ticket: Ticket; timer: NonNullable<Ticket['timer']> }) {
  const [words, shared, format] = [useWords().ticket, useSharedWords(), useFormat()];
  const next = ticket.next && format.list(ticket.next.people);
  const promise =
    timer.kind === 'response' && !next
      ? words.timers.repeat()
      : timer.kind === 'response'
        ? words.timers.response(next ?? '')
        : words.timers[timer.kind](format.dateTime(timer.deadline));
  return (
    <div className="flex items-center gap-3 text-sm text-muted">
      <ol aria-label={words.tiers} className="flex shrink-0 items-center gap-1">
        {ticket.path.map((step, index) => (
          <li
            key={index}
            aria-current={step.current && 'step'}
            title={format.list(step.people) || words.nobody}
            className="flex items-center gap-1"
          >
            {index > 0 && <ChevronRight className="size-3" />}
            <span
              className={clsx(
                'flex h-6 items-center gap-2 rounded-md',
                step.current && 'border px-2 font-medium text-ink',
                step.people.length === 0 && !step.current && 'line-through',
              )}
            >
              {shared.role[step.tier]}
              {step.current && <TicketTimer ticket={ticket} />}
            </span>
          </li>
        ))}
      </ol>
      <p className="ml-auto truncate" title={promise}>
        {promise}
      </p>
    </div>
  );
}
