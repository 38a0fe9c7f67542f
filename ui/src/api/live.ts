import type { Query } from '@tanstack/react-query';
import { useEffect, useEffectEvent } from 'react';

import { createStore, useStore } from '@/store';

import { queryClient } from './client';
import { setEngineTime } from './clock';
import type { Event as Change, Heartbeat, Topic } from './schema';
import { type StreamMessage, transport } from './transport';

/** Two heartbeats and a margin. */
const LONGEST_SILENCE = 12_000;
const RECONNECT_AFTER = 1000;
const LEAST_REST = 50;

/** For each topic, the one subject that matters, or `true` for all of them. */
type Interest = Partial<Record<Topic, string | true>>;

/** Query options: load again when something of these topics changes. */
export function live(...topics: Topic[]): { meta: Interest } {
  return { meta: Object.fromEntries(topics.map((topic) => [topic, true])) };
}

/** Query options: load again when these things change, as in `liveFor({ page: ticketId, delivery: true })`. */
export function liveFor(interest: Interest): { meta: Interest } {
  return { meta: interest };
}

const connection = createStore<'connecting' | 'live' | 'offline'>('connecting');
const listeners = new Set<(change: Change) => void>();

export function useConnection() {
  return useStore(connection);
}

/** Hears each change once and in order. After a `reset`, changes were missed. */
export function useChanges(onChange: (change: Change) => void) {
  const listener = useEffectEvent(onChange);
  useEffect(() => {
    const hear = (change: Change) => listener(change);
    listeners.add(hear);
    return () => void listeners.delete(hear);
  }, []);
}

/** Follows the engine until `stop`, resuming from the last message after each break. */
export async function followEngine(stop: AbortSignal) {
  let last: string | undefined;
  connection.set('connecting');
  const receive = ({ event, id, data }: StreamMessage) => {
    if (connection.get() === 'offline') {
      if (last === undefined) announce({ seq: 0, at: '', topic: 'reset', subject: '', data: null });
      else void queryClient.invalidateQueries({ predicate: (query) => query.state.status === 'error' });
    }
    last = id;
    if (event === 'heartbeat') setEngineTime((JSON.parse(data) as Heartbeat).now);
    else announce(JSON.parse(data) as Change);
    connection.set('live');
  };
  for (;;) {
    await listen(last, receive, stop);
    if (stop.aborted) return;
    connection.set('offline');
    // The stream also ends when the account is signed out elsewhere.
    void queryClient.invalidateQueries(
      { queryKey: ['get', '/v1/me'], predicate: ({ state }) => state.data !== undefined },
      { cancelRefetch: false },
    );
    await pause(RECONNECT_AFTER);
  }
}

/** A connection that died in a laptop's sleep raises no error, so silence ends it. */
async function listen(after: string | undefined, receive: (message: StreamMessage) => void, stop: AbortSignal) {
  if (stop.aborted) return;
  const attempt = new AbortController();
  const hangUp = () => attempt.abort();
  let heard = Date.now();
  const watchdog = setInterval(() => {
    if (Date.now() - heard > LONGEST_SILENCE) hangUp();
  }, 1000);
  stop.addEventListener('abort', hangUp, { signal: attempt.signal });
  addEventListener('offline', hangUp, { signal: attempt.signal });
  const onMessage = (message: StreamMessage) => {
    heard = Date.now();
    if (!attempt.signal.aborted) receive(message);
  };
  await transport.follow(after, onMessage, attempt.signal).catch(() => undefined);
  clearInterval(watchdog);
  hangUp();
}

function announce(change: Change) {
  for (const listener of listeners) listener(change);
  for (const query of queryClient.getQueryCache().getAll()) {
    const wanted = (query.meta as Interest | undefined)?.[change.topic];
    if (change.topic === 'reset' || wanted === true || wanted === change.subject) void refresh(query);
  }
}

const refreshing = new Map<Query, { again: boolean }>();

/** The first change loads at once, and a burst of further ones shares one more load. */
async function refresh(query: Query) {
  const running = refreshing.get(query);
  if (running) {
    running.again = true;
    return;
  }
  const run = { again: true };
  refreshing.set(query, run);
  while (run.again) {
    // A load already under way may have been answered before the change.
    if (query.state.fetchStatus === 'fetching') await query.promise?.catch(() => undefined);
    run.again = false;
    const began = performance.now();
    await queryClient.invalidateQueries({ predicate: (other) => other === query });
    // Resting in proportion keeps a busy workspace's consoles from adding much to its load.
    await pause(Math.max(LEAST_REST, 4 * (performance.now() - began)));
  }
  refreshing.delete(query);
}

function pause(milliseconds: number) {
  return new Promise((resolve) => setTimeout(resolve, milliseconds));
}
