import { Link } from '@tanstack/react-router';
import { BookOpen, Wrench } from 'lucide-react';
import { Fragment, type Ref } from 'react';

import { api, live, type Ticket, useMay } from '@/api';
import { useCommands } from '@/commands';
import { Button, Fields, Section } from '@/design';
import { ExperienceCard, PassageCard } from '@/knowledge/cards';
import { TicketMemory } from '@/memory/TicketMemory';
import { useSettled } from '@/shell/screen';
import { useStateFor } from '@/store';
import { isWorkable } from '@/tickets/command';
import { about } from '@/tickets/queries';
import { Timeline } from '@/tickets/Timeline';

import { useWords } from '../words';
import { InsertButton, ToolCallCard } from './cards';
import { Pages } from './Pages';
import { RunTool } from './RunTool';
import { SearchKnowledge } from './SearchKnowledge';

interface EvidenceProps {
  ticket: Ticket;
  onInsert: (text: string) => void;
  ref: Ref<HTMLElement>;
}

/** What the agent knew, and what has happened since. */
export function Evidence({ ticket, onInsert, ref }: EvidenceProps) {
  const [words, inspects, workable] = [useWords().evidence, useMay('inspect'), isWorkable(ticket)];
  const [dialog, setDialog] = useStateFor<'tool' | 'knowledge'>(ticket.id);
  const close = () => setDialog(undefined);
  const { context } = ticket;
  // A search costs the engine more than a read, so paging past a ticket starts none.
  const lingering = useSettled(ticket.id, 120, '') === ticket.id;
  const similar =
    api.useQuery('get', '/v1/tickets/{id}/experiences', about(ticket.id), {
      ...live('experience'),
      enabled: lingering && ticket.kind === 'conversation' && ticket.status !== 'resolved',
    }).data?.items ?? [];
  const best = similar[0];
  const calls = [...context.tool_calls, ...ticket.staff_tool_calls];
  // The header has the name.
  const details = Object.entries(context.customer).filter(
    ([key, value]) => key !== 'name' || typeof value !== 'string',
  );
  const customer = {
    ...(ticket.user_id && { [words.userId]: ticket.user_id }),
    ...ticket.scope,
    ...Object.fromEntries(details),
  };
  useCommands([
    {
      label: words.insertBest,
      keys: 'i',
      enabled: workable && Boolean(best),
      run: () => best && onInsert(best.conclusion),
    },
    { label: words.runTool, keys: 't', enabled: workable, run: () => setDialog('tool') },
    { label: words.searchKnowledge, keys: 'b', enabled: workable, run: () => setDialog('knowledge') },
  ]);
  return (
    <aside
      ref={ref}
      aria-label={words.title}
      tabIndex={0}
      className="relative flex w-80 shrink-0 flex-col gap-4 overflow-y-auto border-l bg-canvas p-3 contain-strict 2xl:w-104"
    >
      {workable && (
        <div className="flex gap-2 *:flex-1">
          <Button size="sm" icon={Wrench} keys="t" onClick={() => setDialog('tool')}>
            {words.runTool}
          </Button>
          <Button size="sm" icon={BookOpen} keys="b" onClick={() => setDialog('knowledge')}>
            {words.knowledge}
          </Button>
        </div>
      )}
      <Fragment key={ticket.id}>
        {Object.keys(customer).length > 0 && (
          <Section title={words.customer} className="gap-1">
            <div className="text-sm">
              <Fields value={customer} />
            </div>
          </Section>
        )}
        <TicketMemory ticket={ticket} enabled={lingering} />
        {similar.length > 0 && (
          <Section title={words.similar}>
            {similar.map((experience) => (
              <ExperienceCard
                key={experience.id}
                experience={experience}
                action={
                  workable && (
                    <InsertButton
                      keys={experience === best ? 'i' : undefined}
                      onClick={() => onInsert(experience.conclusion)}
                    />
                  )
                }
              />
            ))}
          </Section>
        )}
        {context.citations.length > 0 && (
          <Section title={words.citations}>
            {context.citations.map((citation, index) => (
              <PassageCard key={index} passage={citation} />
            ))}
          </Section>
        )}
        {calls.length > 0 && (
          <Section title={words.toolCalls}>
            {calls.map((call, index) => (
              <ToolCallCard key={index} call={call} open={index === calls.length - 1} />
            ))}
          </Section>
        )}
      </Fragment>
      {ticket.kind === 'conversation' && calls.length + context.citations.length === 0 && (
        <p className="text-muted">{words.nothing}</p>
      )}
      <Section
        title={words.timeline}
        actions={
          inspects && (
            <Link to={`/traces/${ticket.trace_id}`} className="link text-sm">
              {words.trace}
            </Link>
          )
        }
      >
        <Timeline history={ticket.history} />
      </Section>
      {lingering && <Pages ticketId={ticket.id} />}
      {dialog === 'tool' && <RunTool ticket={ticket} onClose={close} />}
      {dialog === 'knowledge' && <SearchKnowledge ticket={ticket} onInsert={onInsert} onClose={close} />}
    </aside>
  );
}
