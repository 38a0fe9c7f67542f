import { MutationObserver } from '@tanstack/react-query';
import { useCallback, useMemo, useSyncExternalStore } from 'react';

import { bodyOf, http, queryClient, type Ticket, type TicketRow } from '@/api';

import { about, ticketQuery } from './queries';

type Send = (target: ReturnType<typeof about>, version: number) => Promise<{ data?: Ticket }>;

export const claim: Send = (target, version) => http.POST('/v1/tickets/{id}/claim', { ...target, body: { version } });

/** The version that our own last command made of the one that was on screen. */
let lastStep: { id: string; from: number; to: Ticket } | undefined;

/**
 * Sends commands for the ticket as it is on screen, so the engine refuses one that was meant for an older state.
 * They run in order, and each builds on the one before: quick keystrokes need not wait for replies.
 */
export function useTicketCommand(ticket: TicketRow, { claimFirst = false } = {}) {
  // Not `useMutation`, which would give a waiting command the options of the next ticket on screen.
  const commands = useMemo(() => commandsFor(ticket.id), [ticket.id]);
  const subscribe = useCallback((listener: () => void) => commands.subscribe(listener), [commands]);
  const { isPending, error } = useSyncExternalStore(subscribe, () => commands.getCurrentResult());
  const sent = (send: Send) => commands.mutate({ send, seen: ticket, claimFirst });
  return {
    busy: isPending,
    error,
    sent,
    send: (send: Send, then?: { onSuccess?: (ticket: Ticket) => void; onError?: (error: Error) => void }) =>
      // Not the callbacks of `mutate`, which are dropped when the dialog that sent it has closed.
      void sent(send).then(then?.onSuccess, then?.onError ?? (() => undefined)),
  };
}

function commandsFor(id: string) {
  const { queryKey } = ticketQuery(id);
  const step = async (send: Send, seen: TicketRow) => {
    const changed = await bodyOf(send(about(id), seen.version));
    lastStep = { id, from: seen.version, to: changed };
    queryClient.setQueryData(queryKey, (cached) => (cached && cached.version > changed.version ? cached : changed));
    return changed;
  };
  return new MutationObserver(queryClient, {
    scope: { id },
    async mutationFn({ send, seen, claimFirst }: { send: Send; seen: TicketRow; claimFirst: boolean }) {
      const current = lastStep?.id === id && lastStep.from === seen.version ? lastStep.to : seen;
      return step(send, claimFirst && current.status === 'open' ? await step(claim, current) : current);
    },
    onError: () => void queryClient.invalidateQueries({ queryKey }),
  });
}

/** Whether this person has the ticket, or can have it by claiming it. */
export function isWorkable({ allowed }: TicketRow): boolean {
  return allowed.some((verb) => verb === 'claim' || verb === 'resolve' || verb === 'decide');
}

/** Working on a ticket that nobody has makes it one's own. */
export function useClaim(ticket: TicketRow) {
  const { sent } = useTicketCommand(ticket);
  return async () => {
    if (ticket.status === 'open') await sent(claim);
  };
}
