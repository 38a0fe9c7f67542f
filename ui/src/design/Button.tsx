import clsx from 'clsx';
import { CornerDownLeft, LoaderCircle, type LucideIcon } from 'lucide-react';
import { type ComponentProps, memo, type ReactNode } from 'react';

const VARIANTS = {
  primary: 'bg-accent text-on-accent enabled:hover:opacity-90 outline-offset-2',
  secondary: 'border bg-surface enabled:hover:bg-raised',
  ghost: 'text-muted enabled:hover:bg-raised enabled:hover:text-ink',
  danger: 'border bg-surface text-danger enabled:hover:bg-danger-soft',
};

export interface ButtonProps extends ComponentProps<'button'> {
  variant?: keyof typeof VARIANTS;
  size?: 'sm' | 'md';
  icon?: LucideIcon;
  busy?: boolean;
  /** A shortcut to show. `useCommands` binds it. */
  keys?: string;
}

export function Button(props: ButtonProps) {
  const { variant = 'secondary', size = 'md', icon: Icon, busy, keys, disabled, className, children, ...rest } = props;
  return (
    <button
      type="button"
      disabled={disabled || busy}
      className={clsx(
        'inline-flex shrink-0 items-center justify-center gap-1.5 rounded-md font-medium whitespace-nowrap disabled:opacity-50',
        size === 'sm' ? 'h-6 min-w-6 text-sm' : 'h-8 min-w-8',
        children !== undefined && (size === 'sm' ? 'px-2' : 'px-3'),
        VARIANTS[variant],
        className,
      )}
      {...rest}
    >
      {busy ? <LoaderCircle className="animate-spin" /> : Icon && <Glyph icon={Icon} />}
      {children}
      {keys && <Keys keys={keys} decorative />}
    </button>
  );
}

export function IconButton({ label, ...rest }: ButtonProps & { icon: LucideIcon; label: string }) {
  return <Button variant="ghost" aria-label={label} title={label} {...rest} />;
}

/** An icon works out all its attributes at each render, which takes longer than the rest of a button. */
const Glyph = memo(function Glyph({ icon: Icon }: { icon: LucideIcon }) {
  return <Icon />;
});

export const Keys = memo(function Keys({ keys, decorative }: { keys: string; decorative?: boolean }) {
  const mod = navigator.userAgent.includes('Mac') ? '⌘' : 'Ctrl';
  // As a character, the Enter sign would load another 100 kB of font for the queue.
  const enter = <CornerDownLeft role="img" aria-hidden={false} aria-label="Enter" className="inline size-2.5" />;
  const names: Record<string, ReactNode> = { mod, enter, shift: 'Shift', escape: 'Esc' };
  return (
    <span aria-hidden={decorative} className="inline-flex gap-0.5">
      {keys.split(/[+ ]/).map((key, index) => (
        <kbd
          key={index}
          className="min-w-4 rounded-sm border border-current/25 px-1 text-center font-sans text-xs font-normal"
        >
          {names[key] ?? key.toUpperCase()}
        </kbd>
      ))}
    </span>
  );
});
