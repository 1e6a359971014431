import { defineConfig } from "vite";

export default defineConfig({
  // Relative addresses let a proxy serve the app under any path.
  base: "./",
  build: { outDir: "dist/app", modulePreload: { polyfill: false }, reportCompressedSize: false },
});
