import { defineConfig } from "vite";

// `bridge.js`, for pages that are not the dashboard's own. It is built after the pages, into the same folder.
export default defineConfig({
  publicDir: false,
  define: { "process.env.NODE_ENV": '"production"' },
  build: {
    outDir: "../dashboard/codraft_dashboard/static",
    emptyOutDir: false,
    lib: { entry: "src/bridge/standalone.tsx", formats: ["iife"], name: "codraftBridge", fileName: () => "bridge.js" },
  },
});
