import { useQuery } from '@tanstack/react-query';
import { EyeOff, SearchX } from 'lucide-react';
import { memo, useEffect, useLayoutEffect, useRef } from 'react';

import { api, ApiError, http, type Ticket, useMay } from '@/api';
import { Banner, Button, Empty, Loaded, toastError } from '@/design';
import { useStateFor } from '@/store';
import { about, ticketQuery } from '@/tickets/queries';

import { Composer, type ComposerHandle } from '../composer/Composer';
import { Evidence } from '../evidence/Evidence';
import { useWords } from '../words';
import { Conversation } from './Conversation';
import { Header } from './Header';
import { Write } from './Write';

/** Passing over a ticket is not viewing it. */
const VIEWING_AFTER = 700;
const STILL_VIEWING_EVERY = 20_000;

interface TicketPaneProps {
  id: string;
  /** Moves on. It is given this ticket, and those that have left the queue. */
  onDone: (from: string, finished: string[]) => void;
}

/** The list beside it changes with every ticket in the workspace. */
export const TicketPane = memo(function TicketPane({ id, onDone }: TicketPaneProps) {
  const words = useWords().ticket;
  const query = useQuery(ticketQuery(id));
  usePresence(id);
  if (query.error instanceof ApiError && query.error.status === 404)
    return <Empty icon={SearchX} title={words.notFound} />;
  return (
    <Loaded query={query}>{(ticket) => <Panes latest={ticket} onDone={(finished) => onDone(id, finished)} />}</Loaded>
  );
});

/**
 * It stays mounted from one ticket to the next, since building and laying out its controls anew is slow.
 * So whatever holds state in it either has the ticket as its key or uses `useStateFor`.
 */
function Panes({ latest, onDone }: { latest: Ticket; onDone: (finished: string[]) => void }) {
  const [words, works] = [useWords().ticket, useMay('work_tickets')];
  const composer = useRef<ComposerHandle>(null);
  const article = useRef<HTMLElement>(null);
  const scroller = useRef<HTMLDivElement>(null);
  const aside = useRef<HTMLElement>(null);
  const [revealed, setRevealed] = useStateFor<Ticket>(latest.id);
  const ticket = revealed?.history.length === latest.history.length ? revealed : latest;
  const said =
    ticket.context.messages.length + ticket.context.follow_ups.length + ticket.history.filter((row) => row.note).length;
  const resolved = ticket.status === 'resolved';
  useLayoutEffect(() => {
    // Or Enter would press a button that was chosen for the last ticket.
    const { activeElement: focused } = document;
    if (focused instanceof HTMLElement && [article, aside].some((pane) => pane.current?.contains(focused)))
      focused.blur();
    for (const { current: pane } of [scroller, aside]) if (pane?.scrollTop) pane.scrollTop = 0;
  }, [ticket.id]);
  useEffect(() => {
    if (said > 0 || resolved) scroller.current?.scrollTo({ top: scroller.current.scrollHeight });
  }, [said, resolved, ticket.id]);
  return (
    <>
      <article
        ref={article}
        aria-label={words.title(ticket.number)}
        className="flex min-w-0 flex-1 flex-col contain-layout contain-size"
      >
        <Header ticket={ticket} onDone={onDone} />
        {ticket.masked && <Masked key={ticket.id} id={ticket.id} onRevealed={setRevealed} />}
        <div ref={scroller} tabIndex={0} className="relative flex min-h-0 flex-1 flex-col gap-4 overflow-y-auto p-4">
          <Conversation ticket={ticket}>
            {ticket.write && <Write key={ticket.id} ticket={ticket} write={ticket.write} />}
          </Conversation>
        </div>
        {works && <Composer ref={composer} ticket={ticket} onDone={onDone} />}
      </article>
      <Evidence ref={aside} ticket={ticket} onInsert={(text) => composer.current?.insert(text)} />
    </>
  );
}

function Masked({ id, onRevealed }: { id: string; onRevealed: (ticket: Ticket) => void }) {
  const words = useWords().ticket;
  const reveal = api.useMutation('post', '/v1/tickets/{id}/reveal', { onSuccess: onRevealed, onError: toastError });
  return (
    <Banner
      icon={EyeOff}
      className="mx-4 mt-3"
      action={
        <Button size="sm" busy={reveal.isPending} onClick={() => reveal.mutate({ ...about(id), body: {} })}>
          {words.reveal}
        </Button>
      }
    >
      {words.masked}
    </Banner>
  );
}

/** Tells others that we are here. It is a courtesy, so a failure is not worth a message. */
function usePresence(id: string) {
  useEffect(() => {
    let announced = false;
    const announce = () => {
      announced = true;
      http.PUT('/v1/tickets/{id}/viewer', about(id)).catch(() => undefined);
      timer = setTimeout(announce, STILL_VIEWING_EVERY);
    };
    let timer = setTimeout(announce, VIEWING_AFTER);
    return () => {
      clearTimeout(timer);
      if (announced) http.DELETE('/v1/tickets/{id}/viewer', about(id)).catch(() => undefined);
    };
  }, [id]);
}
