import react from '@vitejs/plugin-react';
import { defineConfig } from 'vite';

export default defineConfig({
  root: import.meta.dirname,
  base: '/app/',
  plugins: [react()],
  // The gateway puts a fresh one in its place on every load.
  html: { cspNonce: 'CSP_NONCE' },
  logLevel: 'warn',
  build: {
    outDir: '../dist/app',
    emptyOutDir: true,
    assetsInlineLimit: 0,
    chunkSizeWarningLimit: 1000,
    license: { fileName: 'assets/licenses.md' },
  },
});
