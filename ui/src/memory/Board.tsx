import { type MemoryNote, type TaskBoard } from '@/api';
import { Badge, Card, Fields, type Tone } from '@/design';
import { useFormat } from '@/i18n';

import { partsOf } from './notes';
import { useMemoryWords } from './words';

const TONES: Partial<Record<MemoryNote['kind'], Tone>> = { conclusion: 'success', declined: 'warning' };

/** A task's tree: its goal, the notes under it, and the turns and results that led to each conclusion. */
export function Board({ board: { goal, notes, leaves } }: { board: TaskBoard }) {
  const words = useMemoryWords();
  const under = (id?: string) => leaves.filter(({ parent }) => (parent ?? undefined) === id);
  return (
    <Card className="flex flex-col gap-3 wrap-anywhere">
      {goal && (
        <p className="font-medium">
          <Badge tone="accent">{words.kinds.goal}</Badge> {goal}
        </p>
      )}
      {notes.map((note) => (
        <div key={note.id}>
          <Note note={note} />
          <Leaves leaves={under(note.id)} label={words.ledTo} />
        </div>
      ))}
      <Leaves leaves={under()} label={words.since} />
    </Card>
  );
}

function Note({ note: { kind, speaker, action, text, summarized, agent, at } }: { note: MemoryNote }) {
  const [words, format] = [useMemoryWords(), useFormat()];
  const { sentence, fields } = partsOf(text);
  return (
    <div>
      <p className="whitespace-pre-wrap">
        <Badge tone={TONES[kind]}>{speaker ? words.speakers[speaker] : words.kinds[kind]}</Badge> {sentence}
        {summarized && ' …'}
      </p>
      {fields && <Fields value={fields} />}
      <p className="text-sm text-muted">{[action, agent, format.instant(at)].filter(Boolean).join(' · ')}</p>
    </div>
  );
}

function Leaves({ leaves, label }: { leaves: MemoryNote[]; label: (count: number) => string }) {
  return (
    leaves.length > 0 && (
      <details>
        <summary className="cursor-pointer py-1 text-sm text-muted">{label(leaves.length)}</summary>
        <div className="ml-1 flex flex-col gap-2 border-l pl-3">
          {leaves.map((leaf) => (
            <Note key={leaf.id} note={leaf} />
          ))}
        </div>
      </details>
    )
  );
}
