import clsx from 'clsx';

import { transport } from '@/api';
import { useSharedWords } from '@/i18n';
import { useStateFor } from '@/store';

import { Dialog } from './Dialog';
import { splitLinks } from './links';
import { toastError } from './toasts';

/** What a customer or a model wrote. It stays text, and a link asks before it opens. */
export function Prose({ children, className }: { children: string; className?: string }) {
  const words = useSharedWords();
  const [asking, setAsking] = useStateFor<URL>(children);
  const open = (url: URL) => {
    setAsking(undefined);
    transport.openLink(url.href).catch(toastError);
  };
  return (
    <div className={clsx('wrap-anywhere whitespace-pre-wrap', className)}>
      {splitLinks(children).map(({ text, url }, index) =>
        url ? (
          <button key={index} type="button" className="link text-left select-text" onClick={() => setAsking(url)}>
            {text}
          </button>
        ) : (
          text
        ),
      )}
      {asking && (
        <Dialog
          title={words.linkQuestion}
          onClose={() => setAsking(undefined)}
          submit={{ label: words.openLink, run: () => open(asking) }}
        >
          <p className="text-lg font-medium">{asking.host}</p>
          <p className="font-mono text-sm">{asking.href}</p>
          <p className="text-muted">{words.linkWarning}</p>
        </Dialog>
      )}
    </div>
  );
}
