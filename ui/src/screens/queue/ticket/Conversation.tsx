import { Link } from '@tanstack/react-router';
import clsx from 'clsx';
import { Bot, Headset, StickyNote, User } from 'lucide-react';
import type { ReactNode } from 'react';

import type { Attachment, HistoryRow, Speaker, Ticket, TicketResolution } from '@/api';
import { Badge, Banner, Prose } from '@/design';
import { useFormat, useSharedWords } from '@/i18n';
import { Ago } from '@/tickets/marks';
import { useTimelineWords } from '@/tickets/timeline-words';
import { useTicketWords } from '@/tickets/words';

import { useWords } from '../words';
import { Attachments } from './Attachments';

interface Said {
  role: Speaker | 'note';
  text: string;
  at?: string | null;
  by?: string | null;
  attachments?: Attachment[];
  /** What a note came with. */
  occasion?: string;
}

/** Whoever gets the ticket next must read why. */
const PASSED_ON: HistoryRow['event'][] = ['escalated', 'reassigned', 'released', 'taken_over', 'reopened'];
const ICONS = { customer: User, agent: Bot, staff: Headset, note: StickyNote };

/** Everything said, in order. `children` stand where the ticket opened. */
export function Conversation({ ticket, children }: { ticket: Ticket; children?: ReactNode }) {
  const { context, resolution } = ticket;
  const isErrand = ['stalled_handoff', 'pipeline_step', 'failed_pipeline'].includes(ticket.reason);
  const [{ events }, { role }] = [useTimelineWords(), useSharedWords()];
  const notes = ticket.history.flatMap(({ event, note, at, by, tier, owner }): Said[] => {
    const occasion = PASSED_ON.includes(event) ? events[event]({ tier: role[tier], owner: owner ?? '' }) : undefined;
    return note && (event === 'noted' || occasion) ? [{ role: 'note', text: note, at, by, occasion }] : [];
  });
  const since = [...context.follow_ups, ...notes].sort(
    (one, other) => Date.parse(one.at ?? '') - Date.parse(other.at ?? ''),
  );
  const isLate = ({ at }: Said) => Boolean(resolution && at && Date.parse(at) > Date.parse(resolution.at));
  const messages = (all: Said[]) => all.map((said, index) => <Message key={index} ticket={ticket} said={said} />);
  return (
    <>
      {messages(context.messages)}
      {isErrand && <Errand ticket={ticket} />}
      {context.user_query && !isErrand && (
        <Message
          main
          ticket={ticket}
          said={{ role: 'customer', text: context.user_query, at: ticket.created_at, attachments: context.attachments }}
        />
      )}
      {ticket.kind === 'conversation' && !isErrand && <AgentDraft ticket={ticket} />}
      {children}
      {messages(since.filter((said) => !isLate(said)))}
      {resolution && <Ending ticket={ticket} resolution={resolution} />}
      {messages(since.filter(isLate))}
    </>
  );
}

function Turn({ role, head, children }: { role: Said['role']; head: ReactNode; children: ReactNode }) {
  const Icon = ICONS[role];
  return (
    <div className="flex gap-3">
      <span
        className={clsx(
          'grid size-6 shrink-0 place-items-center rounded-full',
          role === 'customer' ? 'bg-accent-soft text-accent' : 'bg-raised text-muted',
        )}
      >
        <Icon className="size-3.5" />
      </span>
      <div className="flex min-w-0 flex-1 flex-col gap-1">
        <div className="flex min-h-6 flex-wrap items-center gap-x-2 font-medium">{head}</div>
        {children}
      </div>
    </div>
  );
}

function Message({ ticket, said, main, badges }: { ticket: Ticket; said: Said; main?: boolean; badges?: ReactNode }) {
  const words = useWords().ticket;
  const { name } = ticket.context.customer;
  const speaker = said.by ?? (said.role === 'customer' && typeof name === 'string' ? name : words.speakers[said.role]);
  return (
    <Turn
      role={said.role}
      head={
        <>
          {speaker}
          {said.role === 'note' && <Badge tone="warning">{said.occasion ?? words.speakers.note}</Badge>}
          {badges}
          {said.at && <Ago at={said.at} />}
        </>
      }
    >
      <Prose className={clsx(main && 'text-lg', said.role === 'note' && 'rounded-md bg-warning-soft px-3 py-2')}>
        {said.text}
      </Prose>
      <Attachments ticketId={ticket.id} attachments={said.attachments ?? []} />
    </Turn>
  );
}

/** A task that an agent passed on. Its words are not the customer's. */
function Errand({ ticket: { agent, context, reason } }: { ticket: Ticket }) {
  const words = useWords().ticket;
  return (
    <Turn role="agent" head={agent}>
      <Prose className="text-lg">{context.user_query}</Prose>
      {context.agent_reason && <Prose className="text-muted">{context.agent_reason}</Prose>}
      <p className="text-sm text-muted">{reason === 'failed_pipeline' ? words.failedRun : words.errand}</p>
    </Turn>
  );
}

function AgentDraft({ ticket }: { ticket: Ticket }) {
  const [words, { reasons }, format] = [useWords().ticket, useTicketWords(), useFormat()];
  const { draft, confidence, threshold, agent_reason, first_draft, raw_output } = ticket.context;
  const aside = (label: string, text?: string | null) =>
    text && (
      <details key={`${ticket.id} ${label}`} className="text-sm text-muted">
        <summary>{label}</summary>
        <Prose>{text}</Prose>
      </details>
    );
  return (
    <Turn
      role="agent"
      head={
        <>
          {draft ? words.draft : words.speakers.agent}
          <Badge>{reasons[ticket.reason]}</Badge>
          {confidence != null && (
            <span className="text-sm font-normal text-muted">
              {words.confidence(format.percent(confidence), threshold == null ? undefined : format.percent(threshold))}
            </span>
          )}
        </>
      }
    >
      {draft ? (
        <Prose className="rounded-md border border-dashed border-line-strong/60 px-3 py-2">{draft}</Prose>
      ) : (
        <p className="text-muted">{words.noDraft}</p>
      )}
      {agent_reason && <Prose className="text-sm text-muted">{words.agentReason(agent_reason)}</Prose>}
      {aside(words.firstDraft, first_draft)}
      {aside(words.rawOutput, raw_output)}
    </Turn>
  );
}

function Ending({ ticket, resolution }: { ticket: Ticket; resolution: TicketResolution }) {
  const { ticket: words, resolve } = useWords();
  const { verdicts } = useTicketWords();
  const { kind, reply, verdict, conclusion, one_off, experience_id } = resolution;
  const delivery = ticket.undelivered_since ? (
    <Badge tone="warning">{words.undelivered}</Badge>
  ) : (
    <Badge tone="success">{words.delivered}</Badge>
  );
  if (kind === 'decided') return null;
  if (kind !== 'replied') return <Banner>{words.endings[kind]}</Banner>;
  return (
    <>
      <Message
        ticket={ticket}
        said={{ ...resolution, role: 'staff', text: reply ?? '' }}
        badges={
          <>
            {delivery}
            {verdict && (
              <Badge>
                {resolve.verdict}: {verdicts[verdict]}
              </Badge>
            )}
          </>
        }
      />
      {conclusion && (
        <div className="ml-9 rounded-md bg-canvas px-3 py-2">
          <p className="flex justify-between text-sm text-muted">
            {one_off ? words.savedOneOff : words.savedRule}
            {experience_id && (
              <Link to={`/experience/${experience_id}`} className="link">
                {words.openExperience}
              </Link>
            )}
          </p>
          <Prose>{conclusion}</Prose>
        </div>
      )}
    </>
  );
}
