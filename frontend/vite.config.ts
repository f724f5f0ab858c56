import { defineConfig } from "vitest/config";

export default defineConfig({
  build: {
    outDir: "../dashboard/codraft_dashboard/static",
    emptyOutDir: true,
    // The CSP allows no data: URLs.
    assetsInlineLimit: 0,
  },
  test: { include: ["src/**/*.test.{ts,tsx}"], setupFiles: ["src/core/testing/setup.ts"] },
});
