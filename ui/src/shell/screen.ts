import { useNavigate, useRouterState } from '@tanstack/react-router';
import type { LucideIcon } from 'lucide-react';
import { type ComponentType, useCallback, useEffect, useLayoutEffect, useRef, useState } from 'react';

import type { Me, Permission } from '@/api';
import type { Language } from '@/i18n';

/** The default export of `screens/<name>/screen.ts`. */
export interface Screen {
  title: Record<Language, string>;
  icon: LucideIcon;
  /** Drawn over the icon. */
  Mark?: ComponentType;
  /** Its place in the navigation. */
  order: number;
  /** G and then this key opens it. */
  key: string;
  /** Any one of them is enough. */
  permissions: Permission[];
  /** A further condition, for a screen that not every workspace has. */
  exists?: (me: Me) => boolean;
  /** The navigation links to the first. The screen stays mounted while moving between them. */
  paths: [string, ...string[]];
  /** Loads what the screen opens on and gives its path, so that a console which starts here is drawn once, whole. */
  land?: () => Promise<string>;
  load: () => Promise<{ default: ComponentType }>;
}

/** The `$name` part of the path. */
export function usePathParam(name: string): string | undefined {
  return useRouterState({
    select: (state) => (state.matches.at(-1)?.params as Record<string, string> | undefined)?.[name],
  });
}

/** State that lives in the address, as `?name=`. */
export function useSearchParam(name: string): [string | undefined, (value: string | undefined) => void] {
  const navigate = useNavigate();
  const value = useRouterState({ select: (state) => (state.location.search as Record<string, string>)[name] });
  const set = (next: string | undefined) =>
    void navigate({ to: '.', search: (search: object) => ({ ...search, [name]: next || undefined }), replace: true });
  return [value, set];
}

/** The value once it has stopped changing, for searching as someone types. */
export function useSettled<T>(value: T, milliseconds = 200, initial = value): T {
  const [settled, setSettled] = useState(initial);
  useEffect(() => {
    const timer = setTimeout(() => setSettled(value), milliseconds);
    return () => clearTimeout(timer);
  }, [value, milliseconds]);
  return settled;
}

/** One function that always runs the latest `handler`, so that passing it on does not draw a `memo` component again. */
export function useHandler<Given extends unknown[]>(handler: (...given: Given) => void): (...given: Given) => void {
  const latest = useRef(handler);
  useLayoutEffect(() => {
    latest.current = handler;
  });
  return useCallback((...given) => latest.current(...given), []);
}
