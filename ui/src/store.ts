import { useMemo, useSyncExternalStore } from 'react';

/** One value that lives outside React. */
export interface Store<T> {
  get: () => T;
  set: (value: T) => void;
  subscribe: (listener: () => void) => () => void;
}

export function createStore<T>(initial: T): Store<T> {
  let current = initial;
  const listeners = new Set<() => void>();
  return {
    get: () => current,
    set(value) {
      current = value;
      for (const listener of listeners) listener();
    },
    subscribe(listener) {
      listeners.add(listener);
      return () => listeners.delete(listener);
    },
  };
}

/** A choice that this device remembers. */
export function createPreference<T extends string>(key: string, choices: readonly T[], fallback: T): Store<T> {
  // Unit tests run without a browser.
  const storage = globalThis.localStorage as Storage | undefined;
  const store = createStore(choices.find((choice) => choice === storage?.getItem(key)) ?? fallback);
  store.subscribe(() => storage?.setItem(key, store.get()));
  return store;
}

export function useStore<T>(store: Store<T>): T {
  return useSyncExternalStore(store.subscribe, store.get);
}

/**
 * State that starts afresh whenever `subject` changes, for a component that stays mounted from one subject to the next.
 * A setter that was handed out for an earlier subject changes nothing on screen.
 */
export function useStateFor<T>(subject: string): [T | undefined, (value: T | undefined) => void] {
  const { store } = useMemo(() => ({ subject, store: createStore<T | undefined>(undefined) }), [subject]);
  return [useStore(store), store.set];
}
