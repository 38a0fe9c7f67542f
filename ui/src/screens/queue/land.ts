import { queryClient } from '@/api';
import { countsQuery, ticketQuery } from '@/tickets/queries';

import { awaitsWork, queueQuery } from './list/rows';

/** Loads the queue and the first ticket to work on. */
export async function land(): Promise<string> {
  // Counts that came after the first frame would have it drawn again. The screen asks anew if these fail.
  queryClient.query(countsQuery).catch(() => undefined);
  const first = (await queryClient.infiniteQuery(queueQuery({ view: 'all' }))).find(awaitsWork);
  if (!first) return '/tickets';
  await queryClient.query(ticketQuery(first.id));
  return `/tickets/${first.id}`;
}
