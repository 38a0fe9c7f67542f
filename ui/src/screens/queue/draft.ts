import { del, get, set } from 'idb-keyval';
import { useEffect, useMemo } from 'react';

import { type ExperienceSummary, useMe } from '@/api';
import { type Edits, toastError } from '@/design';
import { createStore, useStore } from '@/store';

const PREFIX = 'draft:';
const KEPT_FOR = 7 * 86_400_000;

export interface Draft {
  /** Absent until the person changes the agent's draft. */
  reply?: string;
  ask?: string;
  note?: string;
  /** To the arguments of an action that waits for approval. */
  edits?: Edits;
  /** Changes to the experience, and the reply that they were made for. */
  summary?: { reply: string; edits: Partial<ExperienceSummary> };
  files?: File[];
}

/** Files are too large for `localStorage`, so they are in IndexedDB under the same key. */
type Stored = Omit<Draft, 'files'> & { at?: number; hasFiles?: boolean };
type StoredFile = { name: string; type: string; bytes: ArrayBuffer };

const attached = new Map<string, File[] | undefined>();
let saving = Promise.resolve();

function read(key: string): Stored {
  return JSON.parse(localStorage.getItem(key) ?? '{}') as Stored;
}

/** Copies the bytes, since a stored `File` may only point at one on disk. Saves run in order. */
function saveFiles(key: string, files: File[] = []) {
  const copy = async (file: File) => ({ name: file.name, type: file.type, bytes: await file.arrayBuffer() });
  saving = saving
    .then(async () => (files.length > 0 ? set(key, await Promise.all(files.map(copy))) : del(key)))
    .catch(toastError);
}

async function restoreFiles(key: string) {
  const files = (await get<StoredFile[]>(key))?.map(({ name, type, bytes }) => new File([bytes], name, { type }));
  if (!attached.has(key)) attached.set(key, files);
  return attached.get(key);
}

// Abandoned drafts hold customers' details.
for (const key of Object.keys(localStorage).filter((name) => name.startsWith(PREFIX))) {
  const { at = 0, hasFiles } = read(key);
  if (Date.now() - at <= KEPT_FOR) continue;
  if (hasFiles) saveFiles(key, []);
  localStorage.removeItem(key);
}

/** What this person has prepared for a ticket. Each change is stored, so it outlives a crash or a lost claim. */
export function useDraft(ticketId: string) {
  const key = `${PREFIX}${useMe().username}:${ticketId}`;
  const shown = useMemo(() => createStore<Draft>({ ...read(key), files: attached.get(key) }), [key]);
  useEffect(() => {
    if (read(key).hasFiles && !attached.has(key))
      restoreFiles(key).then((files) => shown.set({ ...shown.get(), files }), toastError);
  }, [key, shown]);
  const change = (changes: Draft) => {
    const { files, ...stored } = { ...read(key), files: attached.get(key), ...changes };
    shown.set({ ...stored, files });
    if ('files' in changes && (files || stored.hasFiles)) {
      attached.set(key, files);
      saveFiles(key, files);
      stored.hasFiles = Boolean(files?.length);
    }
    const { reply, ask, note, edits, summary, hasFiles } = stored;
    if (reply === undefined && !ask && !note && !edits && !summary && !hasFiles) localStorage.removeItem(key);
    else localStorage.setItem(key, JSON.stringify({ ...stored, at: Date.now() }));
  };
  return [useStore(shown), change] as const;
}
