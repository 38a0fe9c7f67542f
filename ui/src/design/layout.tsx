import clsx from 'clsx';
import type { ReactNode } from 'react';

import type { Tone } from './notices';

interface PageProps {
  title: string;
  tabs?: ReactNode;
  actions?: ReactNode;
  /** The content lays out and scrolls its own panes. */
  flush?: boolean;
  children: ReactNode;
}

export function Page({ title, tabs, actions, flush, children }: PageProps) {
  return (
    <div className="flex min-h-0 min-w-0 flex-1 flex-col">
      <header className="flex h-12 shrink-0 items-center gap-4 border-b px-4">
        <h1 className="truncate text-lg font-semibold">{title}</h1>
        {tabs}
        <div className="ml-auto flex items-center gap-2">{actions}</div>
      </header>
      <div
        tabIndex={flush ? undefined : 0}
        className={clsx('relative flex min-h-0 flex-1', !flush && 'flex-col gap-5 overflow-y-auto p-4 *:shrink-0')}
      >
        {children}
      </div>
    </div>
  );
}

interface SectionProps {
  title: string;
  hint?: ReactNode;
  actions?: ReactNode;
  className?: string;
  children: ReactNode;
}

export function Section({ title, hint, actions, className, children }: SectionProps) {
  return (
    <section aria-label={title} className={clsx('flex min-w-0 flex-col gap-2', className)}>
      <div className="flex min-h-6 items-center gap-2">
        <div className="flex-1">
          <h2 className="font-semibold">{title}</h2>
          {hint && <p className="text-sm text-muted">{hint}</p>}
        </div>
        {actions}
      </div>
      {children}
    </section>
  );
}

export function Card({ className, children }: { className?: string; children: ReactNode }) {
  return <div className={clsx('min-w-0 rounded-lg border bg-surface p-3', className)}>{children}</div>;
}

const FIGURES: Record<Tone, string> = {
  neutral: '',
  accent: 'text-accent',
  success: 'text-success',
  warning: 'text-warning',
  danger: 'text-danger',
};

/** One large figure. */
export function Stat({
  label,
  value,
  hint,
  tone = 'neutral',
}: {
  label: string;
  value: ReactNode;
  hint?: ReactNode;
  tone?: Tone;
}) {
  return (
    <div role="group" aria-label={label} className="min-w-0 flex-1 rounded-lg border bg-surface px-3 py-2">
      <p className="text-muted">{label}</p>
      <p className={clsx('text-2xl font-semibold tabular-nums', value === '—' ? 'text-line-strong' : FIGURES[tone])}>
        {value}
      </p>
      {hint && <p className="text-sm text-muted">{hint}</p>}
    </div>
  );
}

/** How far along something is. */
export function Meter({ label, done, total }: { label: string; done: number; total: number }) {
  return (
    <div
      role="progressbar"
      aria-label={label}
      aria-valuenow={done}
      aria-valuemax={total}
      className="h-1.5 overflow-hidden rounded-full bg-raised"
    >
      <div className="h-full bg-accent transition-[width]" style={{ width: `${(100 * done) / (total || 1)}%` }} />
    </div>
  );
}
