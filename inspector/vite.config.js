import { fileURLToPath } from 'node:url'
import { defineConfig } from 'vite'

const source = (path) => fileURLToPath(new URL(`../src/${path}`, import.meta.url))

export default defineConfig({
  base: './',
  resolve: { alias: { 'bide/client': source('ui-bridge/client/index.ts') } },
  build: {
    outDir: '../dist/console',
    emptyOutDir: true,
    target: ['chrome123', 'firefox121', 'safari17.5'],
    // The content security policy allows no data: URL.
    assetsInlineLimit: 0,
    reportCompressedSize: false,
  },
})
