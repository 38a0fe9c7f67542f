import clsx from 'clsx';
import { BookMarked, Paperclip, RotateCcw, X } from 'lucide-react';
import { type Ref, useImperativeHandle, useLayoutEffect, useRef } from 'react';
import { flushSync } from 'react-dom';

import { http, MOST_UPLOAD_MEGABYTES, type Ticket, uploadOf } from '@/api';
import { useCommands } from '@/commands';
import { Button, FileChooser, FileDrop, IconButton, Keys, Tabs, toast, toastError } from '@/design';
import { useSharedWords } from '@/i18n';
import { useStateFor } from '@/store';
import { isWorkable, useTicketCommand } from '@/tickets/command';

import { useDraft } from '../draft';
import { useWords } from '../words';
import { ResolveDialog } from './ResolveDialog';
import { SavedReplies } from './SavedReplies';

type Mode = 'reply' | 'ask' | 'note';
const KEYS = { reply: 'r', ask: 'q', note: 'x' };

export interface ComposerHandle {
  insert: (text: string) => void;
}

interface ComposerProps {
  ticket: Ticket;
  onDone: (finished: string[]) => void;
  ref: Ref<ComposerHandle>;
}

export function Composer({ ticket, onDone, ref }: ComposerProps) {
  const [words, shared] = [useWords().composer, useSharedWords()];
  const [draft, change] = useDraft(ticket.id);
  const [chosen, setChosen] = useStateFor<Mode>(ticket.id);
  const [resolving, setResolving] = useStateFor<boolean>(ticket.id);
  const [picking, setPicking] = useStateFor<boolean>(ticket.id);
  const box = useRef<HTMLTextAreaElement>(null);
  const chooser = useRef<HTMLInputElement>(null);

  const workable = isWorkable(ticket);
  // A tab with the person's own words in it stays, even when they can no longer send them.
  const replies = ticket.kind === 'conversation' && (ticket.status !== 'resolved' || Boolean(draft.reply));
  const modes: Mode[] = [
    ...(replies ? (['reply'] as const) : []),
    ...((workable && ticket.session_id) || draft.ask ? (['ask'] as const) : []),
    'note',
  ];
  const mode = chosen && modes.includes(chosen) ? chosen : replies ? 'reply' : 'note';
  const textOf = (which: Mode) => draft[which] ?? (which === 'reply' ? (ticket.context.draft ?? '') : '');
  const [text, files] = [textOf(mode), draft.files ?? []];
  const command = useTicketCommand(ticket, { claimFirst: mode === 'ask' });
  const obstacle =
    mode === 'note' || workable
      ? undefined
      : ticket.status === 'resolved'
        ? words.alreadyResolved
        : ticket.owner
          ? words.heldBy(ticket.owner)
          : words.aboveYourTier(shared.role[ticket.tier]);

  const focus = (which: Mode) => {
    flushSync(() => setChosen(which));
    box.current?.focus();
    box.current?.setSelectionRange(box.current.value.length, box.current.value.length);
  };
  const insert = (added: string) => {
    // The agent's untouched draft gives way; the person's own words never do.
    const target = mode === 'note' && replies ? 'reply' : mode;
    change({ [target]: draft[target] ? `${draft[target].trimEnd()}\n${added}` : added });
    focus(target);
  };
  useImperativeHandle(ref, () => ({ insert }));

  // WebKit has no `field-sizing`.
  useLayoutEffect(() => {
    if (!box.current) return;
    const { current: area } = box;
    area.style.height = '';
    if (text && area.scrollHeight > area.clientHeight) area.style.height = `${area.scrollHeight}px`;
  }, [text, ticket.id]);

  const attach = (added: File[]) => {
    const all = [...files, ...added];
    if (all.reduce((bytes, file) => bytes + file.size, 0) > MOST_UPLOAD_MEGABYTES * 2 ** 20)
      toast(words.tooLarge(MOST_UPLOAD_MEGABYTES), 'danger');
    else change({ files: all });
  };
  const send = () => {
    if (command.busy) return;
    if (obstacle) toast(obstacle, 'warning');
    else if (!text.trim()) focus(mode);
    else if (mode === 'reply') setResolving(true);
    else {
      const { current: area } = box;
      command.send(
        async (target, version) =>
          mode === 'note'
            ? http.POST('/v1/tickets/{id}/note', { ...target, body: { text } })
            : http.POST('/v1/tickets/{id}/ask', {
                ...target,
                body: { version, text, attachments: await Promise.all(files.map(uploadOf)) },
              }),
        {
          onSuccess() {
            change(mode === 'note' ? { note: undefined } : { ask: undefined, files: undefined });
            setChosen(undefined);
            area?.blur();
          },
          onError: toastError,
        },
      );
    }
  };
  useCommands([
    ...modes.map((which) => ({ label: words.modes[which], keys: KEYS[which], run: () => focus(which) })),
    { label: words.send[mode], keys: 'mod+enter', run: send },
    { label: words.savedReplies, keys: 's', run: () => setPicking(true) },
    { label: words.attach, enabled: mode !== 'note', run: () => chooser.current?.click() },
  ]);

  return (
    <FileDrop label={words.drop} onFiles={mode === 'note' ? undefined : attach} className="px-4 pb-4">
      {obstacle && !resolving && (
        <p role="status" className="pb-1.5 text-sm text-warning">
          {obstacle} {draft[mode] && words.kept}
        </p>
      )}
      <div
        className={clsx(
          'rounded-lg border border-line-strong/60 outline-accent has-[textarea:focus]:outline-2',
          mode === 'note' && (replies || text) && 'bg-warning-soft',
        )}
      >
        <Tabs
          label={words.mode}
          className="p-1.5"
          value={mode}
          onChange={setChosen}
          options={modes.map((value) => ({
            value,
            label: (
              <>
                {words.modes[value]}
                <Keys keys={KEYS[value]} decorative />
              </>
            ),
          }))}
        />
        <textarea
          // Undo must not bring back what was written to another customer.
          key={ticket.id}
          ref={box}
          aria-label={words.modes[mode]}
          placeholder={words.placeholders[mode]}
          rows={replies ? 4 : 2}
          value={text}
          readOnly={command.busy}
          onChange={(event) => change({ [mode]: event.target.value })}
          onPaste={(event) => {
            // A spreadsheet puts a picture of the cells beside their text.
            if (
              mode !== 'note' &&
              event.clipboardData.files.length > 0 &&
              !event.clipboardData.types.includes('text/plain')
            )
              attach([...event.clipboardData.files]);
          }}
          className="block max-h-[40vh] w-full resize-none px-3.5 outline-none"
        />
        <div className="flex flex-wrap items-center gap-1 p-1.5">
          <IconButton icon={BookMarked} label={words.savedReplies} onClick={() => setPicking(true)} />
          {mode !== 'note' && (
            <IconButton icon={Paperclip} label={words.attach} onClick={() => chooser.current?.click()} />
          )}
          {mode === 'reply' && ticket.context.draft && text !== ticket.context.draft && (
            <IconButton icon={RotateCcw} label={words.restore} onClick={() => change({ reply: undefined })} />
          )}
          {mode !== 'note' &&
            files.map((file, index) => (
              <Button
                key={index}
                size="sm"
                aria-label={words.detach(file.name)}
                onClick={() => change({ files: files.toSpliced(index, 1) })}
              >
                <span className="max-w-32 truncate">{file.name}</span>
                <X className="size-3" />
              </Button>
            ))}
          <Button
            className="ml-auto"
            variant={mode === 'note' ? 'secondary' : 'primary'}
            keys="mod+enter"
            busy={command.busy}
            disabled={Boolean(obstacle) || !text.trim()}
            onClick={send}
          >
            {words.send[mode]}
          </Button>
        </div>
      </div>
      <FileChooser key={ticket.id} ref={chooser} multiple onFiles={attach} />
      {picking && <SavedReplies current={text} onInsert={insert} onClose={() => setPicking(false)} />}
      {resolving && (
        <ResolveDialog
          ticket={ticket}
          reply={textOf('reply')}
          files={files}
          onClose={() => setResolving(false)}
          onResolved={(finished) => {
            change({ reply: undefined, ask: undefined, summary: undefined, files: undefined });
            onDone(finished);
          }}
        />
      )}
    </FileDrop>
  );
}
