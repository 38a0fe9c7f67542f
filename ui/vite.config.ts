import { fileURLToPath } from 'node:url';

import tailwind from '@tailwindcss/vite';
import react from '@vitejs/plugin-react';
import { defineConfig } from 'vitest/config';

const engine = { target: process.env.AGENT_REACH_URL ?? 'http://127.0.0.1:8000' };

export default defineConfig({
  plugins: [react(), tailwind()],
  resolve: { alias: { '@': fileURLToPath(new URL('src', import.meta.url)) } },
  build: {
    // The content security policy refuses inlined fonts.
    assetsInlineLimit: 0,
    reportCompressedSize: false,
    chunkSizeWarningLimit: 600,
    // One Chinese character makes WebKit hold a whole script at two bytes a character.
    rolldownOptions: { output: { charset: 'ascii' } },
  },
  server: { proxy: { '/v1': engine, '/connectors': engine, '/ready': engine } },
  test: { include: ['src/**/*.test.ts'] },
});
