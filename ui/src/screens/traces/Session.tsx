import { Link } from '@tanstack/react-router';
import { Hourglass, MessagesSquare, UserCheck } from 'lucide-react';

import { api, ApiError, isRecord, live, type SessionStep, type SessionView } from '@/api';
import { Badge, Banner, Card, Details, Empty, Fields, Loaded, Section, StatusBadge } from '@/design';
import { useFormat } from '@/i18n';
import { KindIcon, SpanName } from '@/traces/kinds';
import { useWords } from '@/traces/words';

export function Session({ traceId }: { traceId: string }) {
  const words = useWords();
  const session = api.useQuery('get', '/v1/traces/{id}/session', { params: { path: { id: traceId } } }, live('ticket'));
  if (session.error instanceof ApiError && session.error.status === 404) {
    return (
      <Empty icon={MessagesSquare} title={words.noSession}>
        {words.noSessionHint}
      </Empty>
    );
  }
  return (
    <Loaded query={session}>
      {(loaded) => (
        <>
          <Turns session={loaded} />
          <Overview session={loaded} />
        </>
      )}
    </Loaded>
  );
}

function Turns({ session: { steps, has_earlier } }: { session: SessionView }) {
  const words = useWords();
  return (
    <div className="flex min-w-0 flex-1 flex-col gap-5 overflow-y-auto p-4 *:shrink-0">
      {has_earlier && <Banner>{words.earlierSteps}</Banner>}
      {[...new Set(steps.map((step) => step.turn))].map((turn) => (
        <Section key={turn} title={words.turn(turn + 1)}>
          {steps
            .filter((step) => step.turn === turn)
            .map((step) => (
              <Step key={step.span_id} step={step} />
            ))}
        </Section>
      ))}
    </div>
  );
}

function Step({ step }: { step: SessionStep }) {
  const words = useWords();
  const format = useFormat();
  const sides = [
    [words.input, step.input],
    [words.output, citationsOf(step) ?? step.output],
  ] as const;
  return (
    <Card className="flex flex-col gap-2">
      <div className="flex items-center gap-2">
        <KindIcon kind={step.kind} />
        <Link
          to="/traces/$traceId"
          params={{ traceId: step.trace_id }}
          search={{ span: step.span_id }}
          className="link truncate font-medium"
        >
          <SpanName span={step} />
        </Link>
        <State step={step} />
        {step.ticket_id && (
          <Link to="/tickets/$ticketId" params={{ ticketId: step.ticket_id }} className="link text-sm">
            {words.ticket}
          </Link>
        )}
        <span className="ml-auto text-sm text-muted">{format.instant(step.at)}</span>
      </div>
      <div className="grid grid-cols-2 gap-4 wrap-anywhere">
        {sides.map(([label, value]) => (
          <div key={label}>
            <p className="text-sm font-medium text-muted">{label}</p>
            <Fields raw value={value} />
          </div>
        ))}
      </div>
    </Card>
  );
}

/** A search's passages would fill the screen. Its span has them whole. */
function citationsOf({ kind, output }: SessionStep) {
  if (kind !== 'knowledge' || !Array.isArray(output)) return undefined;
  return output.map((passage: unknown) => (isRecord(passage) && passage.citation) || passage);
}

function State({ step }: { step: SessionStep }) {
  const words = useWords();
  if (!step.ticket_id || !['pending', 'unknown'].includes(step.status)) return <StatusBadge status={step.status} />;
  return (
    <Badge tone={step.is_waiting ? 'warning' : 'success'} icon={step.is_waiting ? Hourglass : UserCheck}>
      {step.is_waiting ? words.waiting : words.handled}
    </Badge>
  );
}

function Overview({ session }: { session: SessionView }) {
  const words = useWords();
  return (
    <aside tabIndex={0} className="flex w-80 shrink-0 flex-col gap-5 overflow-y-auto border-l p-4 *:shrink-0">
      <Details
        rows={[
          [words.session, session.session_id],
          [words.agent, session.agent],
          [words.customer, session.user_id],
        ]}
      />
      <Section title={words.entities}>
        {session.entities.length === 0 && <p className="text-muted">{words.noEntities}</p>}
        {session.entities.map(({ field, value, actions }) => (
          <Card key={`${field} ${value}`} className="wrap-anywhere">
            <span className="text-muted">{field}</span> <span className="font-medium">{value}</span>
            <p className="text-sm text-muted">{actions.join(', ')}</p>
          </Card>
        ))}
      </Section>
    </aside>
  );
}
