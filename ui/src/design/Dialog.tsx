import clsx from 'clsx';
import { type ComponentProps, type ReactNode, useLayoutEffect, useRef } from 'react';

import { spell } from '@/commands';
import { useSharedWords } from '@/i18n';

import { Button } from './Button';
import { ErrorBanner } from './states';

const FIRST_CONTROLS = [
  '[data-autofocus]',
  ':is(input, textarea, select):enabled:not([type=radio]:not(:checked))',
  '[type=submit]',
  '[data-dismiss]',
];

/** The bare modal window. It is open for as long as it is rendered. */
export function Modal({
  onClose,
  className,
  ...rest
}: Omit<ComponentProps<'dialog'>, 'onClose'> & { onClose: () => void }) {
  const ref = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => {
    const dialog = ref.current;
    dialog?.showModal();
    FIRST_CONTROLS.map((selector) => dialog?.querySelector<HTMLElement>(selector))
      .find(Boolean)
      ?.focus();
    return () => dialog?.close();
  }, []);
  return (
    <dialog
      ref={ref}
      onKeyDown={(event) => {
        // A search box would take the key to clear itself.
        if (event.key !== 'Escape' || !(event.target as Element).matches('[type=search]')) return;
        event.preventDefault();
        event.stopPropagation();
        onClose();
      }}
      onCancel={(event) => {
        // A file picker that is dismissed sends the same event.
        if (event.target !== event.currentTarget) return;
        event.preventDefault();
        onClose();
      }}
      className={clsx(
        'mx-auto mt-[10vh] max-h-[80vh] flex-col rounded-xl border bg-surface text-left text-base font-normal whitespace-normal text-ink shadow-2xl backdrop:bg-scrim open:flex',
        className,
      )}
      {...rest}
    />
  );
}

interface DialogProps {
  title: string;
  onClose: () => void;
  /** Runs on the main button, on Enter in a one-line field, and on Ctrl/Cmd+Enter anywhere. */
  submit?: { label: string; run: () => void; busy?: boolean; disabled?: boolean; danger?: boolean };
  error?: unknown;
  wide?: boolean;
  /** Further buttons, at the left of the footer. */
  footer?: ReactNode;
  children?: ReactNode;
}

export function Dialog({ title, onClose, submit, error, wide, footer, children }: DialogProps) {
  const words = useSharedWords();
  return (
    <Modal aria-label={title} onClose={onClose} className={wide ? 'w-190' : 'w-120'}>
      <form
        className="flex min-h-0 flex-col"
        onSubmit={(event) => {
          event.preventDefault();
          event.stopPropagation();
          if (submit && !submit.busy && !submit.disabled) submit.run();
        }}
        onKeyDown={(event) => {
          if (!event.key || spell(event.nativeEvent) !== 'mod+enter') return;
          event.preventDefault();
          event.stopPropagation();
          if (!event.repeat) event.currentTarget.requestSubmit();
        }}
      >
        <h2 className="px-5 pt-4 pb-2 text-lg font-semibold">{title}</h2>
        <div tabIndex={0} className="flex min-h-0 flex-col gap-3 overflow-y-auto px-5 pt-1 pb-4 *:shrink-0">
          {children}
          <ErrorBanner error={error} />
        </div>
        <div className="flex items-center gap-2 border-t px-5 py-3">
          <div className="flex flex-1 items-center gap-2">{footer}</div>
          <Button data-dismiss onClick={onClose}>
            {submit ? words.cancel : words.close}
          </Button>
          {submit && (
            <Button
              type="submit"
              variant={submit.danger ? 'danger' : 'primary'}
              busy={submit.busy}
              disabled={submit.disabled}
              keys="mod+enter"
            >
              {submit.label}
            </Button>
          )}
        </div>
      </form>
    </Modal>
  );
}
