import { queryOptions, useQuery } from '@tanstack/react-query';

import { api, bodyOf, http, live, liveFor, type operations } from '@/api';

export type TicketFilter = NonNullable<operations['list_tickets']['parameters']['query']>;

/** The options of a call about one ticket. */
export function about(id: string) {
  return { params: { path: { id } } };
}

/** Changes arrive as events, so a loaded ticket never goes stale by age. */
export function ticketQuery(id: string) {
  return queryOptions({
    queryKey: ['ticket', id],
    queryFn: () => bodyOf(http.GET('/v1/tickets/{id}', about(id))),
    staleTime: Infinity,
    gcTime: 60_000,
    ...liveFor({ ticket: id, presence: id }),
  });
}

const RECOUNT_EVERY = 5000;

/** Time alone makes a ticket due, and no event says so. */
export const countsQuery = api.queryOptions(
  'get',
  '/v1/tickets/counts',
  {},
  { ...live('ticket', 'roster', 'staff'), refetchInterval: RECOUNT_EVERY, staleTime: RECOUNT_EVERY },
);

export function useCounts() {
  return useQuery(countsQuery);
}
