import { Check, Play, Workflow } from 'lucide-react';
import { useState } from 'react';

import { api, http, type PipelineRun, type PipelineRunState, useListing, useMay } from '@/api';
import { Badge, Button, type Column, Details, Dialog, Fields, Problem, toast, toastError, type Tone } from '@/design';
import { useFormat } from '@/i18n';

import { Rows, TicketLink, TraceLink } from './Rows';
import { useWords } from './words';

const TONES: Record<PipelineRunState, Tone> = {
  running: 'accent',
  failed: 'danger',
  cancelled: 'neutral',
  done: 'success',
};

export function Runs() {
  const [{ runs: words, ...common }, format] = [useWords(), useFormat()];
  const [selected, select] = useState<string>();
  const runs = useListing('collab', { of: 'runs' }, (cursor) =>
    http.GET('/v1/pipeline-runs', { params: { query: { cursor } } }),
  );
  const shown = runs.data?.find(({ id }) => id === selected);
  const columns: Column<PipelineRun>[] = [
    { header: words.pipeline, cell: ({ pipeline }) => pipeline, className: 'font-medium' },
    { header: words.startedBy, cell: ({ started_by }) => started_by },
    { header: common.when, cell: (run) => format.dateTime(run.created_at), className: 'whitespace-nowrap text-muted' },
    { header: words.steps, cell: (run) => <Steps run={run} />, className: 'w-2/5' },
    { header: common.state, cell: (run) => <Standing run={run} /> },
  ];
  return (
    <>
      <Rows
        query={runs}
        words={words}
        icon={Workflow}
        columns={columns}
        rowKey={({ id }) => id}
        onRowClick={({ id }) => select(id)}
      />
      {shown && <RunDialog run={shown} onClose={() => select(undefined)} />}
    </>
  );
}

function RunDialog({ run, onClose }: { run: PipelineRun; onClose: () => void }) {
  const [{ runs: words, ...common }, maySupervise] = [useWords(), useMay('supervise')];
  const { id, state, values } = run;
  const cancel = api.useMutation('post', '/v1/pipeline-runs/{id}/cancel', { onSuccess: () => toast(words.cancelled) });
  const cancellable = maySupervise && (state === 'running' || state === 'failed');
  const footer = cancellable && (
    <Button variant="danger" busy={cancel.isPending} onClick={() => cancel.mutate({ params: { path: { id } } })}>
      {words.cancel}
    </Button>
  );
  return (
    <Dialog title={run.pipeline} onClose={onClose} error={cancel.error} footer={footer}>
      <Details
        rows={[
          [common.state, <Badge tone={TONES[state]}>{words.states[state]}</Badge>],
          [words.startedBy, run.started_by],
          [words.steps, <Steps run={run} />],
          [words.values, Object.keys(values).length > 0 ? <Fields value={values} /> : undefined],
        ]}
      />
      <TraceLink id={run.trace_id} />
      {cancellable && <p className="text-sm text-muted">{words.cancelHint}</p>}
    </Dialog>
  );
}

function Steps({ run: { steps, finished, state, error } }: { run: PipelineRun }) {
  const words = useWords();
  const toneAt = (index: number) => (index < finished ? 'success' : index === finished ? TONES[state] : 'neutral');
  return (
    <div>
      <ol className="flex flex-wrap gap-1">
        {steps.map(({ agent, tool, person }, index) => (
          <li key={index} className="flex" aria-current={index === finished ? 'step' : undefined}>
            <Badge tone={toneAt(index)} icon={index < finished ? Check : undefined}>
              {agent ?? tool ?? (person == null ? words.runs.review : words.person)}
            </Badge>
          </li>
        ))}
      </ol>
      {error && (
        <Problem code={error.code} className="mt-1 text-sm text-muted">
          {error.message}
        </Problem>
      )}
    </div>
  );
}

function Standing({ run: { id, state, steps, finished } }: { run: PipelineRun }) {
  const [words, maySupervise] = [useWords().runs, useMay('supervise')];
  const resume = api.useMutation('post', '/v1/pipeline-runs/{id}/resume', {
    onSuccess: () => toast(words.resumed),
    onError: toastError,
  });
  const ticket = steps[finished]?.ticket_id;
  return (
    <span className="flex items-center justify-between gap-2">
      <Badge tone={TONES[state]}>{words.states[state]}</Badge>
      {ticket && <TicketLink id={ticket} />}
      {state === 'failed' && maySupervise && (
        <Button
          size="sm"
          icon={Play}
          busy={resume.isPending}
          onClick={(event) => {
            event.stopPropagation();
            resume.mutate({ params: { path: { id } } });
          }}
        >
          {words.resume}
        </Button>
      )}
    </span>
  );
}
