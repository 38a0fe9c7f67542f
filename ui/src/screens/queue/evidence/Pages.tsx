import { api, liveFor } from '@/api';
import { Section } from '@/design';
import { useFormat } from '@/i18n';
import { PageStanding } from '@/tickets/PageStanding';
import { useTicketWords } from '@/tickets/words';

/** A last tier is paged again and again, and the latest pages say enough. */
const LATEST = 8;

/** Who was called to the ticket through a channel, and whether it reached them. */
export function Pages({ ticketId }: { ticketId: string }) {
  const [words, format] = [useTicketWords().pages, useFormat()];
  const query = { ticket: ticketId, limit: LATEST };
  // Every new ticket pages someone, and only this one's pages belong here.
  const changes = liveFor({ page: ticketId, delivery: true });
  const pages = api.useQuery('get', '/v1/pages', { params: { query } }, changes).data?.items ?? [];
  if (pages.length === 0) return null;
  return (
    <Section title={words.title}>
      <ul aria-label={words.title} className="flex flex-col gap-3 text-sm">
        {pages.map((page) => (
          <li key={page.id}>
            <p className="mb-1 flex justify-between gap-2">
              <span className="wrap-anywhere">
                {[page.channel, format.list(page.people)].filter(Boolean).join(' · ')}
              </span>
              <time dateTime={page.created_at} className="shrink-0 text-muted">
                {format.time(page.created_at)}
              </time>
            </p>
            <PageStanding page={page} />
          </li>
        ))}
      </ul>
    </Section>
  );
}
