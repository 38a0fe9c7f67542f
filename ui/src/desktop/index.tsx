import { ArrowLeft } from 'lucide-react';
import type { ReactNode } from 'react';

import { api, live } from '@/api';
import { useCommands } from '@/commands';
import { Button, toastError } from '@/design';
import { useStore } from '@/store';

import { FirstRun } from './FirstRun';
import { ask } from './rust';
import { ServerCheck } from './ServerCheck';
import { stage } from './stage';
import { useWords } from './words';

export { listenToRust } from './stage';
export { transport } from './transport';

/** Shows the first-run screen until Rust has something open. */
export function Frame({ children }: { children: ReactNode }) {
  const current = useStore(stage);
  if (!current) return null;
  if (current.stage !== 'open') return <FirstRun stage={current} />;
  return (
    <div className="flex h-full flex-col">
      {current.destination.kind === 'team' && <ServerCheck />}
      <WayOut server={current.destination.kind === 'team' ? current.url : undefined} />
      {children}
    </div>
  );
}

/** The shell has its own way out. The sign-in form, and a server that is down, have none but this. */
function WayOut({ server }: { server?: string }) {
  const words = useWords();
  const leave = () => ask('leave').catch(toastError);
  const me = api.useQuery('get', '/v1/me', {}, { ...live('staff', 'config'), refetchOnMount: false });
  useCommands([{ label: words.leave, run: leave }]);
  if (!me.error || (me.data && me.error.status !== 401)) return null;
  return (
    <header className="flex items-center gap-3 p-3">
      <Button variant="ghost" icon={ArrowLeft} onClick={() => void leave()}>
        {words.leave}
      </Button>
      <span className="ml-auto text-muted">{server}</span>
    </header>
  );
}
