import './design/tokens.css';

import { QueryClientProvider } from '@tanstack/react-query';
import { Fragment, StrictMode } from 'react';
import { flushSync } from 'react-dom';
import { createRoot } from 'react-dom/client';

import { queryClient } from '@/api';
import { adoptTransport } from '@/api/transport';
import { browserTransport } from '@/browser/transport';
import { listenToKeys } from '@/commands';
import { Toasts } from '@/design';
import * as desktop from '@/desktop';
import { Session } from '@/shell/Session';
import { applyAppearance } from '@/shell/appearance';

const inWindow = 'isTauri' in window;
const Frame = inWindow ? desktop.Frame : Fragment;

adoptTransport(inWindow ? desktop.transport : browserTransport());
if (inWindow) desktop.listenToRust();
applyAppearance();
// Otherwise the first screen is laid out twice, once in a fallback font.
document.fonts.load('1em "Inter Variable"', 'a').catch(() => undefined);
listenToKeys();

const root = createRoot(document.getElementById('root') as HTMLElement);
// At once, so that the first requests leave before a frame is painted and not after it.
flushSync(() =>
  root.render(
    <StrictMode>
      <QueryClientProvider client={queryClient}>
        <Frame>
          <Session />
        </Frame>
        <Toasts />
      </QueryClientProvider>
    </StrictMode>,
  ),
);
